title: A prediction model
type: prediction
data: {path: ../examples/data/gbsg.csv}
outcome: {time: rfstime, unit: days, status: rfs, event: [1], censored: [0]}
variables:
  nodes: {type: continuous, transform: log}
  hormon: {type: categorical, levels: [0, 1]}
candidates: [nodes, hormon]
validation: {bootstrap: 10}
times: [1826]

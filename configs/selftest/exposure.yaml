title: An exposure, with delayed entry and clusters
type: exposure-effect
data: {path: ../examples/data/heart.csv, id: id}
outcome: {entry: start, time: stop, unit: days, status: event, event: [1], censored: [0]}
variables:
  transplant: {type: categorical, levels: [0, 1]}
  age: {type: continuous, per: 10}
exposure: transplant
confounders: [age]
forced: [age]
modifiers: []
cluster: id

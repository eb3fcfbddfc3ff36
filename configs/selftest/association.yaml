title: Backward selection, with Breslow's ties
type: association
data: {path: ../examples/data/pbc.csv}
outcome: {time: time, unit: days, status: status, event: [2], censored: [0], competing: [1]}
variables:
  age: {type: continuous}
  sex: {type: categorical, levels: [f, m]}
  bili: {type: continuous, transform: log}
  albumin: {type: continuous}
candidates: [age, sex, bili, albumin]
selection: {method: backward, bootstrap: 10}
settings: {ties: breslow}
times: [1826]

title: A model of survival
type: prediction
data:
  path: ../../configs/examples/data/pbc.csv
  keep: [{column: id, max: 312, reason: Outside the trial}]
outcome: {label: Death, time: time, unit: days, status: status, event: [2], censored: [0, 1]}
times: [1095, 2190]
variables:
  edema: {type: categorical, levels: [0, 0.5, 1]}
  sex: {type: categorical, levels: [f, m]}
  spiders: {type: categorical, levels: [0, 1]}
  age: {type: continuous, per: 10}
  albumin: {type: continuous}
  bili: {type: continuous, transform: log}
  copper: {type: continuous, transform: log}
  ast: {type: continuous, transform: log}
  protime: {type: continuous}
  ascites: {type: categorical, levels: [0, 1]}
candidates: [edema, sex, spiders, age, albumin, bili, copper, ast, protime, ascites]
selection: {method: backward, alpha: 0.157}
validation: {bootstrap: 500}

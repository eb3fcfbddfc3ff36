title: Oedema and survival
type: exposure-effect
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
exposure: edema
confounders: [sex, spiders, age, albumin, bili, copper, ast]
modifiers: []

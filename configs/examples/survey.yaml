# A weighted survey with strata and sampling units, analysed for a subpopulation.
# Data: simulated. Against no activity, the true hazard ratios are 0.8 and 0.6.
title: Physical activity and death in a health survey
type: exposure-effect
population: Adults aged 40 or more
data:
  path: data/survey.csv
  id: id
  keep: [{column: age, min: 40, reason: Under 40}]
outcome: {label: Death, origin: the interview, time: years, unit: years, status: died, event: [1], censored: [0]}
variables:
  activity: {type: ordinal, label: Physical activity, levels: {none: Inactive, some: Somewhat active, regular: Active}}
  age: {type: continuous, label: Age, unit: years, per: 10}
  sex: {type: categorical, label: Sex, levels: {F: Women, M: Men}}
  smoking: {type: categorical, label: Smoking, levels: {never: Never, former: Former, current: Current}}
  bmi: {type: continuous, label: Body mass index, unit: kg/m², per: 5}
exposure: activity
confounders: [age, sex, smoking, bmi]
modifiers: []
selection: {method: full}
models:
  Model 1: [age, sex]
  Model 2: [age, sex, smoking, bmi]
subgroups: [sex, smoking]
weights: weight
survey: {strata: stratum, cluster: psu}
times: [5, 10]

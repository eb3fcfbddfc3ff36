# Multiple imputation, where a quarter of the patients lack a covariate.
# Data: North Central Cancer Treatment Group; Loprinzi et al. 1994.
title: Diet, weight loss and death in advanced lung cancer
type: association
data: {path: data/lung.csv}
outcome:
  label: Death
  origin: enrolment
  time: time
  unit: days
  status: status
  event: [2]
  censored: [1]
variables:
  sex: {type: categorical, label: Sex, levels: {1: Male, 2: Female}}
  age: {type: continuous, label: Age, unit: years, per: 10}
  ecog: {type: continuous, column: ph.ecog, label: ECOG performance score}
  weight_loss: {type: continuous, column: wt.loss, label: Weight loss, unit: lb, per: 10}
  calories: {type: continuous, column: meal.cal, label: Energy from meals, unit: kcal, per: 500}
candidates: [sex, age, ecog, weight_loss, calories]
selection: {method: full}
imputation: {datasets: 30}
times: [182.625, 365.25]  # 6 and 12 months

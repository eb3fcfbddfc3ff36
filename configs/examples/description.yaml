# Survival described, with no model: one curve for each level of a factor.
# Data: North Central Cancer Treatment Group; Loprinzi et al. 1994.
title: Survival in advanced lung cancer
type: description
data: {path: data/lung.csv}
outcome: {label: Death, time: time, unit: days, status: status, event: [2], censored: [1], censor_at: 2 years}
variables:
  ecog: {type: ordinal, column: ph.ecog, label: ECOG performance status, groups: {"0": [0], "1": [1], 2 or 3: [2, 3]}}
  age: {type: continuous, label: Age, unit: years, valid: [18, 110]}
  sex: {type: categorical, label: Sex, levels: {1: Male, 2: Female}}
  loss: {type: continuous, label: Weight loss, unit: kg, formula: wt.loss * 0.4536}
by: ecog
covariates: [age, sex, loss]
times: [6 months, 1 year]

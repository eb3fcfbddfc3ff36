# A whole cohort paper: the main table, a dose-response curve, subgroups, imputation and sensitivity analyses.
# Data: residents of Olmsted County aged 50 or more; Dispenzieri et al. 2012.
title: Serum free light chains and death in the general population
type: exposure-effect
data: {path: data/flchain.csv, id: id}
outcome:
  label: Death
  origin: the blood sample
  time: days
  unit: days
  status: status
  event: [circulatory, injury, other]
  censored: [alive]
variables:
  flc: {type: continuous, formula: kappa + lambda, label: Free light chain level, unit: mg/dL, quantiles: 4}
  age: {type: continuous, label: Age, unit: years, per: 10}
  age_group: {type: continuous, column: age, label: Age group, unit: years, cut: [65, 80]}
  sex: {type: categorical, label: Sex, levels: {F: Women, M: Men}}
  creatinine: {type: continuous, label: Creatinine, unit: mg/dL, transform: log, spline: 4}
  mgus: {type: categorical, label: Monoclonal gammopathy, levels: {0: No, 1: Yes}}
exposure: flc
confounders: [age, sex, creatinine, mgus]
modifiers: []
selection: {method: full}
models:
  Model 1: [age, sex]
  Model 2: [age, sex, creatinine, mgus]
subgroups: [sex, age_group]
imputation: {datasets: 10}
times: [5 years, 10 years]
analyses:
  Without the first two years: {role: sensitivity, outcome: {landmark: 2 years}}
  Without gammopathy:
    role: sensitivity
    data: {keep: [{column: mgus, in: [0], reason: Monoclonal gammopathy}]}
  Normal kidney function:
    role: sensitivity
    data: {keep: [{column: creatinine, max: 1.2, reason: Creatinine over 1.2 mg/dL or unknown}]}

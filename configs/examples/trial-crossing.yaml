# A simulated trial whose curves cross, so that one hazard ratio would mislead.
# Data: simulated; no real patients.
title: Surgery or medical care, in a simulated trial
type: rct
data: {path: data/crossing.csv, id: id}
outcome:
  label: Death
  origin: randomisation
  time: months
  unit: months
  status: died
  event: [1]
  censored: [0]
variables:
  arm: {type: categorical, label: Treatment, levels: {medical: Medical care, surgery: Surgery}}
  age: {type: continuous, label: Age, unit: years, per: 10}
  sex: {type: categorical, label: Sex, levels: {F: Female, M: Male}}
treatment: arm
covariates: [age, sex]
times: [12, 36, 60]
settings: {rmst_time: 60}
report:
  text:
    background: These data are simulated, to show a treatment with early harm and later benefit.

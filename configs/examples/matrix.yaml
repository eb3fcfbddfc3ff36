# Two endpoints in two populations: four studies, for `survreport batch`.
# Data: adjuvant therapy of colon cancer; Moertel et al. 1990.
title: Adjuvant therapy of colon cancer
type: rct
data: {path: data/colon.csv, id: id}
outcome: {origin: randomisation, time: time, unit: days, status: status, event: [1], censored: [0]}
variables:
  rx: {type: categorical, label: Treatment, levels: {Obs: Observation, Lev: Levamisole, Lev+5FU: Levamisole + 5-FU}}
  age: {type: continuous, label: Age, unit: years, per: 10}
  sex: {type: categorical, label: Sex, levels: {0: Female, 1: Male}}
treatment: rx
covariates: [age, sex]
times: [365.25, 1826.25]  # 1 and 5 years
matrix:
  endpoint:
    recurrence:
      outcome: {label: Recurrence}
      data: {keep: [{column: etype, in: [1], reason: Record of death}]}
    death:
      outcome: {label: Death}
      data: {keep: [{column: etype, in: [2], reason: Record of recurrence}]}
  population:
    all patients: {}
    aged 60 or more:
      data: {keep: [{column: age, min: 60, reason: Younger than 60}]}

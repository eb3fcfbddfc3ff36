# A stratified trial with three arms, from a file that stacks two endpoints.
# Data: adjuvant therapy of colon cancer; Moertel et al. 1990.
title: Levamisole and fluorouracil after resection of colon cancer
type: rct
data:
  path: data/colon.csv
  id: id
  keep:
    - {column: etype, in: [2], reason: Record of recurrence}
outcome:
  label: Death
  origin: randomisation
  time: time
  unit: days
  status: status
  event: [1]
  censored: [0]
variables:
  rx: {type: categorical, label: Treatment, levels: {Obs: Observation, Lev: Levamisole, Lev+5FU: Levamisole + 5-FU}}
  age: {type: continuous, label: Age, unit: years, per: 10}
  sex: {type: categorical, label: Sex, levels: {0: Female, 1: Male}}
  differ: {type: categorical, label: Differentiation, levels: {1: Well, 2: Moderate, 3: Poor}}
  node4: {type: categorical, label: Positive lymph nodes, levels: {0: Up to 4, 1: More than 4}}
  surg: {type: categorical, label: Time from surgery to registration, levels: {0: Short, 1: Long}}
treatment: rx
strata: [node4, surg]
covariates: [age, sex, differ]
subgroups: [sex, differ, node4]
times: [365.25, 1826.25]  # 1 and 5 years

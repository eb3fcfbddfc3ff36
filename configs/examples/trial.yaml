# A two-arm randomised trial with an adjusted model and subgroups.
# Data: Mayo Clinic trial in primary biliary cirrhosis; Fleming and Harrington 1991.
title: D-penicillamine and survival in primary biliary cirrhosis
type: rct
data:
  path: data/pbc.csv
  id: id
  keep:
    - {column: trt, in: [1, 2], reason: Not randomised}
outcome:
  label: Death
  origin: randomisation
  time: time
  unit: days
  status: status
  event: [2]
  censored: [0, 1]
  labels: {0: Alive at last contact, 1: Liver transplant}
variables:
  trt: {type: categorical, label: Treatment, levels: {2: Placebo, 1: D-penicillamine}}
  age: {type: continuous, label: Age, unit: years, per: 10}
  sex: {type: categorical, label: Sex, levels: {f: Female, m: Male}}
  edema: {type: categorical, label: Oedema, levels: {0: None, 0.5: Untreated or controlled, 1: Despite diuretics}}
  stage: {type: ordinal, label: Histological stage, levels: {1: I, 2: II, 3: III, 4: IV}}
  bili: {type: continuous, label: Bilirubin, unit: mg/dL, transform: log}
treatment: trt
covariates: [age, sex, edema, stage, bili]
subgroups: [sex, edema]
times: [365.25, 1826.25, 3652.5]  # 1, 5 and 10 years

# The effect of an exposure, with confounders chosen by the change in its estimate.
# Data: Mayo Clinic trial in primary biliary cirrhosis; Fleming and Harrington 1991.
title: Oedema and death in primary biliary cirrhosis
type: exposure-effect
data:
  path: data/pbc.csv
  id: id
  keep:
    - {column: trt, in: [1, 2], reason: Not randomised}
outcome:
  label: Death
  origin: entry to the trial
  time: time
  unit: days
  status: status
  event: [2]
  censored: [0, 1]
  labels: {0: Alive at last contact, 1: Liver transplant}
variables:
  edema: {type: categorical, label: Oedema, levels: {0: None, 0.5: Untreated or controlled, 1: Despite diuretics}}
  age: {type: continuous, label: Age, unit: years, per: 10}
  sex: {type: categorical, label: Sex, levels: {f: Female, m: Male}}
  bili: {type: continuous, label: Bilirubin, unit: mg/dL, transform: log}
  albumin: {type: continuous, label: Albumin, unit: g/dL}
  protime: {type: continuous, label: Prothrombin time, unit: s}
  copper: {type: continuous, label: Urine copper, unit: µg/day, per: 100}
  hepato: {type: categorical, label: Hepatomegaly, levels: {0: No, 1: Yes}}
exposure: edema
confounders: [age, sex, bili, albumin, protime, copper, hepato]
forced: [age]
modifiers: []
times: [365.25, 1826.25, 3652.5]  # 1, 5 and 10 years

# A prediction model from many candidates and few events, by the lasso.
# Data: Mayo Clinic trial in primary biliary cirrhosis; Fleming and Harrington 1991.
title: Predicting death in primary biliary cirrhosis with the lasso
type: prediction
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
  trt: {type: categorical, label: Treatment, levels: {2: Placebo, 1: D-penicillamine}}
  age: {type: continuous, label: Age, unit: years, per: 10}
  sex: {type: categorical, label: Sex, levels: {f: Female, m: Male}}
  ascites: {type: categorical, label: Ascites, levels: {0: No, 1: Yes}}
  hepato: {type: categorical, label: Hepatomegaly, levels: {0: No, 1: Yes}}
  spiders: {type: categorical, label: Spider naevi, levels: {0: No, 1: Yes}}
  edema: {type: categorical, label: Oedema, levels: {0: None, 0.5: Untreated or controlled, 1: Despite diuretics}}
  stage: {type: ordinal, label: Histological stage, levels: {1: I, 2: II, 3: III, 4: IV}}
  bili: {type: continuous, label: Bilirubin, unit: mg/dL, transform: log}
  albumin: {type: continuous, label: Albumin, unit: g/dL}
  protime: {type: continuous, label: Prothrombin time, unit: s}
  copper: {type: continuous, label: Urine copper, unit: µg/day, per: 100}
  alk.phos: {type: continuous, label: Alkaline phosphatase, unit: U/L, transform: log}
  ast: {type: continuous, label: Aspartate aminotransferase, unit: U/mL, per: 100}
  platelet: {type: continuous, label: Platelets, unit: 10⁹/L, per: 100}
candidates: ["*"]
forced: [age]
selection: {method: lasso}
validation: {bootstrap: 100}
times: [5 years]

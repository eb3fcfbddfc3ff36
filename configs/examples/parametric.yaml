# A strategy on Weibull models, with time ratios and the generalised gamma.
# Data: North Central Cancer Treatment Group; Loprinzi et al. 1994.
title: Prognostic factors in advanced lung cancer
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
  karnofsky: {type: continuous, column: pat.karno, label: Karnofsky score by the patient, per: 10}
  weight_loss: {type: continuous, column: wt.loss, label: Weight loss, unit: lb, per: 10}
candidates: [sex, age, ecog, karnofsky, weight_loss]
model: weibull
settings: {generalised_gamma: true}
times: [182.625, 365.25]  # 6 and 12 months

# An event that another can prevent: cumulative incidence, Gray's test and Fine-Gray.
# Data: monoclonal gammopathy at the Mayo Clinic; Kyle et al. 2002.
title: Sex and progression of monoclonal gammopathy
type: exposure-effect
data: {path: data/mgus2.csv, id: id}
outcome:
  label: Progression
  origin: diagnosis
  time: ptime
  unit: months
  status: first
  event: [progression]
  censored: [none]
  competing: [death]
  labels: {death: Death before progression}
variables:
  sex: {type: categorical, label: Sex, levels: {F: Female, M: Male}}
  age: {type: continuous, label: Age, unit: years, per: 10}
  mspike: {type: continuous, label: Monoclonal spike, unit: g/dL}
  hgb: {type: continuous, label: Haemoglobin, unit: g/dL}
exposure: sex
confounders: [age, mspike, hgb]
forced: [age, mspike]
times: [60, 120, 240]

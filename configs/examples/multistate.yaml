# An illness-death model, with its rows built from a file of dated events.
# Data: monoclonal gammopathy at the Mayo Clinic; Kyle et al. 2002.
title: Progression and death in monoclonal gammopathy
type: association
data:
  path: data/mgus2.csv
  id: id
  updates:
    - {path: data/mgus2_progression.csv, time: month, status: event}
outcome:
  label: Death
  origin: diagnosis
  time: futime
  unit: months
  status: death
  event: [1]
  censored: [0]
multistate:
  initial: Gammopathy
  states: {progression: Malignancy, 1: Death}
  transitions: [[Gammopathy, Malignancy], [Gammopathy, Death], [Malignancy, Death]]
variables:
  age: {type: continuous, label: Age, unit: years, per: 10}
  sex: {type: categorical, label: Sex, levels: {F: Female, M: Male}}
  mspike: {type: continuous, label: Monoclonal spike, unit: g/dL}
candidates: [age, sex, mspike]
selection: {method: full}
times: [60, 120, 240]

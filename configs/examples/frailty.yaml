# Two catheters for each patient, who share a gamma frailty.
# Data: catheter infections; McGilchrist and Aisbett 1991.
title: Catheter infections in patients on portable dialysis
type: association
data: {path: data/kidney.csv}
outcome:
  label: Infection
  origin: insertion of the catheter
  time: time
  unit: days
  status: status
  event: [1]
  censored: [0]
variables:
  age: {type: continuous, label: Age, unit: years, per: 10}
  sex: {type: categorical, label: Sex, levels: {1: Male, 2: Female}}
candidates: [age, sex]
selection: {method: full}
frailty: id
times: [30, 180]

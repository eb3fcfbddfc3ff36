# A prediction model, developed on one cohort and validated on another.
# Data: Rotterdam tumour bank and German Breast Cancer Study Group; Royston and Altman 2013.
title: Predicting recurrence or death after breast cancer surgery
type: prediction
data: {path: data/rotterdam.csv, id: pid}
outcome:
  label: Recurrence or death
  origin: surgery
  unit: days
  first_of:
    - {label: Recurrence, time: rtime, status: recur, event: [1], censored: [0]}
    - {label: Death, time: dtime, status: death, event: [1], censored: [0]}
variables:
  age: {type: continuous, label: Age, unit: years, spline: 3}
  meno: {type: categorical, label: Menopausal status, levels: {0: Premenopausal, 1: Postmenopausal}}
  size: {type: ordinal, label: Tumour size, levels: {"<=20": Up to 20 mm, 20-50: 21 to 50 mm, ">50": Over 50 mm}}
  nodes: {type: continuous, label: Positive lymph nodes, spline: 3}
  pgr: {type: continuous, label: Progesterone receptor, unit: fmol/L, per: 100}
  er: {type: continuous, label: Oestrogen receptor, unit: fmol/L, per: 100}
  hormon: {type: categorical, label: Hormonal therapy, levels: {0: No, 1: Yes}}
candidates: [age, meno, size, nodes, pgr, er, hormon]
validation:
  bootstrap: 200
  data: {path: data/gbsg.csv, id: pid}
  outcome: {time: rfstime, status: rfs, event: [1], censored: [0]}  # this file records only the first event
patterns:
  Low risk: {age: 55, meno: 1, size: "<=20", nodes: 0, pgr: 200, er: 100, hormon: 0}
  High risk: {age: 40, meno: 0, size: ">50", nodes: 8, pgr: 0, er: 0, hormon: 0}
times: [3 years, 5 years]

# A prediction model, developed on one cohort and validated on another, and whether a marker adds to it.
# It is the worked example of the STRATOS guidance: McLernon et al. 2023, Annals of Internal Medicine 176:105.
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
  censor_at: 5 years
variables:
  size: {type: categorical, label: Tumour size, levels: {"<=20": Up to 20 mm, 20-50: 21 to 50 mm, ">50": Over 50 mm}}
  nodes: {type: continuous, label: Positive lymph nodes, cut: [1, 4], levels: [None, 1 to 3, Over 3]}
  grade: {type: categorical, label: Grade, groups: {Low: [1, 2], High: [3]}}
  pgr: {type: continuous, label: Progesterone receptor, unit: fmol/L, cap: [0, 1360], knots: [0, 41, 486]}
  meno: {type: categorical, label: Menopausal status, levels: {0: Premenopausal, 1: Postmenopausal}}
candidates: [size, nodes, grade, pgr]
compare:
  Without the marker: [size, nodes, grade]
validation:
  bootstrap: 200
  data: {path: data/gbsg.csv, id: pid}
  outcome: {time: rfstime, status: rfs, event: [1], censored: [0]}  # this file records only the first event
  by: [meno]
  thresholds: [0.23]  # the risk at which chemotherapy would be offered
patterns:
  Low risk: {size: "<=20", nodes: 0, grade: 2, pgr: 200}
  High risk: {size: ">50", nodes: 8, grade: 3, pgr: 0}
times: [3 years, 5 years]

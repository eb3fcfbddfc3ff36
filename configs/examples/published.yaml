# A model from a paper, validated in other subjects and recalibrated to them.
# Model: that of the example `prediction` without its marker, as in McLernon et al. 2023.
# Data: German Breast Cancer Study Group; Royston and Altman 2013.
title: Validating a published model of recurrence or death after breast cancer surgery
type: prediction
data: {path: data/gbsg.csv, id: pid}
outcome:
  label: Recurrence or death
  origin: surgery
  time: rfstime
  unit: days
  status: rfs
  event: [1]
  censored: [0]
  censor_at: 5 years
variables:
  size: {type: categorical, label: Tumour size, levels: {"<=20": Up to 20 mm, 20-50: 21 to 50 mm, ">50": Over 50 mm}}
  nodes: {type: continuous, label: Positive lymph nodes, cut: [1, 4], levels: [None, 1 to 3, Over 3]}
  grade: {type: categorical, label: Grade, groups: {Low: [1, 2], High: [3]}}
published:
  coefficients:
    size: {20-50: 0.383, ">50": 0.664}
    nodes: {1 to 3: 0.360, Over 3: 1.063}
    grade: {High: 0.375}
  baseline: {5 years: 0.802}

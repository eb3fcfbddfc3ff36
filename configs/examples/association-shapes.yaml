# Splines, groups, a declared interaction, and curves for chosen patients.
# Data: Rotterdam tumour bank; Royston and Altman 2013.
title: Age, nodes and death after breast cancer surgery
type: association
data: {path: data/rotterdam.csv, id: pid}
outcome:
  label: Death
  origin: surgery
  time: dtime
  unit: days
  status: death
  event: [1]
  censored: [0]
variables:
  age: {type: continuous, label: Age, unit: years, spline: 4}
  nodes: {type: continuous, label: Positive lymph nodes, cut: [1, 4, 10], levels: [None, 1 to 3, 4 to 9, 10 or more]}
  size: {type: ordinal, label: Tumour size, levels: {"<=20": Up to 20 mm, 20-50: 21 to 50 mm, ">50": Over 50 mm}}
  grade: {type: categorical, label: Tumour grade, levels: {2: Grade 2, 3: Grade 3}}
candidates: [age, nodes, size, grade]
interactions: ["size:grade"]
selection: {method: full}
patterns:
  Small tumour, no nodes: {age: 55, nodes: 0, size: "<=20", grade: 2}
  Large tumour, five nodes: {age: 55, nodes: 5, size: ">50", grade: 3}
times: [1826.25, 3652.5]  # 5 and 10 years

# Propensity score stratification, weighting and matching, beside regression.
# Data: Rotterdam tumour bank; Royston and Altman 2013.
title: Hormonal therapy and recurrence after breast cancer surgery
type: exposure-effect
data: {path: data/rotterdam.csv, id: pid}
outcome:
  label: Recurrence or death
  origin: surgery
  time: rfstime
  unit: days
  status: rfs
  event: [1]
  censored: [0]
variables:
  hormon: {type: categorical, label: Hormonal therapy, levels: {0: No, 1: Yes}}
  age: {type: continuous, label: Age, unit: years, per: 10}
  meno: {type: categorical, label: Menopausal status, levels: {0: Premenopausal, 1: Postmenopausal}}
  size: {type: ordinal, label: Tumour size, levels: {"<=20": Up to 20 mm, 20-50: 21 to 50 mm, ">50": Over 50 mm}}
  nodes: {type: continuous, label: Positive lymph nodes}
  pgr: {type: continuous, label: Progesterone receptor, unit: fmol/L, per: 100}
  er: {type: continuous, label: Oestrogen receptor, unit: fmol/L, per: 100}
exposure: hormon
confounders: [age, meno, size, nodes, pgr, er]
modifiers: []
propensity: [stratification, weighting, matching]
times: [1826.25]  # 5 years

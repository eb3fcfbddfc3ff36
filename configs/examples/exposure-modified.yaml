# An exposure whose effect differs between groups.
# Data: Rotterdam tumour bank; Royston and Altman 2013.
title: Chemotherapy and death after breast cancer surgery
type: exposure-effect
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
  chemo: {type: categorical, label: Chemotherapy, levels: {0: No, 1: Yes}}
  meno: {type: categorical, label: Menopausal status, levels: {0: Premenopausal, 1: Postmenopausal}}
  size: {type: ordinal, label: Tumour size, levels: {"<=20": Up to 20 mm, 20-50: 21 to 50 mm, ">50": Over 50 mm}}
  nodes: {type: continuous, label: Positive lymph nodes}
  pgr: {type: continuous, label: Progesterone receptor, unit: fmol/L, per: 100}
  grade: {type: categorical, label: Tumour grade, levels: {2: Grade 2, 3: Grade 3}}
  hormon: {type: categorical, label: Hormonal therapy, levels: {0: No, 1: Yes}}
exposure: chemo
confounders: [meno, size, nodes, pgr, grade, hormon]
modifiers: [meno, size, nodes]
times: [1826.25, 3652.5]  # 5 and 10 years

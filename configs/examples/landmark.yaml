# A landmark analysis: those alive at two years, with their latest values then.
# Data: follow-up visits of the Mayo Clinic trial in primary biliary cirrhosis; Murtaugh et al. 1994.
title: Liver tests at two years and later death in primary biliary cirrhosis
type: association
data:
  path: data/pbcseq.csv
  id: id
  updates:
    - {path: data/pbcseq_visits.csv, time: day, values: [bili, albumin, protime]}
outcome:
  label: Death
  origin: entry to the trial
  time: futime
  unit: days
  status: status
  event: [2]
  censored: [0, 1]
  labels: {0: Alive at last contact, 1: Liver transplant}
  landmark: 730.5
variables:
  age: {type: continuous, label: Age at entry, unit: years, per: 10}
  bili: {type: continuous, label: Bilirubin, unit: mg/dL, transform: log}
  albumin: {type: continuous, label: Albumin, unit: g/dL}
  protime: {type: continuous, label: Prothrombin time, unit: s}
candidates: [age, bili, albumin, protime]
selection: {method: full}
times: [1095.75, 1826.25]  # 3 and 5 years after the landmark

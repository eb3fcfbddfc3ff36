# A case-cohort study: every child who relapsed, and a random subcohort who stand for the rest.
# Data: National Wilms Tumor Study; Breslow and Chatterjee 1999.
title: Histology and relapse of Wilms tumour
type: exposure-effect
data: {path: data/nwtco.csv, id: seqno}
outcome: {label: Relapse, time: edrel, unit: days, status: rel, event: [1], censored: [0]}
variables:
  histol: {type: categorical, label: Histology, levels: {1: Favourable, 2: Unfavourable}}
  stage: {type: ordinal, label: Stage, levels: {1: I, 2: II, 3: III, 4: IV}}
  age: {type: continuous, label: Age, unit: months, per: 12}
exposure: histol
confounders: [stage, age]
modifiers: []
selection: {method: full}
weights: weight
times: [5 years]

# A trial's whole plan: two endpoints in sequence, two populations and two interim looks.
# Data: a simulated CDISC ADTTE file. Move `cutoff` to 2022-10-08, 2023-02-19 and 2023-09-29 for the three looks.
title: Maintenance therapy against placebo in advanced cancer
type: rct
population: Intention to treat
data:
  path: data/adtte.csv
outcome:
  paramcd: PFS
  label: Progression or death
  origin: randomisation
  unit: days
  cutoff: 2022-07-31
variables:
  TRTP: {type: categorical, label: Treatment, levels: [Placebo, Active]}
  ECOG: {type: categorical, label: Performance status, levels: {0: ECOG 0, 1: ECOG 1}}
  AGE: {type: continuous, label: Age, unit: years, per: 10}
  SEX: {type: categorical, label: Sex, levels: {F: Female, M: Male}}
treatment: TRTP
strata: [ECOG]
covariates: [AGE, SEX]
subgroups: [ECOG, SEX]
times: [6 months, 12 months]

hypothesis: {test: logrank, sides: 1, alpha: 0.025, benefit: lower}
monitoring:
  events: 400
  at: [200, 300]
  spending: obrien-fleming

analyses:
  survival:
    role: secondary
    outcome: {paramcd: OS, label: Death}
    monitoring: {events: 260, spending: pocock}
  per-protocol:
    role: sensitivity
    population: Per protocol
    data:
      keep: [{column: PPROTFL, in: [Y], reason: Major protocol deviation}]
testing: [primary, survival]

report:
  time_unit: months

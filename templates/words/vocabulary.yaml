# The words that follow from the kind of study, and those that join numbers.

outcome:
  event: the event
  death: death
  # The labels that mean death from any cause.
  deaths: >-
    death, deaths, died, dead, mortality, all cause death, all cause mortality, overall mortality, total mortality,
    death from any cause, death of any cause, time to death, survival, survival time, overall survival, os

# A label that begins with one of these keeps its capital within a sentence. A study adds its own in `report.names`.
proper_names:
  known: >-
    African Agatston Alzheimer American Apgar Asian Barrett Barthel Beck Binet Bishop Borg Breslow Burkitt Carstairs
    Caucasian Charlson Chinese Clark Cobb Crohn Doppler Duke Dukes Edmonton Elixhauser English European Ewing
    Framingham Fried Fuhrman Glasgow Gleason Gram Hamilton Hispanic Hodgkin Huntington Kaposi Karnofsky Katz Killip
    Lansky Lauren Masaoka Mayo Medicaid Medicare Mediterranean Milan Nottingham Okuda Parkinson Philadelphia Rai Rankin
    Rhesus Rockwood Sokal Tanner Townsend Wells Wilms Zubrod

# Levels that are people only in the plural.
people:
  male: males
  female: females
  men: men
  women: women

ratio_names:
  hr: hazard ratio
  cause_specific: cause-specific hazard ratio
  rate_ratio: rate ratio
  time_ratio: time ratio
  cause_specific_time: cause-specific time ratio

# Over a column.
ratio_titles:
  hr: Hazard ratio
  cause_specific: Hazard ratio
  rate_ratio: Rate ratio
  time_ratio: Time ratio

height_names:
  km: Event-free
  alive: Survival
  multistate: Free of {event}
  cif: Cumulative incidence
  mean_count: Mean number of events

height_phrases:
  km: proportion event-free
  alive: proportion surviving
  multistate: proportion free of {event}
  cif: cumulative incidence
  mean_count: mean number of events

estimators:
  km: Kaplan–Meier
  cif: Aalen–Johansen
  mean_count: Mean cumulative count

mean_names:
  rmst: restricted mean event-free time
  alive: restricted mean survival time
  rmtl: restricted mean time lost to {event}

term_tests:
  robust: robust Wald test
  pooled: pooled Wald test
  likelihood: likelihood-ratio test

# Under a curve.
counts:
  n_risk: At risk
  censored: Censored
  events: Events
  competing: Competing

joints:
  and: and
  or: or
  to: to
  interval: CI
  without: no {variable}
  reference: reference

features:
  strata: strata
  clusters: clusters
  entry: delayed entry
  several_rows: several rows for one subject
  competing: competing events
  recurrent: recurrent events
  multistate: moves between states
  weights: weights
  imputation: imputed values

# A stage that was left out, where its own name would not tell a reader what it is.
stages:
  hand_over: the prediction equation and calculator
  sample_size: the required sample size
  leave_out_centres: the validation by centre
  validate: the validation of predictions
  patterns: the predictions for the declared patterns
  propensity_scores: the propensity scores
  standardised_curves: the standardised risks
  parametric_models: the parametric models
  shared_frailty: the frailty model
  competing_models: the competing-risk models
  multistate: the multi-state models
  e_values: the E-values
  life_tables: the life table

# Phrases of a release.

alterations:
  rounded: rounded to the study's multiple
  recomputed: made again from rounded counts
  coarsened: rounded to a step that several subjects share
  hidden: hidden where it is a small count, rests on one, or would give one away
  withheld: left out
  renamed: labels from the data were replaced

why_withheld:
  values: It can be one subject’s own value
  counts: True counts could be worked out from it
  marks: Its steps, cells or bars hold few subjects
  names: It tells of the analyst or the data’s source, or compares runs

# For each of those reasons: a result and one of its parts, and what a reader calls it.
withheld_values:
  summary.max_time: the range of times
  summary.median_event_time: the median times of events and censorings
  rmst.rmst: restricted means (they need a declared horizon, with enough events by then)
  rmtl.rmtl: restricted means (they need a declared horizon, with enough events by then)
  standardised_rmst.rmst: restricted means (they need a declared horizon, with enough events by then)
  subgroup.median: medians within subgroups
  residuals.deviance_max: the largest residuals and influences
  propensity.largest_weight: the largest weight
  weights.greatest: the range of the weights
  equation.weight: the equation
  predictor.max: the predictors’ ranges
  figure.nomogram: the nomogram and the calculator

withheld_counts:
  life_table.events: the life table
  at_risk.events: running counts of events under the curves
  summary.n: counts and curves by other variables
  monitoring.spent: the alpha spent
  figure.boundaries: the plot of the boundaries
  cox.loglik: Cox models’ likelihoods
  correlation.strength: correlations
  exposure_association.strength: associations with the exposure

withheld_marks:
  figure.cumulative_hazard: plots of the hazard
  figure.follow_up: the histogram of follow-up
  figure.deviance: residual plots
  figure.schoenfeld: residual plots
  figure.parametric: fitted parametric curves
  figure.extrapolated_survival: extrapolated curves
  figure.penalty: the plots of the penalty
  figure.overlap: the distribution of propensity scores
  figure.roc: ROC curves
  figure.decision_curve: decision curves
  figure.risk_groups: curves of risk groups

withheld_names:
  run.user: user, host and file names, reasons, and changes since the run before

# A failed check whose numbers are hidden.
failures:
  not_estimable: Some estimates could not be made
  extreme_value: Some values lie very far from all the others, and can govern the fit
  randomised_missing: Some who were randomised are missing from the primary analysis
  events_at_zero: Some events fall at time zero
  few_events: There are few events for each parameter, so estimates may be unreliable
  sparse_level: A group has few events, so its estimates are unreliable
  sparse_strata: Many strata have few events
  few_clusters: There are few clusters, so intervals may be too narrow
  rows_excluded: Some records could not be analysed, which can bias the estimates
  rows_lost: Missing values keep some subjects out of the models, which can bias the estimates
  curve_ends_early: A curve ends early, so its later values are unreliable
  rmst_extrapolated: The restricted mean’s horizon lies beyond a group’s follow-up
  proportional_hazards: Hazards are not proportional, so ratios are averages over follow-up
  functional_form: A straight line fits some variable poorly
  influence: One subject is influential
  overall_fit: The overall fit is poor
  second_fit: An independent refit disagrees
  competing_event: A competing event differs between the groups too
  transition_hazards: Hazards are not proportional for some move between states
  overlap: Propensity scores overlap poorly
  balance: Confounders remain unbalanced
  sample_too_small: The sample is too small for so many candidates
  no_discrimination: The model does not clearly tell subjects apart
  overfitting: The model is overfitted
  shrunk_too_far: The penalty draws the risks too close together
  no_external_subjects: The model could not be validated externally
  external_lost: Some external subjects could not be scored
  external_too_short: The external follow-up is too short to validate every risk
  external_slope: The risks are too extreme or too close together in the external data
  external_risk: The model misjudges the risk in the external data

# Phrases of the audit trail's pages.

estimates:
  hr: hazard ratio
  cause_specific: cause-specific hazard ratio
  rate_ratio: rate ratio
  time_ratio: time ratio
  concordance: Harrell's C

entries:
  run: Run
  skipped: Skipped, nothing changed
  overtaken: Run, overtaken by a newer one
  blind: Open report
  before_look: Open report, before a planned look
  dry_run: Dry run
  lock: Plan locked
  release: Released for an output check
  refused: "Failed: the study or data were refused"
  error: "Failed: an error"
  interrupted: "Failed: interrupted"
  author: Signed as author
  review: Signed as reviewed
  approval: Signed as approved

batch_statuses:
  done: Done
  unchanged: Unchanged
  earlier: Done
  refused: Refused
  error: Error

changed:
  data: the data
  validation: the validation data
  study: the study file
  software: the software

# The subject of a decision or verdict that flipped, and its outcomes. Any other is shown by its own name.
flip_rules:
  claim: Page one's conclusion
  together: Confounders together
  interval: Interval of the ratio
  final_model: Final model
  log_log: Log(−log) curves
  one_at_a_time: Change in estimate, alone
  add_back: Change in estimate, added back
  modifier: Effect modification
  screen: Test of the candidate alone
  subgroup: Effect across subgroups
  best_parametric: Best parametric model
  second_fit: Second fit, in lifelines
  balance: Balance after the propensity score
  overlap: Overlap of propensity scores
  few_events: Events for each parameter
  few_clusters: Number of clusters
  sparse_strata: Events in each stratum
  not_converged: Convergence
  not_estimable: Estimable coefficients
  no_events: Some events observed
  rows_lost: Subjects lost to missing values
  rmst_extrapolated: Restricted mean within follow-up
  curve_ends_early: Size of the early risk set
  sample_too_small: Sample size
  external_slope: External calibration slope
  external_risk: External calibration of risk
  resamples_failed: Fits of the resamples
  no_predictions: Predictions possible
  shrunk_too_far: Too much shrinkage
  no_discrimination: Discrimination
  no_external_subjects: Subjects for validation

flip_outcomes:
  less_often: events come less often
  more_often: events come more often
  no_claim: no clear evidence
  above: wholly above 1
  below: wholly below 1
  across: includes 1
  unknown: not estimable
  in: included
  untestable: not testable
  not_confounder: not a confounder
  not_modifier: not a modifier
  loglogistic: log-logistic
  lognormal: log-normal
  weibull: Weibull
  no_estimates: skipped
  infinite_estimate: skipped
  breslow_ties: skipped
  many_strata: skipped
  lifelines_failed: skipped

# Phrases for models, their checks and the further models.

axis_kinds:
  share_of_group: proportion

axes:
  cox_snell: Cox–Snell residual
  deviance: Deviance residual
  dfbetas: Change, in standard errors
  hr: Hazard ratio
  martingale: Martingale residual
  modified_cox_snell: Modified Cox–Snell residual
  propensity_score: Propensity score
  residual_hazard: Cumulative hazard
  risk_score: Risk score
  row_number: Row number
  schoenfeld: Log hazard ratio
  share_of_group: Share of the group
  smd: Absolute standardised difference
  time_ratio: Time ratio

roles:
  before: Before adjustment
  constant: Constant ratio
  fitted: Fitted
  matching: Matching
  observed: Observed
  overlap: Overlap weighting
  smooth: Smooth
  stratification: Stratification
  weighting: Weighting
  with: in the model
  without: left out

levels:
  linear: linear part
  quadratic: quadratic part
  cubic: cubic part
  spline1: spline part 1
  spline2: spline part 2
  spline3: spline part 3
  spline4: spline part 4
  spline5: spline part 5

model_names:
  final: Final
  adjusted: Adjusted
  crude: Crude
  overall: Final, without interactions
  full: Fully adjusted
  all_rows: Final, on all usable subjects
  stratified: Stratified
  unmediated: Without the mediators
  mediated: With the mediators
  imputed: Final, with missing values imputed
  complete_cases: Complete cases

forms:
  quadratic: quadratic
  cubic: cubic
  log: logarithmic
  untransformed: untransformed
  spline: spline

transforms:
  km: Kaplan–Meier scale of time
  identity: natural scale of time
  log: logarithm of time
  rank: ranks of time

estimands:
  stratification: Within fifths of the score
  weighting: Whole cohort (ATE)
  overlap: Those who could be in either group (ATO)
  matching: Matched exposed (ATT)

rules:
  log_log: Hazards, judged by plot
  subgroup: Same effect in each subgroup
  one_at_a_time: Change, added alone
  modifier: Interaction with the exposure
  add_back: Change, added back
  together: Change, all together
  proportional_hazards: Proportional hazards
  functional_form: Functional form
  outliers: Outliers
  influence: Influence
  overall_fit: Overall fit
  second_fit: Independent refit
  competing_event: Association with a competing event
  transition_hazards: Proportional hazards of a transition
  overfitting: Overfitting
  no_discrimination: Discrimination
  external_slope: Calibration slope
  external_risk: Overall calibration
  best_parametric: Best parametric model
  overlap: Overlap of propensity scores
  balance: Balance by propensity score

outcomes:
  added: added
  confounder: confounder
  consistent: no clear difference
  differs: differs
  failed: failed
  forced: forced in
  left_out: left out
  modifier: modifier
  not_confounder: below the threshold
  not_modifier: no clear interaction
  passed: passed
  skipped: skipped
  by_chance: within chance
  slight: too small to matter
  restored: restored
  untestable: could not be tested

second_fit_skipped:
  no_estimates: the model has no estimate to compare
  infinite_estimate: an estimate runs to infinity
  no_such_model: lifelines has no such model
  breslow_ties: lifelines does not offer Breslow’s rule for ties
  many_strata: there are too many strata for lifelines
  lifelines_failed: lifelines did not converge

propensity_methods:
  stratification: stratification by fifths
  weighting: stabilised inverse-probability weighting with a robust variance
  overlap: overlap weighting with a robust variance
  matching: one-to-one matching without replacement, within 0.2 standard deviations of the logit

# How the decision log names the statistic that a rule judged.
evidence:
  z: drift, z =
  deviance_max: largest residual
  dfbetas_max: largest dfbetas
  distance: distance
  largest_difference: largest difference
  largest_smd: largest SMD
  outside_share: outside the shared range
  aic: AIC
  factor: corrected slope
  concordance_lower: lower limit of C
  gap: gap in standard errors

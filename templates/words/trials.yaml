# The words of an analysis plan.

analysis_roles:
  secondary: Secondary endpoint
  sensitivity: Sensitivity analysis
  negative-control: Negative control

flip_rules:
  negative_control: Negative control
  hypothesis: The hypothesis

tests:
  fleming-harrington: Fleming–Harrington ({powers}) test
  maxcombo: MaxCombo test
  rmst: test of restricted means

estimates:
  rmst: difference in restricted means
  rmtl: difference in restricted mean time lost

stages:
  weighted_tests: the weighted log-rank tests
  tipping_point: the tipping point
  extrapolation: the extrapolation

stamps:
  dry_run: "DRY RUN: DUMMY ALLOCATION"
  blind: OPEN REPORT
  before_look: OPEN REPORT
  interim: CLOSED INTERIM REPORT

notices:
  dry_run: The files in this folder compare arms that were drawn at random, and say nothing about the treatment.

reasons:
  follow_up: the looks are over, and these data are follow-up
  too_few_events: there are too few events
  no_verdict: nothing is claimed, so there is no verdict to turn
  never_turns: the verdict holds at every factor

axis_kinds:
  events: count
  horizon: horizon

axes:
  events: Events
  horizon: Time ({unit})
  evidence: z

roles:
  boundary: Boundary
  path: This trial
  observed_curve: Observed
  standard_models: standard models
  flexible_models: flexible models
  gompertz: Gompertz
  gamma: Gamma
  gengamma: Generalised gamma
  spline1: Spline, 1 knot
  spline2: Spline, 2 knots
  spline3: Spline, 3 knots

exclusions:
  no_record: No record of this endpoint

# Within a sentence.
distributions:
  exponential: exponential
  weibull: Weibull
  gompertz: Gompertz
  gamma: gamma
  loglogistic: log-logistic
  lognormal: log-normal
  gengamma: generalised gamma
  spline1: spline with one knot
  spline2: spline with two knots
  spline3: spline with three knots

# How numbers are shown. Every file in this folder is merged, heading by heading.

# The kind of each statistic; `analysis.statistic` wins over `statistic`. See render/numbers.py for the kinds.
# `x_lower`, `x_upper` and `x_se` follow `x`. A bare `lower` or `upper` follows the estimate of its record.
kinds:
  censored_share: proportion
  cif_difference.difference: points
  clusters: count
  competing_share: proportion
  early_time: time
  emptied_at: time
  entered: count
  event_share: proportion
  excluded: count
  groups: count
  horizon: time
  imbalanced: flag
  km.q25: time
  km.q75: time
  cif.q25: time
  cif.q75: time
  baseline.min: measure
  baseline.q25: measure
  baseline.median: measure
  baseline.q75: measure
  baseline.max: measure
  quartile_group.from: measure
  quartile_group.to: measure
  km_difference.difference: points
  known: count
  late_time: time
  life_table.end: time
  life_table.incidence: proportion
  life_table.risk: proportion
  longest_follow_up: time
  max_censored: flag
  max_time: time
  min_censored: flag
  min_time: time
  observed: count
  origin: time
  primary: flag
  q25_follow_up: time
  q75_follow_up: time
  remaining: count
  rmtl: time
  rmtl.difference: time
  rows_excluded: count
  share: proportion
  significant: flag
  strength: statistic
  subjects: count
  time_varying: flag
  with_event: count
  z: statistic
  aic: fit
  at_risk: count
  auc: index
  brier: index
  censored: count
  change: change
  chisq: statistic
  cif: proportion
  coef: coefficient
  competing: count
  concordance: index
  correlation: statistic
  df: count
  e_value: ratio
  events: count
  hr: ratio
  log_time_ratio: coefficient
  loglik: fit
  lrt: statistic
  median: time
  median_censoring_time: time
  median_event_time: time
  median_follow_up: time
  missing: count
  modifier: flag
  n: count
  n_risk: count
  p: p
  pairs: count
  person_time: time
  rate: rate
  rmst: time
  rmst.difference: time
  rows_analysed: count
  rows_read: count
  score: statistic
  selected: flag
  smd: statistic
  survival: proportion
  time_ratio: ratio
  uno: index
  wald: statistic

flags:
  true: "yes"
  false: "no"

# What stands in place of a number, by reason.
absent:
  default: not estimable
  not_reached: not reached

reasons:
  undefined: the data do not define it
  no_rows: no subjects are left in this group
  no_events: there are no events
  none_censored: no subject was censored
  one_group: only one group is present
  not_reached: too few have the event during follow-up
  past_follow_up: the time lies beyond the last follow-up
  infinite: the estimate runs to zero or infinity, as when a group has no events
  aliased: it is constant, or fixed by other terms of the model
  not_converged: the fit did not converge
  few_subjects: it would tell of fewer than five subjects

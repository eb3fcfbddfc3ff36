# The words that follow from the kind of study, and those that join numbers.

outcome:
  event: the event

ratio_names:
  hr: hazard ratio
  cause_specific: cause-specific hazard ratio
  rate_ratio: rate ratio
  time_ratio: time ratio

# Over a column.
ratio_titles:
  hr: Hazard ratio
  cause_specific: Hazard ratio
  rate_ratio: Rate ratio
  time_ratio: Time ratio

height_names:
  km: Event-free
  multistate: Free of {event}
  cif: Cumulative incidence
  mean_count: Mean number of events

height_phrases:
  km: proportion event-free
  multistate: proportion free of {event}
  cif: cumulative incidence
  mean_count: mean number of events

estimators:
  km: Kaplan–Meier
  cif: Aalen–Johansen
  mean_count: Mean cumulative count

mean_names:
  rmst: restricted mean event-free time
  rmtl: restricted mean time after the event

term_tests:
  robust: robust Wald test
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
  reference: reference

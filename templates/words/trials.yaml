# The words of an analysis plan.

analysis_roles:
  secondary: Secondary endpoint
  sensitivity: Sensitivity analysis
  negative-control: Negative control

flip_rules:
  negative_control: Negative control

tests:
  fleming-harrington: Fleming–Harrington ({powers}) test
  maxcombo: MaxCombo test
  rmst: test of restricted means

estimates:
  rmst: difference in restricted means
  rmtl: difference in restricted mean time lost

stages:
  weighted_tests: the weighted log-rank tests

stamps:
  dry_run: "DRY RUN: DUMMY ALLOCATION"
  blind: OPEN REPORT
  before_look: OPEN REPORT
  interim: CLOSED INTERIM REPORT

reasons:
  follow_up: the looks are over, and these data are follow-up
  too_few_events: there are too few events so far

axis_kinds:
  events: count

axes:
  events: Events
  evidence: z

roles:
  boundary: Boundary
  path: This trial

exclusions:
  no_record: No record of this endpoint

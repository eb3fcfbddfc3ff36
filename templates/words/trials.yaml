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

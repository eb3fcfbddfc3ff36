# The words of an analysis plan.

analysis_roles:
  secondary: Secondary endpoint
  sensitivity: Sensitivity analysis
  negative-control: Negative control

flip_rules:
  negative_control: Negative control

# Prediction studies and multi-state models.

kinds:
  baseline_survival: precise
  calibration_slope: ratio
  equation.weight: precise
  equation_baseline.baseline: precise
  equation_knot.position: precise
  expected_risk: proportion
  integrated_brier: index
  last_seen: count
  left_out: count
  max_r_squared: index
  mean_auc: index
  met: flag
  needed: count
  net_benefit: index
  observed_risk: proportion
  oe_ratio: ratio
  parameters: count
  predictor.centre: precise
  predictor.max: measure
  predictor.min: measure
  probability: proportion
  r_squared: index
  resamples: count
  risk_from: proportion
  risk_threshold: proportion
  risk_to: proportion
  riley.margin: points
  riley.tolerated: points
  scaled_brier: proportion
  treat_all: index
  useful: flag
  validation.failed: count

axis_kinds:
  false_positives: survival
  true_positives: survival
  predicted_risk: proportion
  observed_risk: proportion
  risk_threshold: proportion
  occupation: survival

axes:
  false_positives: 1 − specificity
  true_positives: Sensitivity
  predicted_risk: Predicted risk
  observed_risk: Observed risk
  risk_threshold: Risk at which one would act
  net_benefit: Net benefit
  points: Points
  total_points: Total points
  occupation: Probability of being in the state

roles:
  development: Development data
  external: External data
  by_model: Act on the model
  everyone: Act for everyone
  nobody: Act for nobody

levels:
  risk1: Group 1
  risk2: Group 2
  risk3: Group 3
  risk4: Group 4

estimate_kinds:
  apparent: Apparent
  corrected: Corrected
  external: External

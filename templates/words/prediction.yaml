# Prediction studies and multi-state models.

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
  penalty: Penalty (λ)
  standardised_coefficient: Standardised coefficient
  validated_deviance: Deviance per event
  occupation: Probability of being in the state

roles:
  development: Development data
  external: External data
  by_model: Act on the model
  own_model: This study’s model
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
  recalibrated_baseline: Baseline fitted again
  recalibrated_slope: Slope and baseline fitted again

performance_measures:
  n: Subjects
  events: Events
  concordance: Harrell’s C
  calibration_slope: Calibration slope
  mean_auc: Time-averaged AUC
  integrated_brier: Integrated Brier score
  horizon: Follow-up counted up to
  auc: AUC
  uno: Uno’s C
  brier: Brier score
  scaled_brier: Scaled Brier score
  oe_ratio: Observed / expected risk
  oe_events: Observed / expected events
  observed_risk: Observed risk
  expected_risk: Mean predicted risk
  ici: Integrated calibration index (ICI)
  e50: E50
  e90: E90

penalties:
  lasso: the lasso
  ridge: ridge regression
  elastic-net: the elastic net

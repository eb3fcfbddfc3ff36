"""How well a model predicts: discrimination, calibration, and the sample that it needs."""

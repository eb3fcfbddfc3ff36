"""How groups differ at baseline, and the propensity scores that make them alike."""

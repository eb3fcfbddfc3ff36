"""Fitting, testing and choosing models on a cohort. Nothing here records a result."""

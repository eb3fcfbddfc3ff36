"""Survival and risk from fitted models, for one subject or averaged over a cohort."""

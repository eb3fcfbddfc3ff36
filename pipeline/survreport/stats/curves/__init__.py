"""Estimates and tests that need no model: survival, incidence and state occupation over time."""

"""A study file in, a finished survival analysis report out."""

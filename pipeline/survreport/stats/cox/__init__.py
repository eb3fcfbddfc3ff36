"""Cox's partial likelihood, and the models that are built on it."""

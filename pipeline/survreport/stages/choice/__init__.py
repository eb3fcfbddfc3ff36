"""The step of each strategy that arrives at its final model."""

"""Stages and the strategies that order them: a study and its cohort in, results out."""

"""Files in, a coded cohort out."""

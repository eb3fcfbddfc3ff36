"""Saved results in; the report, its tables and its figures out."""

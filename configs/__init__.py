"""Bundled example studies and their data."""

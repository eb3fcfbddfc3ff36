"""Phrases, tables and figures that several sections use."""

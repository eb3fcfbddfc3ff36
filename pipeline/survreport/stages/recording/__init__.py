"""How stages turn models, tests and curves into results."""

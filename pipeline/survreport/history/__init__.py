"""The audit trail of an output folder, and what changed between its runs."""

"""An output folder's audit trail: writing it safely, checking it, and telling one run from another."""

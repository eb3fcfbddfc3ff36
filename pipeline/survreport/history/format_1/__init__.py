"""The steps from format 1, which release 0.1.0 wrote. They take and return plain JSON data."""

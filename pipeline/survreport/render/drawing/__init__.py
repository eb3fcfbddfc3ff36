"""The drawings. Each takes the report's labels and plain data, and returns a canvas."""

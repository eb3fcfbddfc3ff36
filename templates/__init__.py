"""Report templates: all of the prose that a reader sees."""

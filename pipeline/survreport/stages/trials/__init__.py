"""What a trial's plan may ask for beyond its models."""

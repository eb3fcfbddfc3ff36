"""Models that give survival time a distribution."""

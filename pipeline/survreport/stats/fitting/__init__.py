"""What every regression shares: model matrices, the Newton driver, and the fit that results."""

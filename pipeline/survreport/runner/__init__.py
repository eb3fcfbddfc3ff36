"""What each command does: the stage loop and the run folder."""

"""Page one. It words the saved `Answer`, and decides nothing that the answer has not."""

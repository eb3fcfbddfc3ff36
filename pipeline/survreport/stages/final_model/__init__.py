"""What the final model says: whom it leaves out, the shapes that it fits, and the curves that it predicts."""

"""What the notebooks measure and draw. Their experiments are in their cells."""

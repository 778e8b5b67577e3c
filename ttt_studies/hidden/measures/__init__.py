"""What the notebook on bluffing measures and draws. Its experiments are in its cells."""

"""Settings, tabular Q-learning, agents and their files, and sweeps."""

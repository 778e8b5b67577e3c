"""The experiments. Each is run once, and then gives its tables, figures and verdicts."""

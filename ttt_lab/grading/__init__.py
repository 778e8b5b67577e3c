"""Grading anyone's agent from a file, with the reasons for its grade."""

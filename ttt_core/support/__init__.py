"""Helpers that the core needs. They know no game."""

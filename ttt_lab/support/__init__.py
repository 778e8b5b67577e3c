"""Helpers for the lab and the studies that the core has no use for. They know no game."""

"""Notebooks as PDF and HTML. It knows no game, no settings and no project."""

"""What every part needs, and that knows no game."""

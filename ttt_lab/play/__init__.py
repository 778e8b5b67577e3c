"""Playing an agent: the match, the log of games, the widgets and the terminal game."""

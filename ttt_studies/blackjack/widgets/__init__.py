"""The two widgets: one to watch a strategy being learned, and a table to play at."""

"""The card duel: its cards, its rules, and a table to play it at."""

"""The games, by name."""

from pathlib import Path

from ttt_core.support.errors import expect
from ttt_studies.arena.games import HostedGame, grid_of


def load_game(name: str, cards: str | Path | None = None) -> HostedGame:
    """From "m,n,k", or the name of a deck in a file of cards."""
    if grid := grid_of(expect(name, str, 'Name a game, such as "3,3,3"')):
        return grid
    from ttt_studies.arena.duels import load_cards  # a board needs none of that study

    return load_cards(name, cards)

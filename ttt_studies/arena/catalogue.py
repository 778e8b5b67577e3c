"""The games, by name."""

from pathlib import Path
from typing import Any

from ttt_core.game import loading, names
from ttt_core.games import PAGES
from ttt_core.support.errors import InputError
from ttt_studies.arena.games import HostedGame, grid_of
from ttt_studies.arena.listed import ListedGame


def load_game(name: Any, cards: str | Path | None = None) -> HostedGame:
    """From "m,n,k", anything that `ttt.load_game` takes, or a deck's name in a file of cards."""
    if not isinstance(name, str):
        if not (isinstance(name, Path) or hasattr(name, "moves")):
            raise InputError(f'Name a game, such as "3,3,3" or "nim", not {name!r:.60}.')
        return ListedGame(loading.load_game(name))
    if grid := grid_of(name):
        return grid
    if names.is_in_a_file(name) or (cards is None and is_shipped(name)):
        return ListedGame(loading.load_game(name))
    return load_deck(name, cards)


def load_deck(name: str, cards: str | Path | None) -> HostedGame:
    from ttt_studies.arena.duels import load_cards  # a board needs none of that study

    return load_cards(name, cards)


def is_shipped(name: str) -> bool:
    try:
        return bool(names.game_name(name.partition("(")[0]) in PAGES)
    except InputError:
        return False

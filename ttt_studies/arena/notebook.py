"""What the league's notebook calls. See docs/arena.md."""

from typing import Any

from IPython.display import display

from ttt_core.support.errors import expect
from ttt_studies.arena.protocol import ADDRESS
from ttt_studies.arena.tournament import Tournament

__all__ = ["Tournament", "play"]


def play(address: str = ADDRESS, name: str = "", game: Any = None) -> None:
    """Show a board for playing at a server. It connects only when you choose New game.

    `game` is our copy of the rules, if the server's game is a user's.
    """
    from ttt_studies.arena.widget import ArenaWidget  # a build never needs ipywidgets

    address, name = (expect(x, str, "An address and a name are text") for x in (address, name))
    display(ArenaWidget(address, name, game).view)

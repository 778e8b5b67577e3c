"""What the league's notebook calls. See docs/arena.md."""

from functools import cache
from typing import TYPE_CHECKING, Any

from IPython.display import display

from ttt_core.support.errors import expect
from ttt_studies.arena.protocol import ADDRESS
from ttt_studies.arena.tournament import Tournament

if TYPE_CHECKING:
    from ttt_studies.arena.widget import ArenaWidget

__all__ = ["Tournament", "play"]


def play(address: str = ADDRESS, name: str = "", game: Any = None) -> None:
    """Show the board for playing at a server. It connects only when you choose New game.

    `game` is our copy of the rules, if the server's game is a user's.
    """
    address, name = (expect(x, str, "An address and a name are text") for x in (address, name))
    board = _board()
    board.aim(address, name, game)
    display(board.view)


@cache
def _board() -> "ArenaWidget":
    """A kernel has only one. A cell that runs again shows it again, with any game under way."""
    from ttt_studies.arena.widget import ArenaWidget  # a build never needs ipywidgets

    return ArenaWidget(ADDRESS, "")

"""What a page of rules has to offer, and how its boards and moves are written as text."""

import inspect
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, Protocol

from ttt_core.support.errors import InputError, choose
from ttt_core.support.rules import SWITCH, TEXT, whole

# A move's name says how it is clicked: a cell of the picture, several cells in turn, or a button.
Move = int | tuple[int, ...] | str
Cells = str | tuple[str, ...]  # a picture, row by row; it is text if each cell is one character

SHAPES = ("empty", "cross", "ring", "disc", "pawn", "match", "dot", "across", "down", "box")
ON_A_PAGE = {  # each optional attribute's field of Appearance
    "title": "title",
    "description": "description",
    "width": "width",
    "cell_name": "cell",
    "grid_lines": "grid",
    "looks": "looks",
}
USUAL_LOOKS = {"X": "cross", "O": "ring", ".": "empty", " ": "empty", "": "empty"}


class Rules(Protocol):
    """X moves first. `me` is the player to move, "X" or "O", and `you` is the other.

    docs/games.md has the optional attributes, for drawing and for symmetry.
    """

    @property
    def start(self) -> Hashable:
        """The first board."""

    def moves(self, board: Any, me: str, you: str) -> Iterable[tuple[Move, Hashable]]:
        """Each move, with the board that it leads to. `Again(board)` keeps the turn."""

    def winner(self, board: Any, me: str, you: str) -> str | None:
        """The winner, "draw", or None if play goes on. This is asked before `moves`."""


@dataclass(frozen=True)
class Appearance:
    """How a game is named and drawn. It is plain data, so an agent's file can hold it."""

    title: str  # as it stands in the middle of a sentence
    description: str = ""  # how it is played
    width: int = 0  # the cells in a row; 0 if the rules have no picture
    cell: str = "square"  # what a cell is called
    grid: bool = True  # whether lines are drawn between the cells
    looks: Mapping[str, str] = field(default_factory=dict)  # from a cell's text to one of SHAPES

    def __post_init__(self) -> None:
        TEXT.check("title", self.title)
        TEXT.check("description", self.description)
        TEXT.check("cell_name", self.cell)
        object.__setattr__(self, "width", whole(0, 1000).check("width", self.width))
        object.__setattr__(self, "grid", SWITCH.check("grid_lines", self.grid))
        if not isinstance(self.looks, Mapping):
            raise InputError('looks must be a dictionary, such as {"X": "disc", "O": "disc"}.')
        for shape in self.looks.values():
            choose(dict.fromkeys(SHAPES), shape, "shape")

    @classmethod
    def of(cls, rules: Rules) -> "Appearance":
        names = [name for name in ON_A_PAGE if hasattr(rules, name)]
        given = {ON_A_PAGE[name]: getattr(rules, name) for name in names}
        docstring = " ".join(inspect.cleandoc(type(rules).__doc__ or "").split())
        return cls(**{"title": type(rules).__name__, "description": docstring, **given})

    def shape(self, cell: str) -> str | None:
        """One of SHAPES, or None for a cell that is shown as its own text."""
        return self.looks.get(cell) or USUAL_LOOKS.get(cell)

    def rows(self, cells: Cells) -> list[Cells]:
        width = self.width or len(cells)
        return [cells[start : start + width] for start in range(0, len(cells), width)]

    def text(self, cells: Cells) -> str:
        """A picture on one line, such as "X.O/.X./..O"."""
        return "/".join(row if isinstance(row, str) else ",".join(row) for row in self.rows(cells))

    def move_name(self, move: Move) -> str:
        """A move as a sentence names it: "square 4", "square 6 to 3" or "move pass"."""
        if isinstance(move, str) or not self.width:
            return f"move {move_text(move)}"
        return f"{self.cell} {' to '.join(map(str, self.clicks(move)))}"

    def clicks(self, move: Move) -> tuple[int, ...]:
        """The cells that are clicked to make a move. It has none if it is a button."""
        if isinstance(move, str) or not self.width:
            return ()
        return move if isinstance(move, tuple) else (move,)


def move_text(move: Move) -> str:
    """A move as it is typed and logged: "4", "6-3" or "pass"."""
    return "-".join(map(str, move)) if isinstance(move, tuple) else str(move)


def notated(player: str, move: Move) -> str:
    """A move in the record of a game: "X4", "O6-3" or "X:pass"."""
    return f"{player}:{move}" if isinstance(move, str) else f"{player}{move_text(move)}"


def picture_of(rules: Rules, board: Any) -> Cells:
    """A board's cells. If the rules have no picture, one cell holds the whole board as text."""
    if not getattr(rules, "width", 0):
        return (str(board),)
    drawn = rules.draw(board) if hasattr(rules, "draw") else board
    if isinstance(drawn, str):
        return drawn
    if not isinstance(drawn, Iterable):
        raise InputError("The rules have a width, so they need draw(board), which gives the cells.")
    cells = tuple("" if cell is None else str(cell) for cell in drawn)
    return "".join(cells) if all(len(cell) == 1 for cell in cells) else cells

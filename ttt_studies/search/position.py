"""One position of an m,n,k game, for people. The engine itself works on sets of squares."""

from dataclasses import dataclass, field
from functools import cached_property

from ttt_core.game.board import Board
from ttt_core.support.errors import InputError
from ttt_core.support.rules import whole
from ttt_studies.search.engine import Rules, bits_of, has_line, rules_of


@dataclass(frozen=True)
class Position:
    """The board of m rows and n columns after some moves. X starts, and k in a row wins."""

    m: int
    n: int
    k: int
    moves: tuple[int, ...] = field(default=(), compare=False)
    cells: str = field(init=False, repr=False)

    def __post_init__(self) -> None:
        rules = rules_of(self.m, self.n, self.k)
        if isinstance(self.moves, str) or not hasattr(self.moves, "__iter__"):
            raise InputError(f"moves must be a list of squares, not {self.moves!r}.")
        squares = whole(0, rules.m * rules.n - 1)
        moves = tuple(squares.check("A square", square) for square in self.moves)
        own = other = 0
        for square in moves:
            if has_line(rules, other):
                raise InputError(f"Can't play {square}: the game is over.")
            if (own | other) >> square & 1:
                raise InputError(f"Can't play {square}: that square is taken.")
            own, other = other, own | bits_of([square])
        tidy = (*rules[:3], moves, cells_of(rules, own, other))
        for name, value in zip(("m", "n", "k", "moves", "cells"), tidy, strict=True):
            object.__setattr__(self, name, value)

    @property
    def to_move(self) -> str:
        return "XO"[len(self.moves) % 2]

    @cached_property
    def winner(self) -> str | None:
        rules, _, other = unpack(self)
        return "OX"[len(self.moves) % 2] if has_line(rules, other) else None

    @property
    def is_over(self) -> bool:
        return self.winner is not None or "." not in self.cells

    @property
    def legal_moves(self) -> tuple[int, ...]:
        return () if self.is_over else tuple(i for i, mark in enumerate(self.cells) if mark == ".")

    def play(self, square: int) -> "Position":
        return Position(self.m, self.n, self.k, (*self.moves, square))

    def __str__(self) -> str:
        starts = range(0, len(self.cells), self.n)
        return "\n".join(" ".join(self.cells[start : start + self.n]) for start in starts)


def unpack(position: Position | Board) -> tuple[Rules, int, int]:
    """The rules, the mover's marks and the other player's."""
    if not isinstance(position, Position | Board):
        raise InputError(
            f"Give a Board or a Position, such as Position(4, 4, 4), not {position!r}."
        )
    shape = (3, 3, 3) if isinstance(position, Board) else (position.m, position.n, position.k)
    x, o = (bits_of(i for i, mark in enumerate(position.cells) if mark == side) for side in "XO")
    return (rules_of(*shape), x, o) if position.to_move == "X" else (rules_of(*shape), o, x)


def unpack_unfinished(position: Position | Board) -> tuple[Rules, int, int]:
    unpacked = unpack(position)
    check_unfinished(position)
    return unpacked


def check_unfinished(position: Position | Board) -> None:
    if position.is_over:
        raise InputError("There is no move to search for: the game is over.")


def position_of(rules: Rules, own: int, other: int) -> Position:
    """An unfinished position, reached by one of the move orders that lead to it."""
    cells = cells_of(rules, own, other)
    x, o = ([i for i, mark in enumerate(cells) if mark == side] for side in "XO")
    return Position(*rules[:3], tuple((o if n % 2 else x)[n // 2] for n in range(len(x + o))))


def cells_of(rules: Rules, own: int, other: int) -> str:
    """X, O or a dot for each square."""
    squares = range(rules.m * rules.n)
    marks = ".OX" if sum((own | other) >> square & 1 for square in squares) % 2 else ".XO"
    return "".join(marks[(own >> square & 1) + 2 * (other >> square & 1)] for square in squares)

"""The board and the rules. Squares are numbered 0 to 8, row by row; X starts."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from functools import cache, partial
from numbers import Integral
from typing import TYPE_CHECKING

from ttt_core.support.errors import InputError

LINES = ((0, 1, 2), (3, 4, 5), (6, 7, 8), (0, 3, 6), (1, 4, 7), (2, 5, 8), (0, 4, 8), (2, 4, 6))

# Four rotations, then their mirror images. Square i of the image shows square symmetry[i].
SYMMETRIES = (
    (0, 1, 2, 3, 4, 5, 6, 7, 8),
    (6, 3, 0, 7, 4, 1, 8, 5, 2),
    (8, 7, 6, 5, 4, 3, 2, 1, 0),
    (2, 5, 8, 1, 4, 7, 0, 3, 6),
    (2, 1, 0, 5, 4, 3, 8, 7, 6),
    (0, 3, 6, 1, 4, 7, 2, 5, 8),
    (6, 7, 8, 3, 4, 5, 0, 1, 2),
    (8, 5, 2, 7, 4, 1, 6, 3, 0),
)


class UnreachableBoard(InputError):
    """The nine squares are well formed, but no legal game leads to them."""


@dataclass(frozen=True, repr=False)
class Board:
    """A position that can arise in a real game. `cells` is nine of X, O and a dot for empty."""

    cells: str = "........."

    # These are computed once, because a learner in plain Python reads them at every move.
    if TYPE_CHECKING:
        to_move: str = field(init=False)
        winning_lines: tuple[tuple[int, int, int], ...] = field(init=False)  # a move can fill two
        winner: str | None = field(init=False)
        is_over: bool = field(init=False)
        legal_moves: tuple[int, ...] = field(init=False)

    def __post_init__(self) -> None:
        cells, put = self.cells, partial(object.__setattr__, self)
        if not isinstance(cells, str) or not re.fullmatch("[XO.]{9}", cells):
            raise InputError(f"Board takes nine of X, O and '.', not {cells!r}. Try parse().")
        lines = tuple((a, b, c) for a, b, c in LINES if cells[a] == cells[b] == cells[c] != ".")
        put("to_move", "X" if cells.count(".") % 2 else "O")
        put("winning_lines", lines)
        put("winner", cells[lines[0][0]] if lines else None)
        put("is_over", bool(lines) or "." not in cells)
        put("legal_moves", () if lines else tuple(i for i in range(9) if cells[i] == "."))

        x, o, winners = cells.count("X"), cells.count("O"), {cells[line[0]] for line in lines}
        if x - o not in (0, 1):
            reason = f"X starts and turns alternate, but it has {x} X and {o} O"
        elif len(winners) == 2:
            reason = "both players have three in a row"
        elif self.to_move in winners:
            reason = f"play went on after {self.to_move} had won"
        else:
            return
        raise UnreachableBoard(f"No game reaches the board {self.text}: {reason}.")

    @classmethod
    def parse(cls, text: str) -> Board:
        """Read a board such as "X.O/.X./..O", in either case, with any of . - _ b for empty."""
        if not isinstance(text, str):
            raise InputError(f"A board is text such as 'X.O/.X./..O', not {text!r}.")
        cells = re.sub("[-_B]", ".", re.sub(r"[\s/|,]", "", text.upper().replace("…", "...")))
        if stray := re.search("[^XO.]", cells):
            raise InputError(f"The board {text!r} has {stray[0]!r}; use X, O and '.' for empty.")
        if len(cells) != 9:
            squares = "square" if len(cells) == 1 else "squares"
            raise InputError(
                f"The board {text!r} has {len(cells)} {squares}, not 9. Write '.' for an empty one."
            )
        return cls(cells)

    def play(self, square: int) -> Board:
        """The board after the player to move has marked a square."""
        is_whole = type(square) is int or isinstance(square, Integral)  # the first is for speed
        if isinstance(square, bool) or not is_whole or not 0 <= square <= 8:
            raise InputError(f"Can't play {square!r} on {self.text}: squares are numbered 0 to 8.")
        if self.is_over:
            raise InputError(f"Can't play {square} on {self.text}: the game is over.")
        if self.cells[square] != ".":
            raise InputError(f"Can't play {square} on {self.text}: that square is taken.")
        return shared_board(self.cells[:square] + self.to_move + self.cells[square + 1 :])

    def symmetries(self) -> tuple[Board, ...]:
        """The board's eight turned and mirrored images, itself first; some may be equal."""
        return _symmetries(self.cells)

    def equivalents(self, square: int) -> tuple[tuple[Board, int], ...]:
        """Each (board, square) that is this move turned or mirrored, once; itself first."""
        return _equivalents(self.cells, square)

    @property
    def text(self) -> str:
        """The board on one line, as `parse` reads it."""
        return f"{self.cells[:3]}/{self.cells[3:6]}/{self.cells[6:]}"

    def __setstate__(self, state: dict[str, str]) -> None:
        """Compute the other attributes again, so that a pickle needs only the cells."""
        Board.__init__(self, state["cells"])

    def __str__(self) -> str:
        return "\n".join(" ".join(row) for row in self.text.split("/"))

    def __repr__(self) -> str:
        return f"Board.parse({self.text!r})"

    def _repr_svg_(self) -> str:
        """How a notebook shows the board. It has its own background, for dark themes."""
        shapes = ['<rect width="96" height="96" rx="6" fill="white"/>']
        shapes += ['<path d="M33 3v90M63 3v90M3 33h90M3 63h90" stroke="#999" stroke-width="1"/>']
        for square, mark in enumerate(self.cells):
            x, y = 18 + 30 * (square % 3), 18 + 30 * (square // 3)
            if mark == "X":
                shapes.append(f'<path d="M{x - 8} {y - 8}l16 16m0-16l-16 16" stroke="#0072b2"/>')
            elif mark == "O":
                shapes.append(f'<circle cx="{x}" cy="{y}" r="9" stroke="#d55e00"/>')
        return (
            '<svg xmlns="http://www.w3.org/2000/svg" width="96" height="96" viewBox="0 0 96 96" '
            f'fill="none" stroke-width="3" stroke-linecap="round">{"".join(shapes)}</svg>'
        )


@cache
def shared_board(cells: str) -> Board:
    """One cached Board for each position, so that its attributes are computed only once."""
    return Board(cells)


@cache
def _symmetries(cells: str) -> tuple[Board, ...]:
    return tuple(shared_board("".join([cells[i] for i in image])) for image in SYMMETRIES)


@cache
def _equivalents(cells: str, square: int) -> tuple[tuple[Board, int], ...]:
    shared_board(cells).play(square)  # raises if the move is illegal
    squares = (image.index(square) for image in SYMMETRIES)
    return tuple(dict.fromkeys(zip(_symmetries(cells), squares, strict=True)))

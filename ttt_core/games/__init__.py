"""The games that we ship, a page of rules each. docs/games.md says how to write another."""

from collections.abc import Hashable
from dataclasses import dataclass

Line = tuple[int, ...]

TIC_TAC_TOE = "tic-tac-toe"
PAGES = {
    TIC_TAC_TOE: "ttt_core.games.tic_tac_toe:TicTacToe",
    "misere": "ttt_core.games.misere:Misere",
    "nim": "ttt_core.games.nim:Nim",
    "hexapawn": "ttt_core.games.hexapawn:Hexapawn",
    "connect-four": "ttt_core.games.connect_four:ConnectFour",
    "dots-and-boxes": "ttt_core.games.dots_and_boxes:DotsAndBoxes",
}


@dataclass(frozen=True)
class Again:
    """The board after a move that keeps the turn: the same player moves again."""

    board: Hashable


def lines_of(width: int, height: int, length: int) -> tuple[Line, ...]:
    """Every straight run of so many cells on a grid: rows, then columns, then diagonals."""
    lines = []
    for right, down in ((1, 0), (0, 1), (1, 1), (-1, 1)):
        for row in range(height - down * (length - 1)):
            for column in range(width):
                if 0 <= column + right * (length - 1) < width:
                    first, step = row * width + column, down * width + right
                    lines.append(tuple(first + n * step for n in range(length)))
    return tuple(dict.fromkeys(lines))


def in_a_row(width: int, height: int, length: int) -> "LineFinder":
    """A test for so many equal marks in a row, on a board that is text: `test(board, "X")`."""
    return LineFinder(lines_of(width, height, length), length)


class LineFinder:
    def __init__(self, lines: tuple[Line, ...], length: int) -> None:
        self._length = length
        self._slices = {
            line: slice(line[0], line[-1] + 1, line[1] - line[0] if length > 1 else 1)
            for line in lines
        }

    def __call__(self, board: str, mark: str) -> bool:
        """Whether this player has such a row."""
        return mark * self._length in map(board.__getitem__, self._slices.values())

    def lines(self, board: str) -> tuple[Line, ...]:
        """The cells of each such row, whoever has it."""
        full = ("X" * self._length, "O" * self._length)
        return tuple(line for line, cells in self._slices.items() if board[cells] in full)

import re
from collections.abc import Iterator

from ttt_core.games import Line, in_a_row
from ttt_core.support.errors import InputError


class TicTacToe:
    """The players take turns to mark an empty square of a 3×3 board. Whoever fills a row, a column
    or a diagonal wins, and a full board with no such line is a draw."""

    title = "tic-tac-toe"
    start = "........."
    width = 3
    symmetry = "square"
    three_in_a_row = in_a_row(3, 3, 3)

    def moves(self, board: str, me: str, you: str) -> Iterator[tuple[int, str]]:
        for square, mark in enumerate(board):
            if mark == ".":
                yield square, board[:square] + me + board[square + 1 :]

    def winner(self, board: str, me: str, you: str) -> str | None:
        if self.three_in_a_row(board, you):
            return you
        return None if "." in board else "draw"

    def winning_lines(self, board: str) -> tuple[Line, ...]:
        return self.three_in_a_row.lines(board)


def read_cells(text: str) -> str:
    """The nine cells of a board as a person may type it, for `Board.parse`."""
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
    return cells


def why_unreachable(cells: str) -> str:
    """The reason why no game leads to these nine cells."""
    crosses, rings = cells.count("X"), cells.count("O")
    winners = [mark for mark in "XO" if TicTacToe.three_in_a_row(cells, mark)]
    if crosses - rings not in (0, 1):
        return f"X starts and turns alternate, but it has {crosses} X and {rings} O"
    if len(winners) == 2:
        return "both players have three in a row"
    return f"play went on after {winners[0]} had won"

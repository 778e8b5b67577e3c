from collections.abc import Iterator

from ttt_core.games import Line, in_a_row
from ttt_core.support.rules import whole


class ConnectFour:
    """A move is the square on which the disc lands."""

    symmetry = "mirror"
    looks = {"X": "disc", "O": "disc"}
    # Most of its positions are met only a few times. So an untried move starts below a draw, and
    # a single loss is enough to rule a move out.
    settings = {
        "learning_rate": 0.1,
        "discount": 1,
        "reward_loss": -1000,
        "initial_q": -1,
        "epsilon": 1,
        "epsilon_step": 0.1,
        "epsilon_every": 9,
        "epochs": 100,
        "episodes_per_epoch": 15_000,
    }

    def __init__(self, width: int = 4, height: int = 4, connect: int = 4) -> None:
        self.width = width = whole(1, 20).check("width", width)
        height = whole(1, 20).check("height", height)
        connect = whole(2, 20).check("connect", connect)
        self.start = "." * width * height
        self.has_line = in_a_row(width, height, connect)
        self.title = f"Connect {'Four' if connect == 4 else connect} on a {width}×{height} board"
        self.description = (
            "The players take turns to drop a disc into a column, where it falls to the lowest "
            f"empty square. Whoever has {connect} discs in a row, a column or a diagonal wins, "
            "and a full board with no such line is a draw."
        )

    def moves(self, board: str, me: str, you: str) -> Iterator[tuple[int, str]]:
        for column in range(self.width):
            if empty := board[column :: self.width].count("."):
                square = (empty - 1) * self.width + column
                yield square, board[:square] + me + board[square + 1 :]

    def winner(self, board: str, me: str, you: str) -> str | None:
        if self.has_line(board, you):
            return you
        return None if "." in board else "draw"

    def winning_lines(self, board: str) -> tuple[Line, ...]:
        return self.has_line.lines(board)

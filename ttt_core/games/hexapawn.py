from collections.abc import Iterator

from ttt_core.support.rules import whole


class Hexapawn:
    """Each player has a row of pawns, X at the bottom and O at the top. A pawn steps straight
    ahead onto an empty square, or captures one square diagonally ahead. A player wins by reaching
    the far row, or by leaving the other without a move."""

    symmetry = "mirror"
    looks = {"X": "pawn", "O": "pawn"}
    settings = {"epochs": 200, "episodes_per_epoch": 10, "epsilon_every": 15}  # the game is tiny

    def __init__(self, size: int = 3) -> None:
        self.width = size = whole(3, 8).check("size", size)
        self.start = "O" * size + "." * size * (size - 2) + "X" * size
        self.title = "Hexapawn" if size == 3 else f"Hexapawn on a {size}×{size} board"

    def moves(self, board: str, me: str, you: str) -> Iterator[tuple[tuple[int, int], str]]:
        """A move is the square that a pawn leaves, and the one that it goes to."""
        ahead = -self.width if me == "X" else self.width
        for origin in (square for square, mark in enumerate(board) if mark == me):
            for side, needed in ((-1, you), (0, "."), (1, you)):
                target = origin + ahead + side
                if 0 <= origin % self.width + side < self.width and board[target] == needed:
                    after = list(board)
                    after[origin], after[target] = ".", me
                    yield (origin, target), "".join(after)

    def winner(self, board: str, me: str, you: str) -> str | None:
        has_arrived = "X" in board[: self.width] or "O" in board[-self.width :]
        return you if has_arrived or not any(self.moves(board, me, you)) else None

from collections.abc import Iterator

from ttt_core.games import Again
from ttt_core.support.rules import whole


class DotsAndBoxes:
    """On a board, + is a dot, . a free edge, # a drawn edge, and a space an open box."""

    cell_name = "edge"
    looks = {"+": "dot", "-": "across", "|": "down", "X": "box", "O": "box"}
    grid_lines = False
    # With a discount, a win in fewer of its own moves is worth more, even at some risk.
    settings = {
        "learning_rate": 0.1,
        "discount": 1,
        "reward_loss": -1,
        "epsilon": 0.3,
        "epsilon_step": 0.03,
        "epsilon_every": 8,
        "epochs": 100,
        "episodes_per_epoch": 3000,
    }

    def __init__(self, rows: int = 2, columns: int = 2) -> None:
        rows, columns = whole(1, 10).check("rows", rows), whole(1, 10).check("columns", columns)
        dots, boxes = "+." * columns + "+", ". " * columns + "."
        self.start, self.width = (dots + boxes) * rows + dots, len(dots)
        self.symmetry = "square" if rows == columns else "rectangle"
        self.title = f"Dots and Boxes with {rows}×{columns} boxes"
        self.description = (
            "The players take turns to draw an edge between two neighbouring dots. Whoever draws "
            "the fourth side of a box takes that box, and moves again. When all the edges are "
            "drawn, the player with more boxes wins, and equal numbers are a draw."
        )

    def moves(self, board: str, me: str, you: str) -> Iterator[tuple[int, str | Again]]:
        open_boxes = [cell for cell, mark in enumerate(board) if mark == " "]
        for edge in (cell for cell, mark in enumerate(board) if mark == "."):
            after = board[:edge] + "#" + board[edge + 1 :]
            for box in open_boxes:
                if all(after[box + side] == "#" for side in (-1, 1, -self.width, self.width)):
                    after = after[:box] + me + after[box + 1 :]
            yield edge, Again(after) if after.count(me) > board.count(me) else after

    def winner(self, board: str, me: str, you: str) -> str | None:
        if "." in board:
            return None
        if board.count(me) == board.count(you):
            return "draw"
        return max(me, you, key=board.count)

    def draw(self, board: str) -> str:
        """The board itself has # for every edge, as - and | would swap when it is turned."""
        edges = ("-|"[cell // self.width % 2] for cell in range(len(board)))
        return "".join(
            edge if mark == "#" else mark for mark, edge in zip(board, edges, strict=True)
        )

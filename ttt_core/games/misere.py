from ttt_core.games.tic_tac_toe import TicTacToe


class Misere(TicTacToe):
    """The players take turns to mark an empty square of a 3×3 board. Whoever fills a row, a column
    or a diagonal loses, and a full board with no such line is a draw."""

    title = "misère tic-tac-toe"

    def winner(self, board: str, me: str, you: str) -> str | None:
        if self.three_in_a_row(board, you):
            return me
        return None if "." in board else "draw"

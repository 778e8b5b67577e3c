"""Your simulator. The tutorial explains it, and `ttt check` tells you what is next.

X moves first. In each method, `me` is the player to move and `you` is the other.
Each of them is "X" or "O".
"""


class TicTacToe:
    """The players take turns to mark an empty square of a 3×3 board. Whoever fills a
    row, a column or a diagonal wins, and a full board with no such line is a draw.

    A move is the number of its square, from 0 to 8, row by row.
    """

    # Step 1: choose how to encode a board, and put the first board here. Anything that
    # can be a key of a dictionary will do, such as text or a tuple. A list will not.
    start = NotImplemented
    width = 3  # the cells in a row of the picture

    def winner(self, board, me, you):
        """Return "X" or "O" if that player has won, "draw", or None if play goes on."""
        raise NotImplementedError("Step 2 of 4: write winner. See section 1 of the tutorial.")

    def moves(self, board, me, you):
        """Return a list with a pair (move, next board) for each legal move."""
        # This is asked only while play goes on. Any other move is refused as illegal.
        raise NotImplementedError("Step 3 of 4: write moves. See section 1 of the tutorial.")

    def draw(self, board):
        """Return the picture as text, with one character for each cell, row by row."""
        raise NotImplementedError("Step 4 of 4: write draw. See section 1 of the tutorial.")

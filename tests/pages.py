"""Pages of rules such as users write, each awkward to show in some way."""

from random import Random

from ttt_core.games import Again


class Kalah:
    """Two pits a side, with numbers in the cells, and extra turns."""

    width, cell_name = 4, "pit"
    start = (2, 2, 0, 2, 2, 0)  # X's pits and store, and then O's
    places = (5, 6, 7, 2, 1, 0)

    def moves(self, board, me, you):
        pits, store = ((0, 1), 2) if me == "X" else ((3, 4), 5)
        for pit in (pit for pit in pits if board[pit]):
            after, at = list(board), pit
            after[pit] = 0
            for _ in range(board[pit]):
                at = (at + 1) % 6
                after[at] += 1
            yield self.places[pit], Again(tuple(after)) if at == store else tuple(after)

    def winner(self, board, me, you):
        if any(board[:2]) and any(board[3:5]):
            return None
        lead = sum(board[:3]) - sum(board[3:])
        return "X" if lead > 0 else "O" if lead < 0 else "draw"

    def draw(self, board):
        return f"O:{board[5]}", board[4], board[3], None, None, *board[:2], f"X:{board[2]}"


class Countdown:
    """It has no picture, and </script><b>text</b> that tries to be something else."""

    title = "<i>Count</i> & $down$"
    start = 7
    names = ("Take one", '<b>two</b>, "$x^$"', "q")

    def moves(self, left, me, you):
        for taken, name in enumerate(self.names[:left], 1):
            yield name, left - taken

    def winner(self, left, me, you):
        return None if left else you


class Sprint:
    """X can end the game before O has moved. It mixes cells, two clicks and a button."""

    width, start = 3, ("<b>", ".", "$")

    def moves(self, board, me, you):
        yield "give up", (you, you, you)
        if board[1] == ".":
            yield 1, Again((board[0], me, board[2]))
        else:
            yield (0, 2), (me, me, me)
            yield (0, 1), ("<b>", "=", "=")

    def winner(self, board, me, you):
        return "draw" if "=" in board else board[0] if board[0] in "XO" else None


class Corridor:
    """A wide board. A disc moves one or two squares, and whoever takes it to the end wins."""

    width, start, looks = 30, "o" + "." * 29, {"o": "disc"}

    def moves(self, board, me, you):
        here = board.index("o")
        for there in range(here + 1, min(here + 3, 30)):
            yield there, "." * there + "o" + "." * (29 - there)

    def winner(self, board, me, you):
        return you if board.endswith("o") else None


PAGES = [Kalah(), Countdown(), Sprint(), Corridor()]


def random_game(game, seed):
    rng, board, moves = Random(seed), game.start, []
    while not board.is_over:
        moves.append(rng.choice(board.legal_moves))
        board = board.play(moves[-1])
    return tuple(moves)

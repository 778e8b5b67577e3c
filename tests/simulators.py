"""Simulators as students might write them. Each class can be copied out as a file of its own."""

import inspect


def as_file(page, name=None):
    return inspect.getsource(page).replace(page.__name__, name or page.__name__, 1)


class Numbers:
    """A tuple with 1 for X, -1 for O and 0 for an empty square."""

    start = (0,) * 9
    width = 3
    lines = (
        (0, 1, 2), (3, 4, 5), (6, 7, 8), (0, 3, 6), (1, 4, 7), (2, 5, 8), (0, 4, 8), (2, 4, 6),
    )  # fmt: skip

    def moves(self, board, me, you):
        mark = 1 if me == "X" else -1
        return [(n, (*board[:n], mark, *board[n + 1 :])) for n in range(9) if board[n] == 0]

    def winner(self, board, me, you):
        for line in self.lines:
            total = sum(board[n] for n in line)
            if abs(total) == 3:
                return "X" if total > 0 else "O"
        return None if 0 in board else "draw"

    def draw(self, board):
        return "".join(".XO"[mark] for mark in board)


class Bits:
    """The mover's squares and the other's, as bits. Its moves come last square first."""

    start = (0, 0)

    def moves(self, board, me, you):
        mine, yours = board
        return {n: (yours, mine | 1 << n) for n in range(8, -1, -1) if not (mine | yours) >> n & 1}

    def winner(self, board, me, you):
        if any(board[1] & line == line for line in (7, 56, 448, 73, 146, 292, 273, 84)):
            return you
        return "draw" if sum(board) == 511 else None


class Matches:
    """The set of the matches that are left."""

    start = frozenset(7 * row + n for row, size in enumerate((1, 3, 5, 7)) for n in range(size))
    width = 7

    def moves(self, board, me, you):
        for match in board:
            yield match, board - set(range(match, 7 * (match // 7 + 1)))

    def winner(self, board, me, you):
        return None if board else you

    def draw(self, board):
        return "".join("|" if cell in board else "." for cell in range(28))

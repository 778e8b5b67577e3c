from functools import cache
from itertools import product

import pytest


class Plain:
    """The m,n,k rules again, on text, and minimax with no pruning: slow, but easy to believe."""

    @staticmethod
    @cache
    def lines(m, n, k):
        steps = [(0, 1), (1, 0), (1, 1), (1, -1)]
        runs = [
            [(r + i * dr, c + i * dc) for i in range(k)]
            for r, c, (dr, dc) in product(range(m), range(n), steps)
        ]
        inside = [run for run in runs if all(0 <= r < m and 0 <= c < n for r, c in run)]
        return {frozenset(r * n + c for r, c in run) for run in inside}

    def winner(self, game, cells):
        owners = [{cells[square] for square in line} for line in self.lines(*game)]
        return next((mark for mark in "XO" if {mark} in owners), None)

    def features(self, game, cells):
        sides = "OX" if (len(cells) - cells.count(".")) % 2 else "XO"
        texts = ["".join(cells[square] for square in line) for line in self.lines(*game)]
        return [
            sum(text.count(mine) == marks and theirs not in text for text in texts)
            for mine, theirs in (sides, sides[::-1])
            for marks in range(1, game[2])
        ]

    def after(self, cells, square):
        mark = "XO"[(len(cells) - cells.count(".")) % 2]
        return cells[:square] + mark + cells[square + 1 :]

    def value(self, game, cells, depth, weights):
        if self.winner(game, cells):
            return -float("inf")
        if "." not in cells:
            return 0
        if depth == 0:
            return sum(w * f for w, f in zip(weights, self.features(game, cells), strict=True))
        empty = [square for square, mark in enumerate(cells) if mark == "."]
        return max(-self.value(game, self.after(cells, at), depth - 1, weights) for at in empty)


@pytest.fixture(scope="session")
def plain():
    return Plain()


@pytest.fixture(scope="session")
def reach():
    """Play the given squares in order, for at most `plies` moves and short of the game's end."""
    from ttt_studies.search import Position

    def reach(game, order, plies):
        position = Position(*game)
        for square in [square for square in order if square < game[0] * game[1]][:plies]:
            if (after := position.play(square)).is_over:
                break
            position = after
        return position

    return reach

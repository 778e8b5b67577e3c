"""How much smaller symmetry and transpositions make tic-tac-toe."""

from collections import Counter

from ttt_core.support.rules import SWITCH
from ttt_studies.search.engine import completes_line, normal_form, rules_of, twins

Bits = tuple[int, int]  # the mover's marks, and the other player's


def count_tree(symmetry: bool = False) -> list[int]:
    """The nodes of tic-tac-toe's game tree at each ply from 0 to 9.

    With `symmetry`, siblings that are turned or mirrored images of each other count once.
    """
    return [routes.total() for routes in plies(SWITCH.check("symmetry", symmetry))]


def count_positions(symmetry: bool) -> list[int]:
    """The different positions at each ply, however many nodes each has."""
    rules = rules_of(3, 3, 3)
    return [
        len({normal_form(rules, *bits)[:2] for bits in routes} if symmetry else routes)
        for routes in plies(symmetry)
    ]


def plies(symmetry: bool) -> list[Counter[Bits]]:
    """For each ply, its positions and the number of routes to each."""
    rules, found = rules_of(3, 3, 3), [Counter({(0, 0): 1})]
    won: set[Bits] = set()
    for _ in range(9):
        deeper: Counter[Bits] = Counter()
        for (own, other), routes in found[-1].items():
            untried = 0 if (own, other) in won else rules.full & ~(own | other)
            for square in range(9):
                if untried >> square & 1:
                    untried &= ~twins(rules, own, other, square) if symmetry else -1
                    deeper[child := (other, own | 1 << square)] += routes
                    if completes_line(rules, own, square):
                        won.add(child)
        found.append(deeper)
    return found

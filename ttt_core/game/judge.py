"""The exact judge. It samples nothing: it follows every game that a policy can get into.

A policy is a chance for every edge. A random opponent tries every move, so whatever a policy never
suffers against that opponent, it never suffers against anyone.
"""

from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from ttt_core.game.listing import LOSS, START, WIN, Graph, Listing, O, X
from ttt_core.game.rules import Move
from ttt_core.game.solver import reference_policies, seat_values
from ttt_core.support.arrays import Array, Flags, Floats
from ttt_core.support.compiled import compiled

ONE_SIDE, BOTH_SIDES = range(2)  # whose play a policy holds


@dataclass(frozen=True, repr=False)
class Grade:
    """Scores are against a uniformly random opponent: 1 for a win, ½ for a draw."""

    expected_score: float  # the mean over the graded seats
    as_x: float | None
    as_o: float | None
    sound: bool  # whatever the opponent does, it never ends below its seat's value
    unbeatable: bool  # it never loses; if perfect play is a draw, that is the same
    losing_line: tuple[Any, ...] | None  # a shortest game that ends below that value
    notes: tuple[str, ...] = field(default=(), compare=False)  # warnings about a function

    def __repr__(self) -> str:
        shown = (f"{k}={v!r}" for k, v in vars(self).items() if k != "notes" or v)
        return f"Grade({', '.join(shown)})"


class Visits(NamedTuple):
    """What a pass over the game records about each position."""

    reached: Flags  # kept apart from the chance, which a very long game could round to 0
    chance: Floats  # of getting there; it means nothing where `reached` is false


def grade_policy(game: Listing, policy: Floats, seats: tuple[int, ...] = (X, O)) -> Grade:
    scores, lines, unbeatable = {}, [], True
    for seat in seats:
        scores[seat], worst, _ = _visit(game, policy, ONE_SIDE, seat)
        unbeatable = unbeatable and worst > LOSS
        if worst / 2 < seat_values(game)[seat]:
            lines.append(_losing_line(game, policy, seat))
    mean, line = sum(scores.values()) / len(scores), min(lines, key=len, default=None)
    return Grade(mean, scores.get(X), scores.get(O), not lines, unbeatable, line)


@lru_cache(maxsize=8)
def references(game: Listing) -> dict[str, Grade]:
    """The grades of four solved players: "random", "minimax", "safe" and "best"."""
    return {name: grade_policy(game, each) for name, each in reference_policies(game).items()}


def result_chances(game: Listing, policy: Floats, opponent: Floats, seat: int) -> Floats:
    """[LOSS, DRAW or WIN]: a policy's exact chances in one seat against another policy."""
    both = np.where(game.graph.mover[game.parent] == seat, policy, opponent)
    reached, chance = _visit(game, both, BOTH_SIDES, seat)[2]
    ends = reached & ~game.unfinished
    return np.asarray(np.bincount(game.graph.result[seat, ends], chance[ends], minlength=3))


def turn_chances(game: Listing, policy: Floats, seats: tuple[int, ...] = (X, O)) -> Floats:
    """[position]: the chance that a game against a random opponent has the player move there."""
    chances = np.zeros(game.positions)
    for seat in seats:
        reached, chance = _visit(game, policy, ONE_SIDE, seat)[2]
        turns = reached & game.unfinished & (game.graph.mover == seat)
        chances[turns] = chance[turns] / len(seats)
    return chances


def _visit(game: Listing, policy: Floats, kind: int, seat: int) -> tuple[float, int, Visits]:
    visits = Visits(np.zeros(game.positions, np.bool_), np.empty(game.positions))
    return (*_pass_on(game.graph, policy, kind, seat, visits), visits)


@compiled
def _pass_on(
    game: Graph, policy: Floats, kind: int, seat: int, visits: Visits
) -> tuple[float, int]:
    """Pass each position's chance on to the next ones. Return the score and the worst result.

    Unless the policy holds both sides' play, the opponent is random. All moves lead down the list,
    so a position's chance is complete when its turn comes.
    """
    reached, chance = visits
    reached[START], chance[START] = True, 1.0
    score, worst = 0.0, WIN
    for position in range(len(reached)):
        if not reached[position]:
            continue
        start, end = game.first[position], game.first[position + 1]
        if start == end:
            score += chance[position] * game.result[seat, position] / 2
            worst = min(worst, game.result[seat, position])
            continue
        own_turn = game.mover[position] == seat or kind == BOTH_SIDES
        even = 1 / (end - start)
        for edge in range(start, end):
            share = policy[edge] if own_turn else even
            if share > 0:
                child = game.child[edge]
                if not reached[child]:
                    reached[child], chance[child] = True, 0.0
                chance[child] += chance[position] * share
    return min(max(score, worst / 2), 1.0), worst  # rounding can take a sum past its bounds


def _losing_line(game: Listing, policy: Floats, seat: int) -> tuple[Move, ...]:
    is_bad_end = ~game.unfinished & (game.graph.result[seat] / 2 < seat_values(game)[seat])
    way_in, queue = np.full(game.positions, -1), np.zeros(game.positions, np.int64)
    position, moves = _nearest(game.graph, policy, seat, is_bad_end, way_in, queue), []
    while position != START:
        moves.append(game.moves[game.label[way_in[position]]])
        position = game.parent[way_in[position]]
    return tuple(reversed(moves))


@compiled
def _nearest(
    game: Graph, policy: Floats, seat: int, is_goal: Flags, way_in: Array, queue: Array
) -> int:
    """Search breadth first for a goal. `way_in` gets the edge by which a position is reached."""
    done, found = 0, 1
    while not is_goal[queue[done]]:
        position = queue[done]
        for edge in range(game.first[position], game.first[position + 1]):
            if way_in[game.child[edge]] < 0 and (game.mover[position] != seat or policy[edge] > 0):
                way_in[game.child[edge]], queue[found] = edge, game.child[edge]
                found += 1
        done += 1
    return int(queue[done])

"""The exact judge. It samples nothing: it follows every game that a player can get into."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any, NamedTuple, Protocol

import numpy as np

from ttt_core.game.board import Board
from ttt_core.game.functions import random_seats, tabulate
from ttt_core.game.positions import LOSS, START, Game, O, X, entries, game, reduced_game
from ttt_core.game.solver import reference_policies
from ttt_core.support.arrays import Flags, Floats, Indices
from ttt_core.support.compiled import compiled
from ttt_core.support.errors import InputError, expect

NEVER = -1  # in place of a lost position
UNSEEN = 2**16 - 1  # in place of a parent
ONE_SIDE, BOTH_SIDES, GREEDY = range(3)  # a table holds probabilities, or Q-values to be greedy on


class Player(Protocol):
    def probabilities(self, board: Board) -> Any: ...


@dataclass(frozen=True, repr=False)
class Grade:
    """Scores are against a uniformly random opponent: 1 for a win, ½ for a draw."""

    expected_score: float  # the mean over the graded seats
    as_x: float | None
    as_o: float | None
    unbeatable: bool  # whatever the opponent does
    losing_line: tuple[int, ...] | None  # a shortest lost game: both players' squares
    notes: tuple[str, ...] = field(default=(), compare=False)  # warnings about a function

    def __repr__(self) -> str:
        shown = (f"{k}={v!r}" for k, v in vars(self).items() if k != "notes" or v)
        return f"Grade({', '.join(shown)})"


class Traversal(NamedTuple):
    """What a breadth-first traversal of the game records about each position."""

    chance: Floats  # of getting there
    parent: Indices  # a position one move earlier, or UNSEEN
    queue: Indices  # the positions in the order found, which is by number of marks


def grade(player: Player | Callable[[Board], Any], seats: str = "XO") -> Grade:
    """Grade an agent, or a function from a board to a move or to nine probabilities."""
    graded = seats_of(seats)
    policy = policy_of(player, graded)
    notes = () if hasattr(player, "_policy_table") else random_seats(policy, graded)
    return replace(grade_policy(policy, graded), notes=notes)


def seats_of(seats: str) -> tuple[int, ...]:
    if not isinstance(seats, str) or seats.upper() not in ("X", "O", "XO", "OX"):
        raise InputError(f"seats must be 'X', 'O' or 'XO', not {seats!r}.")
    return tuple(seat for seat in (X, O) if "XO"[seat] in seats.upper())


def policy_of(player: Player | Callable[[Board], Any], seats: tuple[int, ...] = (X, O)) -> Floats:
    """A player's probabilities, `policy[position, move]`, in at least the positions it reaches."""
    policy: Floats | None = getattr(player, "_policy_table", None)  # an Agent has it precomputed
    if policy is not None:
        return policy
    ask: Any = getattr(player, "probabilities", player)
    expect(ask, Callable, "A player is an agent, such as run.agent, or a function")
    return tabulate(ask, seats)


def grade_policy(policy: Floats, seats: tuple[int, ...] = (X, O)) -> Grade:
    """Grade a table of probabilities, `policy[position, move]`."""
    scores, lines, traversal = {}, [], _new_traversal(game())
    for seat in seats:
        scores[seat], lost = _traverse(
            game(), policy.ravel(), entries(False), ONE_SIDE, seat, traversal
        )
        if lost != NEVER:
            lines.append(_moves_to(lost, traversal))
    mean = sum(scores.values()) / len(scores)
    return Grade(mean, scores.get(X), scores.get(O), not lines, min(lines, key=len, default=None))


@cache
def references() -> dict[str, Grade]:
    """The grades of four solved players: "random", "minimax", "safe" and "best"."""
    return {name: grade_policy(policy) for name, policy in reference_policies().items()}


def result_chances(policy: Floats, opponent: Floats, seat: int) -> Floats:
    """[LOSS, DRAW or WIN]: a policy's exact chances in one seat against another policy."""
    rules, traversal = game(), _new_traversal(game())
    both = np.where((rules.mover == seat)[:, None], policy, opponent)
    _traverse(rules, both.ravel(), entries(False), BOTH_SIDES, seat, traversal)
    ends = (rules.legal.size == 0) & (traversal.parent != UNSEEN)
    return np.asarray(np.bincount(rules.result[seat, ends], traversal.chance[ends], minlength=3))


def turn_chances(policy: Floats, seats: tuple[int, ...] = (X, O)) -> Floats:
    """[position]: the chance that a game against a random opponent has the player move there."""
    rules, traversal, chances = game(), _new_traversal(game()), np.zeros(len(policy))
    for seat in seats:
        _traverse(rules, policy.ravel(), entries(False), ONE_SIDE, seat, traversal)
        turns = (traversal.parent != UNSEEN) & (rules.mover == seat) & (rules.legal.size > 0)
        turns[START] = seat == X  # it has no parent
        chances[turns] = traversal.chance[turns] / len(seats)
    return chances


def grade_greedy(tables: Floats, symmetry: bool) -> tuple[Floats, Flags]:
    """For each Q-matrix in a stack, greedy play's expected score and whether it is unbeatable."""
    scores, unbeatable = np.empty(len(tables)), np.empty(len(tables), np.bool_)
    rules, entry = reduced_game(symmetry)  # small enough to grade after every epoch
    _traverse_each(rules, tables, entry, _new_traversal(rules), scores, unbeatable)
    return scores, unbeatable


@compiled
def _traverse(
    game: Game, table: Floats, entry: Indices, kind: int, seat: int, traversal: Traversal
) -> tuple[float, int]:
    """Pass each position's chance on to the next ones. Return the score and the earliest loss.

    The table is read as `table[entry[position, move]]`. Unless it holds both sides' play, the
    opponent is random. A random opponent tries every move, so a player that never loses to it
    never loses to anyone.
    """
    chance, parent, queue = traversal
    greedy = kind == GREEDY
    parent.fill(UNSEEN)
    chance[START], queue[0] = 1.0, START
    score, lost, done, found = 0.0, NEVER, 0, 1
    while done < found:
        position, done = queue[done], done + 1
        moves = game.legal.squares[position, : game.legal.size[position]]
        if len(moves) == 0:
            score += chance[position] * game.result[seat, position] / 2
            if game.result[seat, position] == LOSS and lost == NEVER:
                lost = position
            continue
        own_turn = game.mover[position] == seat or kind == BOTH_SIDES
        best, ties = -np.inf, 0
        if own_turn and greedy:
            for move in moves:
                best = max(best, table[entry[position, move]])
            for move in moves:
                ties += int(table[entry[position, move]] == best)
        even = 1 / (ties or len(moves))
        for move in moves:
            share = table[entry[position, move]] if own_turn else even
            if own_turn and greedy:
                share = even if share == best else 0.0
            if share > 0:
                child = game.after[position, move]
                if parent[child] == UNSEEN:
                    chance[child], parent[child], queue[found] = 0.0, position, child
                    found += 1
                chance[child] += chance[position] * share
    return score, lost


@compiled
def _traverse_each(
    game: Game,
    tables: Floats,
    entry: Indices,
    traversal: Traversal,
    scores: Floats,
    unbeatable: Flags,
) -> None:
    for i in range(len(tables)):
        scores[i], unbeatable[i] = 0.0, True
        for seat in (X, O):
            score, lost = _traverse(game, tables[i], entry, GREEDY, seat, traversal)
            scores[i] += score / 2
            unbeatable[i] &= lost == NEVER


def _new_traversal(rules: Game) -> Traversal:
    size = len(rules.mover)
    return Traversal(np.empty(size), np.empty(size, np.uint16), np.empty(size, np.uint16))


def _moves_to(position: int, traversal: Traversal) -> tuple[int, ...]:
    if position == START:
        return ()
    parent = int(traversal.parent[position])
    return (*_moves_to(parent, traversal), game().after[parent].tolist().index(position))

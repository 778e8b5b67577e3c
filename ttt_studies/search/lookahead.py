"""The two depth-first searches for people: rate the moves of a position, or prove its value."""

import math
from collections.abc import Callable, Sequence
from typing import Protocol, TypeVar

import numpy as np

from ttt_core.game.board import Board
from ttt_core.support.arrays import Floats
from ttt_core.support.bars import progress_bar
from ttt_core.support.errors import InputError
from ttt_core.support.interrupts import reraising_ctrl_c
from ttt_core.support.rules import SWITCH, number, one_of, whole
from ttt_studies.search import alphabeta, dfpn
from ttt_studies.search.alphabeta import OPENED, STORED, WIN
from ttt_studies.search.engine import MOST_SQUARES, Rules
from ttt_studies.search.evaluation import Evaluation, plain_weights
from ttt_studies.search.position import Position, unpack_unfinished
from ttt_studies.search.prover import THREADS, Proof, Prover, TooHard
from ttt_studies.search.transpositions import with_room

Pausable = TypeVar("Pausable", alphabeta.AlphaBeta, dfpn.ProofSearch)

METHOD = one_of("df-pn", "alpha-beta")
DEPTH, WEIGHT = whole(1, MOST_SQUARES), number(-(10**12), 10**12)
PIECE = 2**15  # steps between two chances for Ctrl-C
MOST_STORED = 4_000_000  # positions, in a table of 270 MB


class Finisher(Protocol):
    def __call__(self, search: Pausable, advance: Callable[[Pausable, int], bool]) -> Pausable: ...


def alpha_beta(
    position: Position | Board, depth: int, weights: Sequence[float] | Floats | None = None
) -> Floats:
    """Each square's value to the mover, `depth` plies ahead: ±∞ if decided, NaN if taken."""
    rules, own, other = unpack_unfinished(position)
    evaluation = Evaluation(checked_weights(weights, rules.k))
    search = alphabeta.new_search(rules, evaluation, every_move=True)
    depth = DEPTH.check("depth", depth)
    with reraising_ctrl_c():
        alphabeta.start(search, own, other, depth)
        values = _finish(search, alphabeta.advance, math.inf, table=False).move_values
    return np.where(np.abs(values) == WIN, np.copysign(np.inf, values), values + 0.0)


def prove(
    position: Position | Board,
    method: str = "df-pn",
    *,
    table: bool = True,
    prune: bool = False,
    threads: int = 1,
) -> Proof:
    """The exact value of one position, found without solving the whole game."""
    method, table = checked_method(method, table)
    if SWITCH.check("prune", prune):
        if method != "df-pn":
            raise InputError("Only df-pn can prune.")
        return Prover(threads=threads).prove(position)
    if THREADS.check("threads", threads) > 1:
        raise InputError("Only df-pn with prune=True runs on several threads.")
    with reraising_ctrl_c():
        return prove_bits(*unpack_unfinished(position), method, table)


def prove_bits(
    rules: Rules, own: int, other: int, method: str, table: bool, limit: float = math.inf
) -> Proof:
    """Give up with `TooHard` soon after `limit` nodes."""
    nodes = 0

    def finish(search: Pausable, advance: Callable[[Pausable, int], bool]) -> Pausable:
        nonlocal nodes
        search = _finish(search, advance, limit - nodes, table=table)
        nodes += int(search.counts[OPENED])
        return search

    value = settle(rules, own, other, method, finish)
    return Proof(value, max(1, nodes))


def settle(rules: Rules, own: int, other: int, method: str, finish: Finisher) -> int:
    """The value to the mover. `finish` takes each search to its end, or raises `TooHard`."""
    if method == "alpha-beta":
        unused = Evaluation(np.zeros(2 * rules.k))  # the search goes to the end of the game
        search = alphabeta.new_search(rules, unused, every_move=False)
        alphabeta.start(search, own, other, MOST_SQUARES)
        return int(np.sign(finish(search, alphabeta.advance).stack[0]["best"]))
    for attacker, value in enumerate((1, -1)):
        if dfpn.attacker_wins(finish(dfpn.new_search(rules, own, other, attacker), dfpn.advance)):
            return value
    return 0  # two disproofs: neither side can force a win


def _finish(
    search: Pausable, advance: Callable[[Pausable, int], bool], limit: float, *, table: bool
) -> Pausable:
    """Run a search in pieces, and keep room in its table for all that the next one can store."""

    def step(steps: int) -> bool:
        nonlocal search
        opened, stored = (int(search.counts[kind]) for kind in (OPENED, STORED))
        if opened > limit or stored > MOST_STORED:
            raise TooHard.after(opened)
        if table:
            search = search._replace(table=with_room(search.table, stored + steps))
        return advance(search, steps)

    if not any(step(steps) for steps in (PIECE // 64, PIECE // 8, PIECE)):  # most end here
        with progress_bar("nodes", delay=0.5) as bar:
            while not step(PIECE):
                bar.update(int(search.counts[OPENED]) - bar.n)
    return search


def checked_method(method: str, table: bool) -> tuple[str, bool]:
    method, table = METHOD.check("method", method), SWITCH.check("table", table)
    if method == "df-pn" and not table:
        raise InputError("df-pn keeps its proof numbers in the table, so it needs one.")
    return method, table


def checked_weights(weights: Sequence[float] | Floats | None, k: int) -> Floats:
    if weights is None:
        return np.clip(plain_weights(k), -1e12, 1e12)  # which matters from k = 28
    given = list(weights) if np.iterable(weights) else []
    if len(given) != 2 * (k - 1):
        raise InputError(
            f"With k = {k}, weights must be {2 * (k - 1)} numbers: for the mover's open lines with "
            f"1 to {k - 1} marks, and then for the opponent's."
        )
    return np.array([WEIGHT.check("A weight", weight) for weight in given], float)

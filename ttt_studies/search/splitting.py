"""Akara's split, as we read it: a master shares out the moves, and each worker searches alone.

Time is counted in playouts, and ordering the moves takes half of it. All functions take many
positions at once, for the matches.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ttt_core.support.arrays import Floats
from ttt_core.support.compiled import compiled
from ttt_studies.search import engine, uct
from ttt_studies.search.batches import in_pieces, is_empty, is_lost, is_over, pick, play
from ttt_studies.search.engine import Integers, Rules
from ttt_studies.search.players import favourites, new_seed

METHODS = SPLIT, TWO_ROUNDS, RECURSIVE = "split", "two-rounds", "recursive"


class Assignment(NamedTuple):
    """One worker's search."""

    rules: Rules
    batch: Integers
    allowed: Integers  # [position]: the set of moves to search; it may be empty
    playouts: int
    seed: int


class Answer(NamedTuple):
    merits: Floats  # [position, square]: what UCT chooses by; NaN if the move was not allowed
    means: Floats  # the same for the mean scores


class Plan(NamedTuple):
    """A node of the master's tree."""

    leaves: list[Assignment]
    deeper: list[tuple[Integers, "Plan"]]  # a move for each position, or −1; and the plan after it


RunAll = Callable[[Sequence[Assignment]], list[Answer]]


def run_here(tasks: Sequence[Assignment]) -> list[Answer]:
    return [run(task) for task in tasks]


def split_ratings(
    rules: Rules, batch: Integers, seed: int, *, workers: int, playouts: int, method: str,
    groups: int, run_all: RunAll = run_here,
) -> Floats:  # fmt: skip
    """A player. The workers form groups, each group splits on its own, and the groups vote.

    A group of one is a whole search. Among moves with equal votes, the best value decides.
    """
    rng = np.random.default_rng(seed)
    sizes = [(workers + n) // groups for n in range(groups)]
    plans = [plan(rules, batch, size, playouts, method, rng, run_all) for size in sizes]
    answers = iter(run_all([task for each in plans for task in tasks_of(each)]))
    votes, best = np.where(is_empty(rules, batch), 0.0, np.nan), np.zeros(1)
    for each in plans:
        values = minimax(each, answers)
        ballot = pick(favourites(values), rng)[:, None] == np.arange(votes.shape[1])
        votes, best = votes + ballot, np.maximum(best, np.where(ballot, values, 0))
    return votes + best / 2


def plan(
    rules: Rules, batch: Integers, workers: int, playouts: int, method: str,
    rng: np.random.Generator, run_all: RunAll,
) -> Plan:  # fmt: skip
    """Order the moves, and give each of the best a worker.

    In the recursive tree, the best move gets half of the workers, the next a quarter, and so on. A
    move that has several is split again, and the last worker takes all the other moves.
    """
    left = np.where(is_over(rules, batch), 0, rules.full & ~(batch[:, 0] | batch[:, 1]))
    if workers == 1:
        return Plan([Assignment(rules, batch, left, playouts, new_seed(rng))], [])
    ordering, playouts = playouts // 2, playouts - playouts // 2
    if method == TWO_ROUNDS:
        hands = _deal(rules, batch, workers)
        answers = run_all(
            [Assignment(rules, batch, hand, ordering, new_seed(rng)) for hand in hands]
        )
        promise = np.fmax.reduce([answer.means for answer in answers])
    else:  # the workers wait for this
        promise = run(Assignment(rules, batch, left, ordering, new_seed(rng))).merits
    ranked = np.lexsort((rng.random(promise.shape), -promise))  # taken squares come last
    shares = [1] * workers
    if method == RECURSIVE:
        shares = [workers >> n for n in range(1, workers.bit_length())]
        shares += [1] * (workers - 1 - sum(shares))
    node = Plan([], [])
    for squares, share in zip(ranked.T, shares, strict=False):
        allowed, left = left & 1 << squares, left & ~(1 << squares)
        if share == 1:
            node.leaves.append(Assignment(rules, batch, allowed, playouts, new_seed(rng)))
        else:
            after = np.where(allowed[:, None], play(batch, squares), [0, rules.full])
            below = plan(rules, after, share, playouts, method, rng, run_all)
            node.deeper.append((np.where(allowed, squares, -1), below))
    if method == RECURSIVE:
        node.leaves.append(Assignment(rules, batch, left, playouts, new_seed(rng)))
    return node


def tasks_of(node: Plan) -> list[Assignment]:
    return [*node.leaves, *(task for _, below in node.deeper for task in tasks_of(below))]


def minimax(node: Plan, answers: Iterator[Answer]) -> Floats:
    """[position, square]: the values that the answers to `tasks_of(node)` give; elsewhere NaN."""
    values = np.fmax.reduce([_favourite(next(answers)) for _ in node.leaves])
    for squares, below in node.deeper:
        reply = np.fmax.reduce(minimax(below, answers), axis=1)  # NaN if the game is over
        ended = np.where(is_lost(below.leaves[0].rules, below.leaves[0].batch), 1, 0.5)
        rows = np.flatnonzero(squares >= 0)
        values[rows, squares[rows]] = np.where(np.isnan(reply), ended, 1 - reply)[rows]
    return np.asarray(values)


def run(task: Assignment) -> Answer:
    rules, batch, allowed, playouts, seed = task
    merits = np.where(allowed[:, None] >> np.arange(rules.m * rules.n) & 1, 0.0, np.nan)
    means = merits.copy()
    seeds = np.random.default_rng(seed).integers(2**63, size=len(batch))  # or games would be copies

    def work(rows: slice) -> None:
        search = uct.new_search(rules, playouts + 1, 1.0, False)
        answer = Answer(merits[rows], means[rows])
        _search_each(search, batch[rows], allowed[rows], playouts, seeds[rows], answer)

    in_pieces(work, len(batch), (playouts + 1) / 2)
    return Answer(merits, means)


def _deal(rules: Rules, batch: Integers, workers: int) -> list[Integers]:
    """The moves, dealt out like cards."""
    empty = is_empty(rules, batch)
    seats, bits = np.cumsum(empty, axis=1) % workers, 1 << np.arange(empty.shape[1])
    return [(empty & (seats == seat)) @ bits for seat in range(workers)]


def _favourite(answer: Answer) -> Floats:
    """The mean score of the move that UCT would play, and of any that tie with it."""
    best = np.fmax.reduce(answer.merits, axis=1, keepdims=True)
    return np.where(answer.merits == best, answer.means, np.nan)


@compiled
def _search_each(
    search: uct.Search, batch: Integers, allowed: Integers, playouts: int, seeds: Integers,
    answer: Answer,
) -> None:  # fmt: skip
    nodes = search.nodes
    for i in range(len(batch)):
        uct.plant(search, batch[i, 0], batch[i, 1], seeds[i])
        nodes[uct.ROOT]["untried"] = allowed[i]
        uct.grow(search, playouts if allowed[i] else 0)
        child = nodes[uct.ROOT]["child"]
        while child != uct.NOBODY:
            square = engine.lowest(nodes[child]["other"] & ~batch[i, 0])
            answer.merits[i, square] = uct.merit(nodes, child)
            answer.means[i, square] = nodes[child]["mean"]
            child = nodes[child]["sibling"]

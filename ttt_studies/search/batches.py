"""Many positions at once, as `batch[position] = (own, other)`: making, moving and sharing out."""

from collections.abc import Callable

import numpy as np

from ttt_core.support.arrays import Flags, Floats
from ttt_core.support.compiled import compiled
from ttt_core.support.interrupts import reraising_ctrl_c
from ttt_core.support.parallel import in_parallel
from ttt_studies.search.engine import Integers, Rules, digest, normal_form

NODES_AT_ONCE = 200_000


def marks(batch: Integers) -> Integers:
    return np.bitwise_count((batch[:, 0] | batch[:, 1]).view(np.uint64)).astype(np.int64)


def is_empty(rules: Rules, batch: Integers) -> Flags:
    """[position, square]"""
    taken = batch[:, :1] | batch[:, 1:]
    return np.asarray(taken >> np.arange(rules.m * rules.n) & 1 == 0)


def is_lost(rules: Rules, batch: Integers) -> Flags:
    """Whether the last move completed a line."""
    return np.asarray((batch[:, 1:] & rules.lines == rules.lines).any(axis=1))


def is_over(rules: Rules, batch: Integers) -> Flags:
    return np.asarray(is_lost(rules, batch) | (batch[:, 0] | batch[:, 1] == rules.full))


def play(batch: Integers, squares: Integers) -> Integers:
    return np.column_stack([batch[:, 1], batch[:, 0] | 1 << squares])


def pick(allowed: Flags, rng: np.random.Generator) -> Integers:
    """One of the flagged squares in each row, at random."""
    return np.asarray((allowed * (1 + rng.random(allowed.shape))).argmax(axis=1), np.int64)


def random_positions(rules: Rules, plies: Integers, rng: np.random.Generator) -> Integers:
    """Where random games stand after these numbers of moves. A game that ends sooner is redone."""
    batch = np.zeros((len(plies), 2), np.int64)
    while (short := np.flatnonzero(marks(batch) < plies)).size:
        moved = play(batch[short], pick(is_empty(rules, batch[short]), rng))
        batch[short] = np.where(is_over(rules, moved)[:, None], 0, moved)
    return batch


def class_numbers(rules: Rules, batch: Integers, seed: int) -> Floats:
    """A random number from 0 to 1 for each position, which all of its images share."""
    numbers = np.empty(len(batch))
    _class_numbers(rules, batch, seed, numbers)
    return numbers


def in_pieces(work: Callable[[slice], None], rows: int, nodes_each: float) -> None:
    """Share rows out among the cores, in pieces of some hundredths of a second."""
    step = max(1, int(NODES_AT_ONCE / nodes_each))
    pieces = [slice(start, start + step) for start in range(0, rows, step)]
    if len(pieces) > 1:
        in_parallel(work, pieces, "pieces", "sharedmem")
    else:  # starting threads would take longer
        with reraising_ctrl_c():
            work(slice(None))


@compiled
def _class_numbers(rules: Rules, batch: Integers, seed: int, numbers: Floats) -> None:
    for i in range(len(batch)):
        own, other, _ = normal_form(rules, batch[i, 0], batch[i, 1])
        numbers[i] = digest(own, other, seed) / 2.0**64

"""The split for people: one move, from workers that are processes or machines."""

import warnings
from collections.abc import Sequence

import numpy as np

from ttt_core.game.board import Board
from ttt_core.support.parallel import in_parallel
from ttt_core.support.ranges import SEED
from ttt_core.support.rules import number, one_of, whole
from ttt_studies.search import splitting
from ttt_studies.search.position import Position, unpack_unfinished
from ttt_studies.search.splitting import Answer, Assignment

WORKERS, PLAYOUTS = whole(1, 64), whole(2, 2_000_000)  # a worker's tree then takes 112 MB


def split_move(
    position: Position | Board, *, workers: int = 8, playouts: int = 10_000, method: str = "split",
    groups: int = 1, seed: int = 0, timeout: float = 60,
) -> int:  # fmt: skip
    """A move from workers that each have time for this many playouts, the ordering included."""
    rules, own, other = unpack_unfinished(position)
    workers, timeout = (
        WORKERS.check("workers", workers),
        number(0.001, 10**6).check("timeout", timeout),
    )
    is_alone = False

    def run_all(tasks: Sequence[Assignment]) -> list[Answer]:
        nonlocal is_alone
        if not is_alone:
            try:
                return in_parallel(splitting.run, tasks, "searches", "processes", timeout)
            except Exception as error:  # each backend has its own; one of ours will come again
                is_alone = True
                warnings.warn(
                    f"A worker died or did not answer in {timeout:g} s ({type(error).__name__}), "
                    "so this process makes the move alone.",
                    stacklevel=1,
                )
        return in_parallel(splitting.run, tasks, "searches", "sharedmem")

    ratings = splitting.split_ratings(
        rules,
        np.array([[own, other]], np.int64),
        SEED.check("seed", seed),
        workers=workers,
        playouts=PLAYOUTS.check("playouts", playouts),
        method=one_of(*splitting.METHODS).check("method", method),
        groups=whole(1, workers).check("groups", groups),
        run_all=run_all,
    )
    return int(np.nanargmax(ratings[0]))

"""TDS for people: a search on simulated workers, or on real MPI ranks."""

import importlib.util
import json
import math
import os
import subprocess
import sys
import sysconfig
import tempfile
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from ttt_core.game.board import Board
from ttt_core.support.bars import progress_bar
from ttt_core.support.errors import InputError
from ttt_core.support.parallel import progress
from ttt_core.support.ranges import SEED
from ttt_core.support.rules import SWITCH, number, whole
from ttt_lab.processes import started
from ttt_studies.search.position import Position, unpack_unfinished
from ttt_studies.search.tds import holdings, simulator
from ttt_studies.search.tds.order import MOST_PLAYOUTS, Order, Outcome, outcome_of, tally

SECONDS, COST = number(1e-6, 86_400), number(0, 10)
MOST_JOBS = 50_000  # at up to 6 kB each
PIECE = 2**15  # steps between two chances for Ctrl-C
# MPICH's launcher for one machine. Its plain mpiexec listens on every address, whatever its flags.
HERE = "mpiexec.gforker"


class RankFailed(InputError):
    """The ranks could not start, or one of them died or fell silent."""


def simulated_uct(
    position: Position | Board, seconds: float, *, workers: int, playout: float = 1e-3,
    message: float = 3e-6, latency: float = 2e-6, jobs: int = 10, games: int = 1,
    depth_first: bool = True, seed: int = 0,
) -> Outcome:  # fmt: skip
    """What these workers would do in that time, if playouts and messages took so many seconds."""
    order = _order(position, seconds, workers, jobs, games, depth_first, seed)
    playout = number(1e-9, 10).check("playout", playout)
    if (most := order.workers * order.seconds / playout) > MOST_PLAYOUTS:
        raise InputError(
            f"That is time for {most:,.0f} playouts, and a simulation may have {MOST_PLAYOUTS:,}."
        )
    costs = (playout, COST.check("message", message), COST.check("latency", latency))
    worker = order.new_worker(0)
    cluster = simulator.new_cluster(order.new_jobs(), order.workers, order.seconds, *costs)
    steps, shown = min(math.ceil(PIECE / order.games), 16 * math.ceil(most)), 0
    with progress(100, "%") as advance:
        while not simulator.advance(cluster, worker := holdings.with_room(worker, steps), steps):
            done = int(100 * min(1, cluster.events[0]["time"] / order.seconds))
            advance(done - shown)
            shown = done
    return outcome_of(order, [tally(order, worker)], cluster.messages, float(cluster.free.max()))


def distributed_uct(
    position: Position | Board, seconds: float, *, workers: int = 2, playout: float = 0,
    jobs: int = 10, games: int = 1, depth_first: bool = True, seed: int = 0,
    launcher: Sequence[str] | None = None, timeout: float = 120,
) -> Outcome:  # fmt: skip
    """The same search on MPI ranks, which `launcher` starts; by default, on this machine.

    A rank draws each playout out to `playout` seconds, as if it had a slower way to judge a leaf.
    """
    order = _order(position, seconds, workers, jobs, games, depth_first, seed)
    allowed = order.seconds + SECONDS.check("timeout", timeout)
    if not importlib.util.find_spec("mpi4py"):
        raise InputError(
            "Real ranks need the mpi extra: pip install mpi4py (and mpich, except on Windows)"
        )
    settings = dict(os.environ)
    if launcher is None:
        launcher = [str(Path(sysconfig.get_path("scripts"), HERE))]
        settings["UCX_TLS"] = "self,sm"
    if isinstance(launcher, str) or not launcher:
        raise InputError('launcher must be a list of words, such as ["mpiexec", "-f", "hosts"].')
    rank = [sys.executable, "-m", "mpi4py", "-m", "ttt_studies.search.tds.rank", json.dumps(order)]
    rank.append(str(COST.check("playout", playout)))
    output = _output([*launcher, "-n", str(order.workers), *rank], settings, allowed)
    lines = [line for line in output.splitlines() if line.startswith("OUTCOME ")]
    if not lines:  # not every launcher's exit code tells
        said = [line.strip("= ") for line in output.splitlines() if line.strip("= ")]
        raise RankFailed(
            "A rank died or could not start, and its part of the tree is lost. The launcher "
            "ended with:\n  " + "\n  ".join(said[-8:] or ["nothing"])
        )
    if len(lines) > 1:
        raise RankFailed("Each rank searched alone: the launcher's MPI does not fit mpi4py's.")
    found = json.loads(lines[0].removeprefix("OUTCOME "))
    return Outcome(**found | {"visits": tuple(found["visits"])})


def _order(
    position: Position | Board, seconds: float, workers: int, jobs: int, games: int,
    depth_first: bool, seed: int,
) -> Order:  # fmt: skip
    rules, own, other = unpack_unfinished(position)
    workers, jobs = whole(1, 10_000).check("workers", workers), whole(1, 1000).check("jobs", jobs)
    if workers * jobs > MOST_JOBS:
        raise InputError(
            f"All workers together may have {MOST_JOBS:,} jobs, not {workers * jobs:,}."
        )
    return Order(
        *rules[:3], own, other, SECONDS.check("seconds", seconds), workers, jobs,
        whole(1, 10**6).check("games", games), SWITCH.check("depth_first", depth_first),
        SEED.check("seed", seed),
    )  # fmt: skip


def _output(command: list[str], settings: dict[str, str], allowed: float) -> str:
    """What the ranks print. However this ends, none of them is left running."""
    streams = {"stdin": subprocess.DEVNULL, "stderr": subprocess.STDOUT}
    with tempfile.TemporaryFile("w+", encoding="utf-8", errors="replace") as log:
        start = time.monotonic()
        try:
            with (
                started(command, env=settings, stdout=log, **streams) as ranks,
                progress_bar("s") as bar,
            ):
                while ranks.poll() is None and time.monotonic() < start + allowed:
                    with suppress(subprocess.TimeoutExpired):
                        ranks.wait(1)
                    bar.update()
                if ranks.poll() is None:
                    raise RankFailed(f"A rank has not answered in {allowed:g} s; all are stopped.")
        except OSError as error:
            raise RankFailed(f"Can't start {command[0]}: {error.strerror}.") from None
        log.seek(0)
        return log.read()

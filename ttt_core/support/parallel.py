"""Long work: a progress bar, jobs on all cores, and an end soon after Ctrl-C."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from contextvars import ContextVar, copy_context
from dataclasses import dataclass
from typing import Literal, TypeVar

from joblib import Parallel, delayed
from joblib.parallel import get_active_backend
from tqdm import tqdm

from ttt_core.support.interrupts import heeding_ctrl_c, uninterrupted

Job = TypeVar("Job")
Result = TypeVar("Result")
Progress = Callable[[int], object]  # is told of each piece of work, and may raise to end it
Workers = Literal["threads", "processes", "sharedmem", "serial"]


@dataclass
class _Brake:
    """Stops the jobs that are under way after Ctrl-C or an error, which threads don't hear."""

    outer: "_Brake | None"  # that of the job which started these
    pulled: bool = False

    def check(self, _done: int) -> None:
        if self.pulled:
            raise InterruptedError
        if self.outer:
            self.outer.check(0)

    def run(self, work: Callable[[Job], Result], job: Job) -> Result:
        context = copy_context()
        context.run(_brake.set, self)
        return context.run(work, job)


_brake: ContextVar[_Brake] = ContextVar("brake")  # set within a job


@contextmanager
def progress(total: int, unit: str = "games") -> Iterator[Progress]:
    """It moves a bar. A job has no bar of its own, and is stopped here when the others are."""
    if brake := _brake.get(None):
        yield brake.check
        return
    bar = tqdm(total=total, unit=f" {unit}", unit_scale=total > 9999, delay=1, leave=False)
    with heeding_ctrl_c(), bar:
        yield bar.update


def in_parallel(
    work: Callable[[Job], Result], jobs: Sequence[Job], unit: str, workers: Workers = "threads"
) -> list[Result]:
    """The results, in order. `joblib.parallel_config` can limit the cores, or name a cluster.

    With "sharedmem", the jobs stay in this process whatever it names, and may write to its arrays.
    So they do with "serial", which is for jobs that each use all the cores.
    """
    kind = {"prefer": workers} if workers in ("threads", "processes") else {"require": "sharedmem"}
    cores = 1 if workers == "serial" else get_active_backend()[1] or -1
    brake, parallel = _Brake(_brake.get(None)), Parallel(cores, return_as="generator", **kind)
    try:
        # This call only starts the workers. After Ctrl-C, joblib ends them in silence.
        with uninterrupted() if workers == "processes" else nullcontext():
            coming = parallel(delayed(brake.run)(work, job) for job in jobs)
        with progress(len(jobs), unit) as advance:
            results = []
            for result in coming:
                results.append(result)
                advance(1)
        return results
    finally:
        brake.pulled = True

"""Jobs on all cores, with a progress bar, and an end soon after Ctrl-C."""

from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from typing import Literal, NoReturn, TypeVar

from joblib import Parallel, delayed
from joblib.parallel import get_active_backend
from tqdm import tqdm

from ttt_core.support.interrupts import uninterrupted

Job = TypeVar("Job")
Result = TypeVar("Result")
Progress = Callable[[int], object]  # is told of each piece of work, and may raise to end it


def in_parallel(
    work: Callable[[Job, Progress], Result],
    jobs: Sequence[Job],
    unit: str,
    workers: Literal["threads", "processes", "sharedmem"] = "threads",
) -> list[Result]:
    """The results, in order. `joblib.parallel_config` can limit the cores, or name a cluster.

    With "sharedmem", the jobs stay in this process whatever it names, and may write to its arrays.
    """
    brake, kind = _Brake(), {"require" if workers == "sharedmem" else "prefer": workers}
    parallel = Parallel(get_active_backend()[1] or -1, return_as="generator", **kind)
    try:
        # This call only starts the workers. After Ctrl-C, joblib ends them in silence.
        with uninterrupted() if workers == "processes" else nullcontext():
            results = parallel(delayed(work)(job, brake.check) for job in jobs)
        return list(tqdm(results, total=len(jobs), unit=f" {unit}", delay=0.5, leave=False))
    finally:
        brake.pulled = True


@dataclass
class _Brake:
    """Stops the jobs that are under way after Ctrl-C or an error, which threads don't hear."""

    pulled: bool = False

    def check(self, _done: int) -> None:
        if self.pulled:
            raise InterruptedError


def progress_bar(total: int, unit: str = "games") -> "tqdm[NoReturn]":
    return tqdm(total=total, unit=f" {unit}", unit_scale=True, delay=1, leave=False)

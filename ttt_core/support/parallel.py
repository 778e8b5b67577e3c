"""Running jobs on all cores, with a progress bar, and cancelling them after Ctrl-C."""

import io
import operator
import os
import pickle
import signal
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from contextvars import ContextVar, copy_context
from dataclasses import dataclass
from functools import cache, partial
from types import FunctionType
from typing import Any, Literal, TypeVar

import cloudpickle
from joblib import Parallel, delayed
from joblib.externals.loky import get_reusable_executor
from joblib.parallel import BACKENDS, get_active_backend

from ttt_core.support.bars import progress_bar
from ttt_core.support.interrupts import on_ctrl_c, reraising_ctrl_c
from ttt_core.support.project import LIBRARIES
from ttt_core.support.workers import start_worker

Job = TypeVar("Job")
Result = TypeVar("Result")
Progress = Callable[[int], object]  # call it with the work done; it raises if that is cancelled
Workers = Literal["threads", "processes", "fresh", "sharedmem", "serial"]


@dataclass
class _CancelToken:
    """Stops running jobs after Ctrl-C or an error. Only the main thread would notice those."""

    outer: "_CancelToken | None"  # the token of the job that started these jobs
    cancelled: bool = False

    def check(self, _done: int) -> None:
        if self.cancelled:
            raise InterruptedError
        if self.outer:
            self.outer.check(0)

    def run(self, work: Callable[[Job], Result], job: Job) -> Result:
        context = copy_context()
        context.run(_current_token.set, self)
        return context.run(work, job)


_current_token: ContextVar[_CancelToken] = ContextVar("token")  # set within a job


@contextmanager
def progress(total: int, unit: str = "games") -> Iterator[Progress]:
    """Yield a function for a long loop to call as it advances.

    In the main program it draws a bar. In a parallel job it raises after Ctrl-C.
    """
    if token := _current_token.get(None):
        yield token.check
        return
    with reraising_ctrl_c(), progress_bar(unit, total) as bar:
        yield bar.update


def in_parallel(
    work: Callable[[Job], Result],
    jobs: Sequence[Job],
    unit: str,
    workers: Workers = "threads",
    timeout: float | None = None,  # seconds to wait for each result
) -> list[Result]:
    """Call `work` on each job, and return the results in order.

    `joblib.parallel_config` can limit the cores, or name a cluster. Otherwise `workers` decides:

    - "threads" suit compiled code, which releases the GIL, and "processes" suit other code.
    - "fresh" starts new processes for a user's code, as old ones may hold an outdated version.
      Jobs that can't be pickled run in this process.
    - "sharedmem" always uses threads, so the jobs may write to this process's arrays.
    - "serial" runs one job at a time in this process, for jobs that each use all the cores.
    """
    if workers == "fresh":
        return _in_fresh_processes(work, jobs, unit)
    kind = {"prefer": workers} if workers in ("threads", "processes") else {"require": "sharedmem"}
    cores = 1 if workers == "serial" else get_active_backend()[1] or -1
    backend = get_active_backend(**kind)[0]
    is_local = isinstance(backend, BACKENDS["loky"])
    if timeout and backend.effective_n_jobs(cores) == 1 and is_local:
        timeout = None  # the jobs run here, with no worker to wait for
    start = {"initializer": start_worker, "initargs": (os.getpid(),)} if is_local else {}
    parallel = Parallel(cores, return_as="generator", timeout=timeout, **kind, **start)
    token = _CancelToken(_current_token.get(None))
    try:
        # Workers that start here ignore Ctrl-C, so joblib can end them without tracebacks.
        with on_ctrl_c(signal.SIG_IGN) if workers == "processes" else nullcontext():
            pending = parallel(delayed(token.run)(work, job) for job in jobs)
        with progress(len(jobs), unit) as advance:
            results = []
            for result in pending:
                results.append(result)
                advance(1)
        return results
    finally:
        token.cancelled = True


def _in_fresh_processes(
    work: Callable[[Job], Result], jobs: Sequence[Job], unit: str
) -> list[Result]:
    try:
        calls = [_PickledCall(work, job) for job in jobs]
    except (pickle.PicklingError, TypeError):  # such as a class that uses a lock or an open file
        return in_parallel(work, jobs, unit, "serial")
    get_reusable_executor(reuse=True).shutdown()
    return in_parallel(operator.call, calls, unit, "processes")


class _PickledCall:
    """A call that is pickled with all the user's code that it needs, including cached functions."""

    def __init__(self, work: Callable[[Job], Result], job: Job) -> None:
        self._call: Callable[[], Any] = partial(work, job)
        _Pickler(packed := io.BytesIO()).dump(self._call)
        self._packed = packed.getvalue()

    def __call__(self) -> Any:
        return self._call()

    def __reduce__(self) -> tuple[Any, ...]:
        return partial, (_unpack_and_call, self._packed)  # only the worker unpickles the call


def _unpack_and_call(packed: bytes) -> Any:
    return pickle.loads(packed)()


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    def reducer_override(self, obj: Any) -> Any:
        if isinstance(obj, type(cache(len))) and _is_user_module(obj.__module__):
            return cache, (obj.__wrapped__,)
        if not isinstance(obj, type | FunctionType) or not _is_user_module(obj.__module__):
            return super().reducer_override(obj)
        if module := sys.modules.get(obj.__module__):  # the worker may not have its file
            cloudpickle.register_pickle_by_value(module)
        try:
            return super().reducer_override(obj)
        finally:
            if module:
                cloudpickle.unregister_pickle_by_value(module)


def _is_user_module(module: str) -> bool:
    file = getattr(sys.modules.get(module), "__file__", None)
    if module == "__main__":
        return True
    return bool(file and not file.startswith(LIBRARIES) and not module.startswith("ttt_"))

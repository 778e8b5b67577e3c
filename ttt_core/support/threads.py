"""Settings of the whole process, which runs in several threads may need at the same time."""

import io
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, redirect_stdout
from typing import Any

from threadpoolctl import threadpool_limits


class _Shared:
    """The first thread to need a context enters it, and the last one to finish leaves it."""

    def __init__(self, make: Callable[[], AbstractContextManager[Any]]) -> None:
        self._make, self._lock, self._entered = make, threading.Lock(), ExitStack()
        self._users = 0

    @contextmanager
    def __call__(self) -> Iterator[None]:
        with self._lock:
            if self._users == 0:
                self._entered.enter_context(self._make())
            self._users += 1
        try:
            yield
        finally:
            with self._lock:
                self._users -= 1
                if self._users == 0:
                    self._entered.close()


class _Nowhere(io.StringIO):
    def write(self, text: str) -> int:
        return len(text)


# The rounding of a matrix product depends on how its work is divided among threads.
one_blas_thread = _Shared(lambda: threadpool_limits(1, "blas"))
# A forgotten print in a class that we call for every move would flood a terminal or a report.
silently = _Shared(lambda: redirect_stdout(_Nowhere()))

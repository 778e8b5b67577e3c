"""Within a kernel of the build: making huge outputs arrive quickly and whole.

Nobody watches such a kernel, so what it prints can wait for the next flush. The kernel flushes
before any other kind of output.
"""

import os
import sys
import threading
from typing import Any

import zmq

MOST_WAITING = 10_000  # calls of `write`, each of which would take the kernel 10 µs
LONGEST_MESSAGE = 1_000_000  # characters; a message is copied several times on its way


class _Batches:
    def __init__(self, stream: Any) -> None:
        self._stream, self._write, self._flush = stream, stream.write, stream.flush
        self._waiting, self._lock, self._is_forked = list[str](), threading.RLock(), False
        self.take_over()
        if hasattr(os, "register_at_fork"):
            os.register_at_fork(before=self.pass_on, after_in_child=self._stand_aside)

    def take_over(self) -> None:
        self._stream.write, self._stream.flush = self.write, self.flush

    def write(self, text: str) -> Any:
        if self._is_forked or not isinstance(text, str):
            return self._write(text)
        self._waiting.append(text)
        if len(self._waiting) >= MOST_WAITING or len(text) > LONGEST_MESSAGE:
            self.pass_on()
        return len(text)

    def flush(self) -> None:
        # At shutdown, that thread of the kernel's can wait for seconds on a sender that has ended.
        if threading.current_thread().name != "Control":
            self.pass_on()
            self._flush()

    def pass_on(self) -> None:
        if self._is_forked:
            return
        with self._lock:
            taken = self._waiting[:]
            del self._waiting[: len(taken)]  # another thread may have added more
            text = "".join(taken)
            for start in range(0, len(text), LONGEST_MESSAGE):
                if start:
                    self._flush()
                self._write(text[start : start + LONGEST_MESSAGE])

    def _stand_aside(self) -> None:
        """A worker process may be ended without a flush."""
        self._is_forked = True


def send_in_batches(shell: Any) -> None:
    for batches in map(_Batches, (sys.stdout, sys.stderr)):
        shell.events.register("pre_execute", batches.take_over)  # from IPython's slow history
        shell.events.register("post_execute", batches.flush)  # a cell may have replaced sys.stdout
    # By default, messages are dropped without a word while a thousand others wait.
    sender = shell.kernel.iopub_thread
    sender.schedule(lambda: sender.socket.setsockopt(zmq.SNDHWM, 0))

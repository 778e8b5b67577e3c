"""Delaying Ctrl-C for a moment, and making sure that it is not lost."""

import _thread
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any


@contextmanager
def on_ctrl_c(handler: Any) -> Iterator[None]:
    """Use this signal handler within the block.

    A process that is started under SIG_IGN ignores Ctrl-C for good, except on Windows.
    """
    if not is_main_thread():
        yield
        return
    previous = signal.signal(signal.SIGINT, handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, previous)


@contextmanager
def uninterrupted() -> Iterator[None]:
    """Delay Ctrl-C until the block has ended, however often it is pressed."""
    presses = []
    try:
        with on_ctrl_c(lambda *press: presses.append(press)):
            yield
    finally:
        if presses:
            signal.raise_signal(signal.SIGINT)


@contextmanager
def reraising_ctrl_c() -> Iterator[None]:
    """While Numba compiles, Ctrl-C can land in a callback from C, where Python drops it.

    The work would then go on, or fail obscurely. Here it is raised again.
    """
    if not is_main_thread():
        yield
        return
    previous, timers = sys.unraisablehook, list[threading.Timer]()

    def raise_again(dropped: "sys.UnraisableHookArgs") -> None:
        if dropped.exc_type is not KeyboardInterrupt:
            previous(dropped)
            return
        timers.append(threading.Timer(0.05, _thread.interrupt_main))
        timers[-1].start()

    sys.unraisablehook = raise_again
    try:
        yield
    finally:
        sys.unraisablehook = previous
        for timer in timers:
            timer.cancel()
        if timers:
            raise KeyboardInterrupt


def is_main_thread() -> bool:
    """Only the main thread receives Ctrl-C."""
    return threading.current_thread() is threading.main_thread()

"""Ctrl-C: holding it off for a moment, and making sure that it is heard."""

import _thread
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any


@contextmanager
def on_ctrl_c(handler: Any) -> Iterator[None]:
    """With SIG_IGN, a process that is started meanwhile ignores it for good, except on Windows."""
    if not _is_main_thread():
        yield
        return
    previous = signal.signal(signal.SIGINT, handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, previous)


@contextmanager
def uninterrupted() -> Iterator[None]:
    """Put Ctrl-C off for a moment, however often it is pressed."""
    presses = []
    try:
        with on_ctrl_c(lambda *press: presses.append(press)):
            yield
    finally:
        if presses:
            signal.raise_signal(signal.SIGINT)


@contextmanager
def finishing_first() -> Iterator[None]:
    """Put Ctrl-C off until this piece of work is whole. A second one acts at once."""
    usual = signal.default_int_handler
    if not _is_main_thread() or signal.getsignal(signal.SIGINT) is not usual:
        yield
        return
    signal.signal(signal.SIGINT, lambda *_: signal.signal(signal.SIGINT, usual))
    try:
        yield
    finally:
        pressed = signal.signal(signal.SIGINT, usual) is usual
    if pressed:
        raise KeyboardInterrupt


@contextmanager
def heeding_ctrl_c() -> Iterator[None]:
    """While Numba compiles, Ctrl-C can land in a callback from C, where Python drops it.

    The work would then go on, or fail obscurely. Here it is raised again.
    """
    if not _is_main_thread():
        yield
        return
    previous, repeats = sys.unraisablehook, list[threading.Timer]()

    def notice(dropped: "sys.UnraisableHookArgs") -> None:
        if dropped.exc_type is not KeyboardInterrupt:
            previous(dropped)
            return
        repeats.append(threading.Timer(0.05, _thread.interrupt_main))
        repeats[-1].start()

    sys.unraisablehook = notice
    try:
        yield
    finally:
        sys.unraisablehook = previous
        for timer in repeats:
            timer.cancel()
        if repeats:
            raise KeyboardInterrupt


def _is_main_thread() -> bool:
    """Only that one ever receives Ctrl-C."""
    return threading.current_thread() is threading.main_thread()

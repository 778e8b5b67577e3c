"""Letting a long piece of work finish after the first Ctrl-C."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager

from ttt_core.support.interrupts import is_main_thread


@contextmanager
def finishing_first() -> Iterator[None]:
    """Put Ctrl-C off until this piece of work is whole. A second one acts at once."""
    usual = signal.default_int_handler
    if not is_main_thread() or signal.getsignal(signal.SIGINT) is not usual:
        yield
        return
    signal.signal(signal.SIGINT, lambda *_: signal.signal(signal.SIGINT, usual))
    try:
        yield
    finally:
        pressed = signal.signal(signal.SIGINT, usual) is usual
    if pressed:
        raise KeyboardInterrupt

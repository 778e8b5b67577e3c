"""Setting up our own processes: the command, the kernels of a build, and workers."""

import atexit
import gc
import os
import signal
import sys
import threading
from contextlib import suppress

from ttt_core.support.user_source import USERS_MODULE


def collect_garbage_less_often() -> None:
    """Each full pass of the collector scans every object of Numba and Matplotlib."""
    gc.set_threshold(100_000)


def freeze_memory() -> None:
    """Never scan what there is now for garbage. Call this while it is mostly libraries."""
    gc.freeze()
    end_quickly()


def end_quickly() -> None:
    """Skip Python's last search for garbage, which takes some tenths of a second.

    That search also closes files that are left open, so it stays if a file of the user's has run.
    """
    atexit.register(lambda: gc.unfreeze() if USERS_MODULE in sys.modules else gc.freeze())


def start_worker(parent: int) -> None:
    """Ignore Ctrl-C, which the parent process handles. Exit when the parent ends or is killed."""
    import psutil  # not at the top: `make clean` runs with nothing installed

    def exit_with_parent() -> None:
        with suppress(psutil.NoSuchProcess):
            psutil.Process(parent).wait()
        os._exit(1)

    collect_garbage_less_often()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=exit_with_parent, daemon=True).start()

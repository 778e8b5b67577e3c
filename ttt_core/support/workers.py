"""Setting up a worker process."""

import gc
import os
import signal
import threading
from contextlib import suppress


def collect_garbage_less_often() -> None:
    """Each full pass of the collector scans every object of Numba and Matplotlib."""
    gc.set_threshold(100_000)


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

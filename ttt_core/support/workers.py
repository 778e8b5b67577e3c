"""How a process of our own starts."""

import gc
import os
import signal
import threading
from contextlib import suppress


def collect_seldom() -> None:
    """Or Python keeps scanning all of Numba and Matplotlib for garbage."""
    gc.set_threshold(100_000)


def serve(owner: int) -> None:
    """Leave Ctrl-C to the process that gives the jobs, and end with it, even if it is killed."""
    import psutil  # not at the top: `make clean` runs with nothing installed

    def follow() -> None:
        with suppress(psutil.NoSuchProcess):
            psutil.Process(owner).wait()
        os._exit(1)

    collect_seldom()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=follow, daemon=True).start()

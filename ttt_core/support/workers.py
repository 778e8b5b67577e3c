"""How a worker process starts."""

import os
import signal
import threading
from contextlib import suppress

import psutil


def serve(owner: int) -> None:
    """Leave Ctrl-C to the process that gives the jobs, and end with it, even if it is killed."""

    def follow() -> None:
        with suppress(psutil.NoSuchProcess):
            psutil.Process(owner).wait()
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=follow, daemon=True).start()

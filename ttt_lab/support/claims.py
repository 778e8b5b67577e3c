"""How the kernels of one build take turns at a piece of work. Outside a build, nobody waits.

A claim only saves time, so the work goes ahead without one that can't be had.
"""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from filelock import FileLock

FOLDER_VARIABLE = "TTT_CLAIMS"  # by which the build tells its kernels where they keep their locks
CORES = "cores"  # the claim of work that keeps all the cores busy
MOST_CLAIMS = 32  # at once, since each holds a file open
LONGEST_WAIT = 300  # seconds


@contextmanager
def claimed(*names: str | None) -> Iterator[None]:
    """Wait until no other kernel holds any of these names, and hold them within the block."""
    folder = os.environ.get(FOLDER_VARIABLE)
    in_order = sorted(set(filter(None, names)))  # or two kernels could wait for each other
    with ExitStack() as locks:
        if folder:
            with suppress(OSError, NotImplementedError):  # a timeout, or a disk without locks
                for name in in_order[:MOST_CLAIMS]:
                    locks.enter_context(FileLock(Path(folder, name), LONGEST_WAIT))
        yield

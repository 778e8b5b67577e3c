"""The build loads this module into each kernel, as an extension of IPython."""

from contextlib import suppress
from typing import Any

import psutil

from ttt_core.support.workers import collect_garbage_less_often
from ttt_lab.report import output_limits


def load_ipython_extension(shell: Any) -> None:
    collect_garbage_less_often()
    output_limits.send_in_batches(shell)
    _wait_for_fewer_children(shell.kernel)


def _wait_for_fewer_children(kernel: Any) -> None:
    """A kernel stops its child processes, and waits until they are gone. Some go only after it.

    So it would be killed in the end, and lose what it had written to files that are still open.
    """
    children = kernel._process_children
    kernel._process_children = lambda: list(filter(_can_end_before_the_kernel, children()))


def _can_end_before_the_kernel(child: psutil.Process) -> bool:
    """Not joblib's trackers of shared memory, nor a process that has ended and is still listed."""
    with suppress(psutil.Error):
        is_tracker = any("resource_tracker" in word for word in child.cmdline())
        return not is_tracker and child.status() != psutil.STATUS_ZOMBIE
    return False

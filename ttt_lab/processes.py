"""Processes that must not outlive our interest in them, nor us. This is no sandbox.

Such a process can't be trusted to notice: it may be in a long C call, or have workers of its own.
"""

import ctypes
import os
import signal
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from subprocess import DEVNULL, PIPE
from typing import Any

APART: dict[str, Any]  # Popen's options for a process that is to be `tethered`

if sys.platform == "win32":
    APART = {"creationflags": 0x4}  # suspended, so that it starts no other before it is in the job

    @contextmanager
    def tethered(pid: int) -> Iterator[None]:
        """Windows kills a job's processes when its last handle closes, as it does if we die."""
        system = ctypes.windll.kernel32
        limits = (ctypes.c_uint32 * 36)()  # a JOBOBJECT_EXTENDED_LIMIT_INFORMATION
        limits[4] = 0x2000  # its flags: kill on close
        job, process = system.CreateJobObjectW(None, None), system.OpenProcess(0x1FFFFF, False, pid)
        try:
            system.SetInformationJobObject(job, 9, limits, ctypes.sizeof(limits))
            system.AssignProcessToJobObject(job, process)
            ctypes.windll.ntdll.NtResumeProcess(process)
            yield
        finally:
            system.CloseHandle(process)
            system.CloseHandle(job)

else:
    APART = {"start_new_session": True}
    # Its input ends when we die. The second lets joblib's tracker free the workers' shared memory.
    GUARD = 'read line; kill -s TERM -- "-$0" && sleep 1 && kill -s KILL -- "-$0"'

    @contextmanager
    def tethered(pid: int) -> Iterator[None]:
        """Kill the process's group on the way out. If we are killed first, a guard does it."""
        words = ["/bin/sh", "-c", GUARD, str(pid)]
        with subprocess.Popen(words, stdin=PIPE, stdout=DEVNULL, stderr=DEVNULL, **APART) as guard:
            try:
                yield
            finally:
                with suppress(OSError):
                    os.killpg(pid, signal.SIGKILL)
                guard.kill()


@contextmanager
def started(command: str | Sequence[str], **options: Any) -> Iterator["subprocess.Popen[bytes]"]:
    """On the way out, it is killed with all that it has started."""
    process = subprocess.Popen(command, **APART, **options)
    try:
        with tethered(process.pid):
            yield process
    finally:
        process.kill()
        process.wait()

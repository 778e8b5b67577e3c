"""However a build or a script ends, nothing that it has started goes on."""

import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

WORKERS = """
import joblib, os, pathlib
from ttt_core.support.parallel import in_parallel

def work(job):
    pathlib.Path(f"worker-{os.getpid()}").touch()
    while True: pass

def train():
    with joblib.parallel_config(n_jobs=2):
        in_parallel(work, [1, 2], "job", "processes")
"""
# Workers that know nothing of us, beside a C call that holds the GIL and heeds no signal.
STUBBORN = """
import pathlib, signal, subprocess, sys, time
for name in ("SIGHUP", "SIGTERM"):
    signal.signal(getattr(signal, name, signal.SIGTERM), lambda *_: None)
subprocess.Popen([sys.executable, "-c", "import time; time.sleep(600)"])
pathlib.Path("started").touch()
sum(range(10**13))
"""
on_posix = pytest.mark.skipif(sys.platform == "win32", reason="Windows can't send it")


def stop(arguments, is_ready, how):
    """What the program said, after all that it started have ended."""
    program = subprocess.Popen([sys.executable, *arguments], stderr=subprocess.PIPE, text=True)
    while not is_ready():
        assert program.poll() is None, program.stderr.read()
        time.sleep(0.05)
    family = psutil.Process(program.pid).children(recursive=True)
    try:
        assert len(family) >= 2
        program.kill() if how == "kill" else program.send_signal(getattr(signal, how))
        program.wait(60)
        assert_all_end(family)
        return program.communicate()[1]
    finally:
        for each in family:
            with suppress(psutil.NoSuchProcess):
                each.kill()


def assert_all_end(processes):
    deadline = time.monotonic() + 60
    for each in processes:
        with suppress(psutil.NoSuchProcess):
            while each.is_running() and each.status() != psutil.STATUS_ZOMBIE:
                assert time.monotonic() < deadline, each.cmdline()
                time.sleep(0.05)


@pytest.mark.parametrize(
    "how", ["kill", *(pytest.param(name, marks=on_posix) for name in ("SIGHUP", "SIGINT"))]
)
def test_a_stopped_build_leaves_no_process_and_no_half_report(author, how):
    author.write("01_a", "1", STUBBORN)
    said = stop(["-m", "ttt_core", "report"], Path("notebooks/started").exists, how)
    assert not Path("report").exists()
    if how == "SIGINT":
        assert said.strip() == (
            "Stopped. It was running 01_a.ipynb, cell 2. Earlier results are as they were."
        )


def test_a_killed_script_leaves_no_worker(project):
    stop(["-c", f"{WORKERS}\ntrain()"], lambda: len(list(project.glob("worker-*"))) == 2, "kill")


def test_a_kernel_that_dies_leaves_no_worker(author):
    start = "child = subprocess.Popen([sys.executable, '-c', 'import time; time.sleep(600)'])"
    die = "pathlib.Path('child').write_text(str(child.pid)); os._exit(1)"
    author.write("01_a", f"import os, pathlib, subprocess, sys\n{start}\n{die}")
    author.build(status=1)
    with suppress(psutil.NoSuchProcess):
        assert_all_end([psutil.Process(int(Path("notebooks/child").read_text()))])

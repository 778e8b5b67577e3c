"""Time and memory of a build, from the project's folder: `python benchmarks/build.py [STUDY ...]`.

With no argument that is `ttt report`. Each notebook of `notebooks/studies` that is named is built
alone, in a scratch folder.
"""

import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil


def measure(command: str, folder: str) -> str:
    start, peak = time.perf_counter(), 0
    arguments = [sys.executable, "-m", "ttt_core", command]
    build = psutil.Popen(arguments, cwd=folder, stdout=subprocess.DEVNULL)
    while build.poll() is None:
        with suppress(psutil.NoSuchProcess):  # a kernel has just finished
            everyone = [build, *build.children(recursive=True)]
            peak = max(peak, sum(process.memory_info().rss for process in everyone))
        time.sleep(0.2)
    if build.returncode:
        sys.exit("The build failed.")
    return f"{time.perf_counter() - start:.1f} s; {peak / 1e6:.0f} MB resident, kernels included"


def main(*studies: str) -> None:
    if not studies:
        print(measure("report", "."))
    for study in studies:
        with tempfile.TemporaryDirectory() as scratch:
            Path(scratch, "notebooks/studies").mkdir(parents=True)
            shutil.copy(study, Path(scratch, "notebooks/studies"))
            shutil.copy("settings.toml", scratch)
            print(f"{Path(study).name}: {measure('studies', scratch)}", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])

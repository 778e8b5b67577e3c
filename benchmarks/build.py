"""Time and memory of `ttt report`, from the project's folder: `python benchmarks/build.py`."""

import subprocess
import sys
import time
from contextlib import suppress

import psutil


def main() -> None:
    start, peak = time.perf_counter(), 0
    build = psutil.Popen([sys.executable, "-m", "ttt_core", "report"], stdout=subprocess.DEVNULL)
    while build.poll() is None:
        with suppress(psutil.NoSuchProcess):  # a kernel has just finished
            everyone = [build, *build.children(recursive=True)]
            peak = max(peak, sum(process.memory_info().rss for process in everyone))
        time.sleep(0.2)
    if build.returncode:
        sys.exit("The build failed.")
    print(f"{time.perf_counter() - start:.1f} s; {peak / 1e6:.0f} MB resident, kernels included")


if __name__ == "__main__":
    main()

"""Training speed on one core, as a ratio to the same loop run by the Python interpreter.

Run `python benchmarks/speed.py`. Only figures from one run can be compared.
"""

import os
import statistics
import subprocess
import sys
import time

import ttt_core as ttt


def seconds(settings: ttt.Settings, repeats: int) -> float:
    """The median time of a whole run, with its test games and exact grades, after a warm-up."""
    times = []
    for _ in range(repeats + 1):
        start = time.perf_counter()
        ttt.train(settings)
        times.append(time.perf_counter() - start)
    return statistics.median(times[1:])


def main() -> None:
    if os.getenv("NUMBA_DISABLE_JIT"):
        short = ttt.Settings(epochs=10)
        print(short.games / seconds(short, 3))
        return
    peer = os.environ | {"NUMBA_DISABLE_JIT": "1", "PYTHONWARNINGS": "ignore", "TQDM_DISABLE": "1"}
    interpreted = float(subprocess.check_output([sys.executable, __file__], env=peer))
    print(f"{'interpreted':<12}{interpreted:>12,.0f} games/s")
    presets = {name: ttt.Settings.preset(name) for name in ("textbook", "optimal")}
    for name, settings in {"default": ttt.Settings(), **presets}.items():
        took = seconds(settings, 15)
        rate = settings.games / took
        print(f"{name:<12}{rate:>12,.0f} games/s {rate / interpreted:>6,.0f}x {took:>7.3f} s a run")


if __name__ == "__main__":
    main()

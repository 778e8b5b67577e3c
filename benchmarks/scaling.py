"""Start-up, two cores against one, and ten times the work. Run by `make bench`."""

import shutil
import subprocess
import sys
import tempfile
import tracemalloc
from collections.abc import Callable
from functools import partial
from pathlib import Path

import joblib
from timing import duration, in_turn, row, seconds

import ttt_core as ttt
from ttt_lab.play.log import HEADING, GameLog
from ttt_lab.play.records import PART_1, Record

FIRST_TRAIN = "import ttt_core; ttt_core.train()"


def python(*arguments: str, folder: str | None = None) -> float:
    command = [sys.executable, *arguments]
    return seconds(partial(subprocess.run, command, check=True, capture_output=True, cwd=folder))


def cold_start() -> float:
    """A copy of the package has no compiled code yet."""
    with tempfile.TemporaryDirectory() as folder:
        skip = shutil.ignore_patterns("__pycache__")
        shutil.copytree(Path(ttt.__file__).parent, Path(folder, "ttt_core"), ignore=skip)
        return python("-c", FIRST_TRAIN, folder=folder)


def start_up() -> None:
    row("Start-up", "time")
    for name, timer, repeats in (
        ("ttt --help", partial(python, "-m", "ttt_core", "--help"), 9),
        ("Import and first train, warm cache", partial(python, "-c", FIRST_TRAIN), 5),
        ("Import and first train, cold cache", cold_start, 1),
        ("One Q-network, on one core", partial(seconds, ttt.train_network), 3),
    ):
        row(name, duration(*in_turn(timer, repeats=repeats)))


def cores() -> None:
    def on(workers: int) -> float:
        rates = [0.1, 0.4, 0.7, 1.0]
        with joblib.parallel_config(n_jobs=workers):
            return seconds(lambda: ttt.sweep(ttt.Settings(), range(100), learning_rate=rates))

    one, two = in_turn(partial(on, 1), partial(on, 2), repeats=5)
    row("\nCores", " one", " two", " speed-up")
    row("A sweep of 4 rates x 100 seeds", duration(one), duration(two), f"{one / two:.2f}x")


def growth(folder: Path) -> None:
    def logged(games: int) -> Callable[[], object]:
        log, game = GameLog(folder / str(games)), (4, 0, 2, 6, 3, 5, 1, 7, 8)
        log.path.parent.mkdir(parents=True)
        rows = [f"{n + 1},,{PART_1},v1-0,X,X0 O3 X1 O4 X2,win,no\n" for n in range(games)]
        log.path.write_text(f"{HEADING}\n{''.join(rows)}", encoding="utf-8")
        rules = ttt.load_game()
        return lambda: (
            log.add(Record(rules, PART_1, "v1-0", "X", game)),
            log.save(),
            log.read(rules),
        )

    row("\nTen times the work", " time", " memory")
    for name, size, make in (
        ("epochs", 1_000, lambda n: partial(ttt.train, ttt.Settings(epochs=n))),
        ("seeds", 20, lambda n: partial(ttt.sweep, ttt.Settings(), range(n))),
        ("logged games, to add one and reread", 1_000, logged),
    ):
        works = make(size), make(10 * size)
        small, large = in_turn(*(partial(seconds, work) for work in works), repeats=5)
        less, more = map(peak_memory, works)
        row(f"{size:,} to {10 * size:,} {name}", f"{large / small:.1f}x", f"{more / less:.1f}x")


def peak_memory(work: Callable[[], object]) -> int:
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


if __name__ == "__main__":
    start_up()
    cores()
    with tempfile.TemporaryDirectory() as scratch:
        growth(Path(scratch))

"""Time and memory of a build, and where the time goes. Run it from the project's folder.

    python benchmarks/build.py                  the report: afresh, and after each kind of change
    python benchmarks/build.py --learner        the same, with learner.py as the agent
    python benchmarks/build.py --against DIR    fresh builds, in turn with another checkout's
    python benchmarks/build.py STUDY ...        each of these notebooks of the volume alone

All builds are of copies in a scratch folder.
"""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import nbformat
import psutil

from ttt_lab.report.starter import OWN_FILES, files_in

SAMPLER = Path(__file__).resolve().parent / "sampler"
CHANGES = {  # to settings.toml
    "a change to [network]": ("focus = 3", "focus = 2"),
    "a change to Part 2's rates": ("rates = [0.1,", "rates = [0.15,"),
}


class Cost(NamedTuple):
    seconds: float
    megabytes: float  # the most that all its processes had resident at once

    def __str__(self) -> str:
        return f"{self.seconds:.1f} s and {self.megabytes:.0f} MB"


def measure(folder: Path, *command: str, python: str = sys.executable, **variables: str) -> Cost:
    start, peak = time.perf_counter(), 0
    arguments, environment = [python, "-m", "ttt_core", *command], os.environ | variables
    build = psutil.Popen(arguments, cwd=folder, env=environment, stdout=subprocess.DEVNULL)
    while build.poll() is None:
        with suppress(psutil.NoSuchProcess):  # a kernel has just finished
            everyone = [build, *build.children(recursive=True)]
            peak = max(peak, sum(process.memory_info().rss for process in everyone))
        with suppress(psutil.TimeoutExpired):
            build.wait(0.2)
    if build.returncode:
        sys.exit("The build failed.")
    return Cost(time.perf_counter() - start, peak / 1e6)


def print_where_the_time_goes(folder: Path, *command: str) -> None:
    """From a build of its own, since the sampling slows it."""
    with tempfile.TemporaryDirectory() as samples:
        measure(folder, *command, PYTHONPATH=str(SAMPLER), TTT_SAMPLES=samples)
        spent = Counter[str]()
        for log in Path(samples).iterdir():
            for line in log.read_text().splitlines():
                spent.update(json.loads(line))
    print(f"It takes {spent.total():.1f} s of processor time, in all its processes:")
    for kind, seconds in spent.most_common():
        print(f"  {seconds:6.1f} s {seconds / spent.total():4.0%}  {kind}", flush=True)


def build_and_rebuild(project: Path) -> None:
    print(f"The first build: {measure(project, 'report')}", flush=True)
    print(f"Afresh: {measure(project, 'report', '--fresh')}", flush=True)
    print_where_the_time_goes(project, "report", "--fresh")
    for change, (old, new) in CHANGES.items():
        edit_settings(project, old, new)
        print(f"After {change}: {measure(project, 'report')}", flush=True)
    path = project / "notebooks" / "02_q_learning.ipynb"
    for change, cell in {
        "an edit to Markdown": nbformat.v4.new_markdown_cell("One more sentence."),
        "adding a code cell": nbformat.v4.new_code_cell("print(nb.part1().agent.size)"),
    }.items():
        notebook = nbformat.read(path, as_version=4)
        notebook.cells.append(cell)
        nbformat.write(notebook, path)
        print(f"After {change}: {measure(project, 'report')}", flush=True)


def race(ours: Path, theirs: Path, other: Path, repeats: int, compile_anew: bool) -> None:
    sides = [(Path.cwd(), ours, sys.executable), (other, theirs, str(other / ".venv/bin/python"))]
    ratios = []
    for _ in range(repeats):
        costs = []
        for checkout, project, python in sides:
            if compile_anew:
                for compiled in list(checkout.glob("ttt_*/**/__pycache__/numba-*")):
                    shutil.rmtree(compiled)
            costs.append(measure(project, "report", "--fresh", python=python))
        ratios.append(costs[0].seconds / costs[1].seconds)
        print(f"Ours: {costs[0]}. Theirs: {costs[1]}. Ratio: {ratios[-1]:.2f}", flush=True)
    print(f"Median ratio: {statistics.median(ratios):.2f}")


def copy_project(checkout: Path, copy: Path, with_learner: bool) -> Path:
    for name, path in files_in(checkout, *OWN_FILES).items():
        (copy / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(path, copy / name)
    if with_learner:
        edit_settings(copy, '# learner = "learner.py', 'learner = "learner.py')
    return copy


def edit_settings(project: Path, old: str, new: str) -> None:
    path = project / "settings.toml"
    if old not in (text := path.read_text(encoding="utf-8")):
        sys.exit(f"This needs the shipped settings.toml, which has {old}")
    path.write_text(text.replace(old, new), encoding="utf-8")


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("studies", nargs="*")
    parser.add_argument("--learner", action="store_true", help="make learner.py the agent")
    parser.add_argument("--against", type=Path, help="another checkout, with its own .venv")
    parser.add_argument("--repeats", type=int, default=3, help="of each side, with --against")
    parser.add_argument("--first", action="store_true", help="with --against, compile anew")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        ours = copy_project(Path.cwd(), Path(scratch, "ours"), options.learner)
        if options.against:
            other = options.against.resolve()
            theirs = copy_project(other, Path(scratch, "theirs"), options.learner)
            race(ours, theirs, other, options.repeats, options.first)
        elif not options.studies:
            build_and_rebuild(ours)
        for study in options.studies:
            print(f"{study}: {measure(ours, 'studies', Path(study).name)}", flush=True)
            print_where_the_time_goes(ours, "studies", "--fresh", Path(study).name)


if __name__ == "__main__":
    main()

"""Grading a class of 300 hand-ins in one zip, beside merely unpacking it with Python's zipfile.

Run `make handin` first. Each student gets that hand-in, with an agent from a seed of their own.
"""

import io
import shutil
import subprocess
import sys
import tempfile
import time
import zipfile
from collections import Counter
from pathlib import Path

import pandas as pd
import psutil

import ttt_core as ttt

STUDENTS = 300
HANDIN = Path(__file__).parents[1] / "report" / "handin.zip"
RUBRIC = Path(__file__).parents[1] / "exercise" / "rubric.toml"
UNPACK = """
import io, sys, zipfile
with zipfile.ZipFile(sys.argv[1]) as outer:
    for name in outer.namelist():
        with zipfile.ZipFile(io.BytesIO(outer.read(name))) as inner:
            inner.testzip()
"""


def write_class(path: Path, handin: Path) -> None:
    with zipfile.ZipFile(handin) as model, zipfile.ZipFile(shared := io.BytesIO(), "w") as rest:
        for member in (x for x in model.infolist() if x.filename != "handin/agent.npz"):
            rest.writestr(member, model.read(member))
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as course:
        for seed in range(STUDENTS):
            ttt.train(ttt.Settings(seed=50_000 + seed)).agent.save(agent := path.with_name("a.npz"))
            with zipfile.ZipFile(packed := io.BytesIO(shared.getvalue()), "a") as own:
                own.write(agent, "handin/agent.npz")
            name = "".join(chr(ord("a") + int(digit)) for digit in f"{seed:03}")
            course.writestr(f"{name}_{1000 + seed}_{5000 + seed}_handin.zip", packed.getvalue())


def measured(*arguments: object) -> tuple[float, float, float]:
    """Seconds on the clock and of processor time, and the most megabytes in memory."""
    start, busy, peak = time.perf_counter(), 0.0, 0
    process = psutil.Popen([sys.executable, *map(str, arguments)], stdout=subprocess.DEVNULL)
    while process.poll() is None:
        peak, busy = max(peak, process.memory_info().rss), sum(process.cpu_times()[:2])
        time.sleep(0.05)
    if process.returncode:
        sys.exit(f"{arguments} failed.")
    return time.perf_counter() - start, busy, peak / 1e6


def write_export(path: Path) -> None:
    """The class as Canvas's gradebook has it."""
    rows = (f"Student {seed},{1000 + seed},A," for seed in range(STUDENTS))
    path.write_text("\n".join(["Student,ID,Section,Homework (1)", *rows]), encoding="utf-8")


def main() -> None:
    handin = Path(sys.argv[1]) if sys.argv[1:] else HANDIN
    if not handin.exists():
        sys.exit(f"There is no {handin}. Run `make handin`, or name a hand-in.")
    with tempfile.TemporaryDirectory() as scratch:
        course, book, pages = (Path(scratch, name) for name in ("class.zip", "book.csv", "pages"))
        write_class(course, handin)
        write_export(export := Path(scratch, "export.csv"))
        peer, *_ = measured("-c", UNPACK, course)
        grade = ("-m", "ttt_core", "grade", "--csv", book, "--feedback", pages)
        seconds, busy, megabytes = measured(
            *grade, "--rubric", shutil.copy(RUBRIC, scratch), course
        )
        adding_up, *_ = measured(*grade, "--into", export)
        rows = pd.read_csv(book)
        print(f"{STUDENTS} hand-ins, {course.stat().st_size / 1e6:,.0f} MB")
    print(
        f"Grading, with rubric, gradebook and feedback: {seconds:.1f} s, {busy:.1f} s of processor "
        f"time, and {megabytes:.0f} MB"
    )
    print(f"Adding up the marks and filling in the site's file: {adding_up:.1f} s")
    print(f"Unpacking alone: {peer:.1f} s, so grading takes {seconds / peer:.1f} times as long")
    score, alike = Counter(rows.score.round(4)).most_common(1)[0]
    print(f"{rows.fingerprint.nunique()} fingerprints; {alike} of the agents score {score}")


if __name__ == "__main__":
    main()

"""The commands that grade agents and classes, and verify hand-ins."""

import argparse
import json
import math
import sys
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

from ttt_core.support.errors import InputError
from ttt_core.support.wording import count, listed

if TYPE_CHECKING:
    from ttt_lab.course.entries import Entry


def add_arguments(grading: argparse.ArgumentParser, verifying: argparse.ArgumentParser) -> None:
    grading.usage = (
        "%(prog)s [--json] [--csv FILE] [--feedback FOLDER] [--read CHOICE] [--together]\n"
        "         [--verify] [--deadline SECONDS] (FILE [FILE ...] | --program COMMAND)"
    )
    grading.set_defaults(usage_error=grading.error)
    add = grading.add_argument
    add(
        "files",
        nargs="*",
        metavar="FILE",
        help="an agent as CSV, JSON, a pickle or NumPy arrays; a hand-in; a folder or zip of those",
    )
    add("--json", action="store_true", help="print a list with an object per file")
    add("--csv", type=Path, metavar="FILE", help="write a gradebook")
    add("--feedback", type=Path, metavar="FOLDER", help="write a page for each student")
    add(
        "--read",
        action="append",
        default=[],
        metavar="CHOICE",
        help="settle what a file leaves open, as in me=2,from=1; NAME:me=2 is for one student",
    )
    add("--together", action="store_true", help="the two files are one agent's tables for X and O")
    add(
        "--program",
        action="append",
        default=[],
        metavar="COMMAND",
        help="run this, and grade its answers to boards on its standard input",
    )
    add("--verify", action="store_true", help="also run each hand-in's code, as `ttt verify` does")
    add(
        "--deadline",
        type=_seconds,
        metavar="SECONDS",
        help="for each of a program's answers (10), or for verifying a hand-in (600)",
    )
    add = verifying.add_argument
    add("files", nargs="+", metavar="HANDIN.zip", help="or a folder or zip of them")
    add("--whole", action="store_true", help="also rebuild the report, and compare its numbers")
    add("--deadline", type=_seconds, metavar="SECONDS", help="for each hand-in; 600 by default")


def grade(options: argparse.Namespace) -> int:
    """Grade anyone's agent exactly: one in full, or a whole class in a ranked table."""
    if not options.files and not options.program:
        options.usage_error("give a FILE, or --program COMMAND")
    from ttt_lab.course.entries import Wishes, in_order
    from ttt_lab.course.feedback import write_feedback
    from ttt_lab.course.gradebook import check_target, write_gradebook
    from ttt_lab.course.rounds import Round, students_among
    from ttt_lab.course.verify import WARNING

    wishes, entries = Wishes(options.read), list["Entry"]()
    work = Round(wishes, options.verify, options.deadline)
    if options.csv:
        check_target(options.csv)
    if options.verify:
        print(WARNING, file=sys.stderr)
    try:
        students = students_among(options.files)
        files = work.together(students) if options.together else work.students(students)
        for entry in chain(files, map(work.program, dict.fromkeys(options.program))):
            entries.append(entry)
    except KeyboardInterrupt:
        _show(in_order(entries), options.json)  # but replace no gradebook with part of one
        raise
    if wishes.unused:
        names = listed(sorted(wishes.unused))
        raise InputError(f"--read names {names}, but no table has that name.")
    if not (entries := in_order(entries)):
        raise InputError(f"There is nothing to grade in {listed(options.files)}.")
    passed_over = listed(sorted(work.passed_over))
    told = [f"Passed over, with no agent in them: {passed_over}."] * bool(passed_over)
    try:  # first, as a pager may close the output
        if options.csv:
            write_gradebook(options.csv, entries)
            told.append(f"Wrote {options.csv}, with {count(len(entries), 'row')}.")
        if options.feedback:
            pages = write_feedback(options.feedback, entries)
            told.append(f"Wrote {count(pages, 'page')} in {options.feedback}.")
    finally:
        _show(entries, options.json)
    for line in told:
        print(_printable(line), file=sys.stderr if options.json else sys.stdout)
    return int(any(x.error or (x.verdict and not x.verdict.ok) for x in entries))


def verify(options: argparse.Namespace) -> int:
    """Retrain a hand-in and compare. This runs the student's code, with no sandbox."""
    from ttt_lab.course import verify as checks
    from ttt_lab.course.handins import HandIn
    from ttt_lab.course.rounds import students_among
    from ttt_lab.course.submissions import contents
    from ttt_lab.course.trees import Budget
    from ttt_lab.grading.text import wrapped

    print(checks.WARNING, flush=True)
    results = []
    for student in students_among(options.files):
        found = list(contents(student, Budget()))
        handins = [each for each in found if isinstance(each, HandIn)]
        errors = [student.error, *(getattr(each, "error", "") for each in found)]
        if not handins and (student.is_certain or any(errors)):
            why = " ".join(filter(None, errors)) or "It is no hand-in, such as `ttt handin` writes."
            print(_printable(f"Error: {student.path} is not verified. {why}"), file=sys.stderr)
            results.append(False)
        for handin in handins:
            print(f"\n{_printable(handin.path)}: retraining in a temporary folder", flush=True)
            verdict = checks.verify(handin, options.deadline or checks.DEADLINE, options.whole)
            for holds, text in verdict.lines:
                sign = {True: "ok  ", False: "FAIL", None: "note"}[holds]
                print(wrapped(f"  {sign}  {text}", " " * 8))
            print(verdict.summary)
            results.append(verdict.ok)
    if not results:
        raise InputError(f"There is no hand-in in {listed(options.files)}.")
    if len(results) > 1:
        print(f"\n{sum(results)} of {len(results)} are verified.")
    return int(not all(results))


def _show(entries: list["Entry"], as_json: bool) -> None:
    from ttt_lab.course.entries import likenesses
    from ttt_lab.grading import text

    rows = [(entry.rank, entry.name, entry.mark) for entry in entries if entry.mark]
    if as_json:
        print(json.dumps([entry.to_json() for entry in entries], indent=2))
    elif len(entries) == 1 and rows:
        print(text.in_full(rows[0][2], entries[0].sentences()))
    elif rows:
        failed = [
            f"{x.name}: {x.verdict.failures[0]}" for x in entries if x.verdict and not x.verdict.ok
        ]
        print(text.ranking(rows, [*likenesses(entries), *failed]))
    for entry in (entry for entry in entries if entry.error):
        lines = [f"Error: {entry.file} is not graded.", *entry.error.split("\n")]
        print("\n  ".join(map(text.printable, lines)), file=sys.stderr)


def _printable(text: str) -> str:
    from ttt_lab.grading.text import printable

    return printable(text)


def _seconds(text: str) -> float:
    with suppress(ValueError):
        if 0 < (seconds := float(text)) < math.inf:
            return seconds
    raise argparse.ArgumentTypeError(f"give a number of seconds above 0, not {text!r}")

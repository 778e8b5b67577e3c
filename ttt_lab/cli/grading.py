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
from ttt_lab.support.wording import first_few, listed

if TYPE_CHECKING:
    from ttt_lab.course.entries import Entry


def add_arguments(grading: argparse.ArgumentParser, verifying: argparse.ArgumentParser) -> None:
    grading.usage = (
        "%(prog)s [--json] [--csv FILE] [--feedback FOLDER] [--read CHOICE] [--together]\n"
        "         [--students PATTERN] [--game NAME] [--verify] [--deadline SECONDS]\n"
        "         (FILE [FILE ...] | --program COMMAND)"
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
    add("--csv", type=Path, metavar="FILE", help="write a gradebook, or update one")
    add("--feedback", type=Path, metavar="FOLDER", help="write a page for each student")
    add(
        "--read",
        action="append",
        default=[],
        metavar="CHOICE",
        help="settle what a file leaves open, as in ties=first; NAME:me=2 is for one student",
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
    for command in (grading, verifying):
        command.add_argument(
            "--game",
            metavar="NAME",
            help="the course's game, such as nim or your own game.py:Mine; refuses any other",
        )
        command.add_argument(
            "--students",
            action="append",
            default=[],
            metavar="PATTERN",
            help="which folders or files of a download are the students, such as 'work/*'",
        )


def grade(options: argparse.Namespace) -> int:
    """Grade anyone's agent exactly: one in full, or a whole class in a ranked table."""
    if not options.files and not options.program:
        options.usage_error("give a FILE, or --program COMMAND")
    from ttt_lab.course.contents import ONLY_OUR_AGENTS
    from ttt_lab.course.downloads import layout_of
    from ttt_lab.course.entries import in_order
    from ttt_lab.course.feedback import write_feedback
    from ttt_lab.course.games import CourseGame, check_vouched_for
    from ttt_lab.course.gradebook import known_submissions, rules_graded_in, write_gradebook
    from ttt_lab.course.read_options import ReadOptions
    from ttt_lab.course.rounds import Round, keep_apart
    from ttt_lab.course.verify import WARNING

    read_options, entries = ReadOptions(options.read), list["Entry"]()
    course = CourseGame(options.game)
    if (options.program or options.read or options.together) and not course.takes_tables:
        raise InputError(f"--program, --read and --together don't apply. {ONLY_OUR_AGENTS}")
    work = Round(course, read_options, options.verify, options.deadline)
    known = known_submissions(options.csv) if options.csv else {}  # which refuses any other file
    if options.csv and (rules_hash := rules_graded_in(options.csv)):
        course.agree_with_gradebook(str(options.csv), rules_hash)
    if options.verify:
        print(WARNING, file=sys.stderr)
    layout = layout_of(options.files, options.students, known)
    read_options.among(layout.submissions)
    grade_files = work.together if options.together else work.each
    programs = map(work.program, dict.fromkeys(options.program))
    try:
        for entry in chain(grade_files(layout.submissions), programs):
            if entry.mark:
                course.agree_with(entry.file, entry.mark.game)
            if entry.mark and (options.csv or options.feedback):
                check_vouched_for(entry.file, entry.mark.game)
            entries.append(entry)
    except KeyboardInterrupt:
        _show(in_order(entries), options.json)
        raise
    keep_apart(entries)
    if read_options.unused:
        names = listed(sorted(read_options.unused))
        raise InputError(f"--read names {names}, but no table has that name.")
    if not (entries := in_order(entries)):
        raise InputError(f"There is nothing to grade in {listed(options.files)}.")

    told = []
    if passed_over := sorted(layout.passed_over):
        some = listed(passed_over) if len(passed_over) <= 20 else first_few(passed_over)
        told.append(f"Passed over, as no student's agent: {some}.")
    try:  # first, as a pager may close the output
        if options.csv:
            told += write_gradebook(options.csv, entries)
        if options.feedback:
            told += write_feedback(options.feedback, entries)
    finally:
        _show(entries, options.json)
    for line in told:
        print(_printable(line), file=sys.stderr if options.json else sys.stdout)
    return int(any(x.error or (x.verdict and not x.verdict.ok) for x in entries))


def verify(options: argparse.Namespace) -> int:
    """Retrain a hand-in and compare. This runs the student's code, with no sandbox."""
    from ttt_lab.course import verify as checks
    from ttt_lab.course.contents import contents
    from ttt_lab.course.downloads import layout_of
    from ttt_lab.course.games import CourseGame
    from ttt_lab.course.handins import HandIn
    from ttt_lab.course.trees import Budget
    from ttt_lab.grading.text import wrapped

    course, deadline = CourseGame(options.game), options.deadline or checks.DEADLINE
    print(checks.WARNING, flush=True)
    results = []
    for submission in layout_of(options.files, options.students).submissions:
        found = [] if submission.error else list(contents(submission, Budget()))
        handins = [each for each in found if isinstance(each, HandIn)]
        errors = [submission.error, *(getattr(each, "error", "") for each in found)]
        if not handins:
            why = " ".join(filter(None, errors)) or "It is no hand-in, such as `ttt handin` writes."
            print(_printable(f"Error: {submission.path} is not verified. {why}"), file=sys.stderr)
            results.append(False)
        for handin in handins:
            if game := checks.game_of_handin(handin, course):
                course.agree_with(handin.path, game)
            print(f"\n{_printable(handin.path)}: retraining in a temporary folder", flush=True)
            verdict = checks.verify(handin, course, deadline, options.whole)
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
        print(text.in_full(entries[0].file, rows[0][2], entries[0].sentences()))
    elif rows:
        more = [f"{x.name}: {note}" for x in entries if x.mark for note in x.attempt_notes()]
        more += likenesses(entries)
        for entry in entries:
            if entry.verdict and not entry.verdict.ok:
                more.append(f"{entry.name} is not verified. {' '.join(entry.verdict.reasons)}")
        print(text.ranking(rows, more))
    for entry in (entry for entry in entries if entry.error):
        lines = [f"Error: {entry.file} is not graded.", *entry.scoped(entry.error).split("\n")]
        print("\n  ".join(map(text.printable, lines + entry.attempt_notes())), file=sys.stderr)


def _printable(text: str) -> str:
    from ttt_lab.grading.text import printable

    return printable(text)


def _seconds(text: str) -> float:
    with suppress(ValueError):
        if 0 < (seconds := float(text)) < math.inf:
            return seconds
    raise argparse.ArgumentTypeError(f"give a number of seconds above 0, not {text!r}")

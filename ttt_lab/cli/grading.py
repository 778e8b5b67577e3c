"""The commands that grade agents and classes, and verify hand-ins."""

import argparse
import json
import math
import sys
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

from ttt_core.support.errors import InputError
from ttt_lab.support.wording import first_few, listed

if TYPE_CHECKING:
    from ttt_lab.course.entries import Entry
    from ttt_lab.course.gradebook import Gradebook
    from ttt_lab.course.points import MarkedRow


def add_arguments(grading: argparse.ArgumentParser, verifying: argparse.ArgumentParser) -> None:
    grading.usage = (
        "%(prog)s [--json] [--rubric FILE] [--csv FILE] [--feedback FOLDER]\n"
        "         [--into FILE [--column NAME]] [--gradescope FILE] [--read CHOICE] [--together]\n"
        "         [--students PATTERN] [--game NAME] [--verify] [--deadline SECONDS]\n"
        "         [FILE ... | --program COMMAND]"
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
    add("--rubric", type=Path, metavar="FILE", help="give points by this rubric.toml")
    add("--csv", type=Path, metavar="FILE", help="write a gradebook, or update one")
    add("--feedback", type=Path, metavar="FOLDER", help="write a page for each student")
    add(
        "--into",
        type=Path,
        metavar="FILE",
        help="fill the points into a copy of this CSV file from Canvas or Moodle",
    )
    add("--column", metavar="NAME", help="the column of that file that takes them")
    add("--gradescope", type=Path, metavar="FILE", help="write one submission's results.json")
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
    """Grade anyone's agent exactly: one in full, or a whole class, with points by a rubric."""
    if not options.files and not options.program:
        if not options.csv or not options.csv.is_file():
            options.usage_error("give a FILE, --program COMMAND, or --csv with your gradebook")
        if options.verify or options.read or options.gradescope:
            options.usage_error("--verify, --read and --gradescope need the submissions")
    if options.column is not None and not options.into:
        options.usage_error("--column goes with --into")
    if options.into and not (options.csv or options.rubric):
        options.usage_error("--into needs points: give --rubric, or --csv with your gradebook")
    if not options.gradescope:
        return _grade(options)
    from ttt_lab.marking.gradescope import start_results, write_failure

    start_results(options.gradescope)
    options.students = options.students or ["."]
    try:
        return _grade(options)
    except Exception as error:  # Gradescope must get a result, whatever has happened
        write_failure(options.gradescope, f"Show your instructor this message: {error}")
        raise


def _grade(options: argparse.Namespace) -> int:
    from ttt_lab.course import points
    from ttt_lab.course.autograder import write_result
    from ttt_lab.course.feedback import check_needs_no_gradebook, write_feedback
    from ttt_lab.course.gradebook import Gradebook
    from ttt_lab.marking.site_files import read_site_file
    from ttt_lab.marking.upload import Total, write_marked

    # A mistake in any of these files should show before the long work.
    book = Gradebook(options.csv, options.rubric)
    site_file = read_site_file(options.into, options.column) if options.into else None
    if options.feedback and not (options.csv and options.csv.is_file()):
        check_needs_no_gradebook(options.feedback)
    rows: list[MarkedRow] = []
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        entries, told = _entries(options, book, Path(scratch))
        try:  # first, as a pager may close the output
            rows = book.update(entries)
            told += book.write()
            if options.feedback:
                told += write_feedback(
                    options.feedback, entries, rows, has_gradebook=bool(book.path)
                )
            if options.gradescope:
                write_result(options.gradescope, entries, rows)
            told += _on_points(entries, rows, book)
            told += points.warnings(rows)
            if site_file:
                totals = [Total(row.owner, row.sheet.total) for row in rows]
                told += write_marked(site_file, totals, book.rubric.full_marks)
        finally:
            _show(entries, options.json, rows if book.rubric.items else [])
            for line in told:
                print(_printable(line), file=sys.stderr if options.json else sys.stdout)
    faults = list(points.faults(rows))
    for fault in faults:
        print(_printable(f"Error: {fault}"), file=sys.stderr)
    return int(bool(faults) or any(x.error or (x.verdict and not x.verdict.ok) for x in entries))


def _entries(
    options: argparse.Namespace, book: "Gradebook", scratch: Path
) -> tuple[list["Entry"], list[str]]:
    """The graded entries in order, and sentences on how they were found."""
    if not options.files and not options.program:
        return [], []
    from ttt_lab.course.contents import ONLY_OUR_AGENTS
    from ttt_lab.course.downloads import layout_of
    from ttt_lab.course.entries import in_order
    from ttt_lab.course.games import CourseGame, check_vouched_for
    from ttt_lab.course.handouts import handout_with
    from ttt_lab.course.read_options import ReadOptions
    from ttt_lab.course.rounds import Round, keep_apart
    from ttt_lab.course.verify import WARNING

    read_options, entries = ReadOptions(options.read, book.earlier_flags()), list["Entry"]()
    course = CourseGame(options.game)
    if (options.program or options.read or options.together) and not course.takes_tables:
        raise InputError(f"--program, --read and --together don't apply. {ONLY_OUR_AGENTS}")
    handout = handout_with(book.rubric_path) if book.rubric_path else None
    reports = scratch if options.feedback else None
    work = Round(course, read_options, options.verify, options.deadline, handout, reports)
    if rules_hash := book.rules_hash():
        course.agree_with_gradebook(str(options.csv), rules_hash)
    if options.verify:
        print(WARNING, file=sys.stderr)
    layout = layout_of(options.files, options.students, book.known_submissions())
    read_options.among(layout.submissions)
    grade_files = work.together if options.together else work.each
    programs = map(work.program, dict.fromkeys(options.program))
    is_lasting = options.csv or options.feedback or options.rubric or options.gradescope
    try:
        for entry in chain(grade_files(layout.submissions), programs):
            if entry.mark:
                course.agree_with(entry.file, entry.mark.game)
            if entry.mark and is_lasting:
                check_vouched_for(entry.file, entry.mark.game)
            entries.append(entry)
    except KeyboardInterrupt:
        _show(in_order(entries), options.json)
        raise
    keep_apart(entries)
    if read_options.unused:
        names = listed(sorted(read_options.unused))
        raise InputError(f"--read names {names}, but no table has that name.")
    if not entries:
        raise InputError(f"There is nothing to grade in {listed(options.files)}.")

    told = []
    if passed_over := sorted(layout.passed_over):
        some = listed(passed_over) if len(passed_over) <= 20 else first_few(passed_over)
        told.append(f"Passed over, as no student's agent: {some}.")
    if remembered := sorted(read_options.remembered):
        told.append(f"The earlier --read flags still hold for {first_few(remembered)}.")
    if book.rubric_path and any(entry.facts for entry in entries):
        given = f"the folder of {book.rubric_path}" if handout else "what `ttt init` writes"
        told.append(f"The hand-ins' files were compared with {given}.")
    return in_order(entries), told


def _on_points(entries: list["Entry"], rows: list["MarkedRow"], book: "Gradebook") -> list[str]:
    from ttt_lab.course.points import summary

    if not book.rubric.items:
        return []
    told = [f"The rubric is {book.rubric_path}."]
    if game := next((entry.mark.game for entry in entries if entry.mark), None):
        doubts = book.rubric.doubts(game.floor.expected_score, game.ceiling.expected_score)
        told += [f"Note: {doubt}" for doubt in doubts]
    if len(rows) == 1:
        return told + rows[0].sheet.lines()
    if not book.path:  # so the points stand nowhere else
        told += [f"  {row.student}: {row.sheet.summary()}" for row in rows]
    return told + list(summary(rows))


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


def _show(entries: list["Entry"], as_json: bool, marked: Sequence["MarkedRow"] = ()) -> None:
    from ttt_lab.course.entries import likenesses
    from ttt_lab.grading import text

    rows = [(entry.rank, entry.name, entry.mark) for entry in entries if entry.mark]
    if as_json:
        marks = {row.key: row.sheet.to_json() for row in marked}
        objects = [entry.to_json() | marks.get(entry.row_key, {}) for entry in entries]
        print(json.dumps(objects, indent=2))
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

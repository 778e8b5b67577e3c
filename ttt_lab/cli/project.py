"""The commands that work on the project's folder."""

import argparse
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from ttt_core.support.errors import InputError
from ttt_core.support.project import SETTINGS_FILE, find_project
from ttt_lab.cli.notebooks import find_study
from ttt_lab.cli.workplace import in_project, tell_of_other_code
from ttt_lab.report import outputs
from ttt_lab.report.outputs import REPORT, STUDIES, ZIP, Volume
from ttt_lab.report.starter import start_project
from ttt_lab.support.project import README, RUBRIC_FILE
from ttt_lab.support.wording import count, first_few

if TYPE_CHECKING:
    from ttt_lab.report.build import Built


def init(options: argparse.Namespace) -> None:
    """Start a report of your own: copy the notebooks and settings into a folder."""
    written = start_project(options.folder, options.exercise, options.game)
    print(f"Wrote {count(written, 'file')} to {options.folder}. Go into that folder, and then:")
    if options.exercise:
        print(f"  read {README}       which takes you through the exercise")
        print("  ttt check            to be told where you stand, and what is next")
        return
    print(f"  edit {SETTINGS_FILE}   to enter your name and pick your own seed")
    print("  ttt lab tutorial     to see how learner.py is built")
    print("  ttt report           to build report/report.pdf")
    print("  ttt lab              to open the notebooks; `ttt lab 05_play` has the board")


def report(options: argparse.Namespace) -> int:
    """Run the notebooks and write report/report.pdf, report/report.html and figures/."""
    with in_project() as project:
        built = _build(project, REPORT, options.fresh)
    if not built.settings.report.author:
        print("Note: The title page has no author yet. Add your name to settings.toml.")
    if built.empty_discussions:
        print(
            f"Note: Your own discussion is still to come in {'; '.join(built.empty_discussions)}."
        )
    if built.open_questions:
        print(f"Note: These questions are not answered yet: {'; '.join(built.open_questions)}.")
    if built.games is not None:
        line = f"Your games against the agent: {built.games} of 10 are recorded."
        if built.games < 10:
            line += f" Play them with `{built.board_command}` or `ttt play`, then build again."
        print(line)
    return int(options.strict and bool(built.misspellings))


def studies(options: argparse.Namespace) -> int:
    """Run notebooks/studies and write report/studies.pdf and figures/studies/."""
    with in_project() as project:
        chosen = [find_study(project, typed) for typed in options.notebooks]
        built = _build(project, outputs.excerpt(chosen) if chosen else STUDIES, options.fresh)
    return int(options.strict and bool(built.misspellings))


def handin(_: argparse.Namespace) -> None:
    """Build the report, and pack it with the code and your games into report/handin.zip."""
    from ttt_lab.handin.checklist import checklist
    from ttt_lab.handin.packing import pack
    from ttt_lab.handin.standing import Standing
    from ttt_lab.settings_file import load_file

    project = find_project()
    tell_of_other_code(project)
    try:
        packed = pack(project)
        # In one step, so that a new PDF never stands beside an old zip.
        files = packed.built.files | {ZIP: packed.content}
        outputs.publish(project, REPORT, files, shown=packed.shown)
    except InputError as error:
        message = f"{error}\nNo zip was written."
        if (project / ZIP).exists():
            message += f" The {ZIP.as_posix()} there is from an earlier build."
        raise InputError(message) from None
    _tell_of(packed.built, REPORT)
    print(f"\nWrote {ZIP.as_posix()}.")
    _list("Besides the usual files, it has these of yours:", packed.unusual)
    _list("It leaves these out:", packed.left_out)
    print("Before you hand it in:")
    for done, line in checklist(packed):
        print(f"  [{'x' if done else ' '}] {line}")
    if packed.built.settings.report.exercise and (project / RUBRIC_FILE).is_file():
        for line in Standing(project, load_file(project / SETTINGS_FILE)).points():
            print(line)


def clean(_: argparse.Namespace) -> None:
    """Remove the built report and studies, their figures and our caches. Your own files stay."""
    project = find_project()
    if left := outputs.clean(project):
        names = first_few([path.relative_to(project).as_posix() for path in left])
        print(f"Left {names}, which you may have written or changed.")


def _list(heading: str, names: Sequence[Path]) -> None:
    if names:
        print(heading)
        for name in sorted(name.as_posix() for name in names):
            print(f"  {name}")


def _build(project: Path, volume: Volume, fresh: bool) -> "Built":
    from ttt_lab.report.build import build

    built = build(project, volume, fresh=fresh)
    outputs.publish(project, volume, built.files, shown=built.extras)
    _tell_of(built, volume)
    return built


def _tell_of(built: "Built", volume: Volume) -> None:
    pdf, html, figures = (path.as_posix() for path in (volume.pdf, volume.html, volume.figures))
    print(f"Wrote {pdf}, {html} and {count(built.figures, 'figure')} in {figures}/.")
    if built.misspellings:
        print("Spelling: correct these words, or add them to words.txt.")
        print("\n".join(f"  {line}" for line in built.misspellings))
    else:
        print("Spelling: no unknown words.")
    for note in built.notes:
        print(f"Note: {note}")

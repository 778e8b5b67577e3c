"""Finding the students and the column for marks in a file that Canvas or Moodle exported.

Their headings are in the teacher's language, so the columns are known by their form.
"""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from ttt_core.support.errors import InputError
from ttt_core.support.files import read_bytes
from ttt_lab.grading.foreign.cells import decimal_mark, number
from ttt_lab.marking.exact_csv import Cell, ExactCsv
from ttt_lab.support.errors import error_context
from ttt_lab.support.wording import listed
from ttt_lab.tables import SEPARATORS

CANVAS, MOODLE = "Canvas", "Moodle"
TOP = 20  # rows in which the heading may stand
ASSIGNMENT = re.compile(r"(?s)(?P<title>.*?)\s*[(（](?P<id>\d+)[)）]")  # a heading of Canvas's
CANVAS_ID = re.compile(r"'?([0-9]+)(?:[.,]0+)?")
PARTICIPANT = re.compile(r"[^\d@]+([0-9]+)")  # Moodle's identifier
AMOUNT = re.compile(r"\d+([.,]\d+)*([eE][+-]?\d\d?)?")
GROUP = ("Group", "Gruppe", "Groupe", "Grupo", "Gruppo", "Groep")  # a heading of Moodle's
Row = list[Cell]


class Student(NamedTuple):
    id: str
    name: str
    mark: Cell | None  # None if the row ends before that column
    cells: list[str]
    identifier: str  # the whole cell with the id
    group: str  # in Moodle, if the work is done in groups


@dataclass(frozen=True)
class SiteFile:
    path: Path
    content: ExactCsv
    site: str
    separator: str
    column: str  # the heading of the marks
    students: list[Student]
    most: float | None  # the site's full marks, if the file says
    decimal_mark: str


def read_site_file(path: Path, column: str | None = None) -> SiteFile:
    data = read_bytes(path)
    with error_context(str(path)):
        content = ExactCsv.of(data)
        for separator in SEPARATORS:
            rows = content.rows(separator)
            for at, heading in enumerate(rows[:TOP]):
                table = _Table([cell.text for cell in heading], rows[at + 1 :])
                if layout := _canvas(table, column) or _moodle(table, column):
                    return _site_file(path, content, separator, table, layout)
        raise InputError(
            "It is neither a gradebook of Canvas, with a column ID and a heading such as "
            '"Homework (123)", nor a grading worksheet of Moodle, with identifiers such as '
            '"Participant 11". Give --into the CSV file as the site exported it.'
        )


class _Table(NamedTuple):
    heading: list[str]
    rows: list[Row]

    def named(self, name: str) -> list[int]:
        return [at for at, text in enumerate(self.heading) if _same(text, name)]

    def where(self, column: int, form: re.Pattern[str]) -> list[tuple[str, Row]]:
        """The rows with such an id in that column, each after its id."""
        found = ((form.fullmatch(_text(row, column)), row) for row in self.rows)
        return [(match[1], row) for match, row in found if match]


class _Layout(NamedTuple):
    site: str
    students: list[tuple[str, Row]]
    ids: int  # these are columns
    names: Sequence[int]
    marks: int
    most: str
    numbers: list[str]  # cells that show the file's decimal mark


def _site_file(
    path: Path, content: ExactCsv, separator: str, table: _Table, layout: _Layout
) -> SiteFile:
    groups = [at for heading in GROUP for at in table.named(heading)]
    students = [
        Student(
            site_id,
            ", ".join(filter(None, (_text(row, at) for at in layout.names))),
            row[layout.marks] if layout.marks < len(row) else None,
            [cell.text for cell in row],
            _text(row, layout.ids),
            _text(row, groups[0]) if len(groups) == 1 else "",
        )
        for site_id, row in layout.students
    ]
    numbers = filter(AMOUNT.fullmatch, [layout.most, *layout.numbers])
    mark = decimal_mark(numbers) or ("," if separator == ";" else ".")
    most = None
    with suppress(InputError):
        most = number(layout.most, mark) if layout.most else None
    column = table.heading[layout.marks]
    return SiteFile(path, content, layout.site, separator, column, students, most, mark)


def _canvas(table: _Table, wanted: str | None) -> _Layout | None:
    """The id follows the student's name. Rows without one, such as "Points Possible", lead."""
    assignments = {
        at: match for at, text in enumerate(table.heading) if (match := ASSIGNMENT.fullmatch(text))
    }
    ids = [*table.named("ID"), 1][0]
    students = table.where(ids, CANVAS_ID)
    is_heading = table.named("ID") or (len(table.heading) > 3 and all(table.heading[:4]))
    if not assignments or not students or not is_heading:
        return None
    chosen = list(assignments)
    if wanted is not None:
        chosen = table.named(wanted) or [
            at
            for at, match in assignments.items()
            if _same(match["title"], wanted) or match["id"] == wanted.strip()
        ]
    marks = _only(table, [at for at in chosen if at in assignments], assignments, wanted)
    leading = table.rows[: table.rows.index(students[0][1])]
    most = next(filter(AMOUNT.fullmatch, (_text(row, marks) for row in leading)), "")
    numbers = [_text(row, at) for row in table.rows for at in assignments]
    names = table.named("Student") or range(min(ids, 2))
    return _Layout(CANVAS, students, ids, names, marks, most, numbers)


def _moodle(table: _Table, wanted: str | None) -> _Layout | None:
    """The identifier comes first. The grade is followed by its maximum, or by a scale."""
    ids = [*table.named("Identifier"), 0][0]
    students = table.where(ids, PARTICIPANT)
    width = sum(map(bool, table.heading))
    is_most = 2 * len(students) > len(table.where(ids, re.compile(r"(?s)(.+)")))
    is_heading = students and width > 2 and 2 * width > len(students[0][1])
    if not is_heading or not is_most or PARTICIPANT.fullmatch(table.heading[ids]):
        return None
    values = [{_text(row, at) for _, row in students} for at in range(len(table.heading) + 2)]
    others = [at for at, text in enumerate(table.heading) if text and at != ids]
    chosen = table.named(wanted) if wanted is not None else _moodles_grade(table, values)
    marks = _only(table, [at for at in chosen if at != ids], others, wanted)
    maxima = values[[*table.named("Maximum grade"), marks + 1][0]]
    if len(maxima) == 1 and "\n" in max(maxima):
        raise InputError("This assignment is graded on a scale. In Moodle, change that to points.")
    most = max(maxima) if _is_one_amount(maxima) else ""
    names = table.named("Full name") or ([] if marks == ids + 1 else [ids + 1])
    return _Layout(MOODLE, students, ids, names, marks, most, sorted(values[marks]))


def _moodles_grade(table: _Table, values: list[set[str]]) -> list[int]:
    """In most languages another heading repeats it in brackets: "Last modified (grade)"."""
    bracketed = re.findall(r"[(（]([^()（）]+)[)）]", " ".join(table.heading))
    named = table.named("Grade") or [at for word in bracketed for at in table.named(word)]
    before_maximum = [
        at
        for at in range(len(table.heading))
        if all(map(AMOUNT.fullmatch, values[at] - {"", "-"}))
        and _is_one_amount(values[at + 1])
        and not _is_one_amount(values[at + 2])
    ]
    return sorted(set(named) & set(before_maximum) or set(named) or before_maximum)


def _only(table: _Table, chosen: list[int], offered: Iterable[int], wanted: str | None) -> int:
    if len(chosen) == 1:
        return chosen[0]
    names = listed([f'"{table.heading[at]}"' for at in chosen or offered], "or")
    if wanted is not None and not chosen:
        raise InputError(f'It has no column for marks called "{wanted}". Give --column {names}.')
    raise InputError(f"Say which column takes the marks: give --column {names}.")


def _is_one_amount(texts: set[str]) -> bool:
    return len(texts) == 1 and all(map(AMOUNT.fullmatch, texts))


def _text(row: Row, column: int) -> str:
    return row[column].text if column < len(row) else ""


def _same(one: str, other: str) -> bool:
    return one.casefold().split() == other.casefold().split()

"""The points in a gradebook: the rubric's, and in their place any that a person has typed."""

import hashlib
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from ttt_lab.course.columns import COMMENT, Cells, column_of, text_cell
from ttt_lab.course.sheet import Row, Sheet
from ttt_lab.marking.findings import Work
from ttt_lab.marking.rubric import Rubric
from ttt_lab.marking.scoring import Award, Marksheet, points_text, scored
from ttt_lab.support.wording import count, first_few, grouped

# With either decimal mark. In 1,000 or 1.000 that could be a separator of thousands.
AMOUNT = re.compile(r"(\d{1,9}([.,]\d*)?|[.,]\d+)([eE][+-]0\d)?")
THOUSANDS = re.compile(r"[1-9][0-9]{0,2}[.,]000")
RETIRED = "Another row now has this student's grade."


@dataclass(frozen=True)
class MarkedRow:
    key: str
    student: str
    id: str
    late: str
    sheet: Marksheet
    error: str
    remarks: list[str]  # for the instructor alone


def key_of(sheet: Sheet, row: Row) -> str:
    """By this a feedback page finds its row. A later upload has another key."""
    text = f"{sheet.get(row, 'submission')}\n{sheet.get(row, 'file')}"
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16]


def mark_rows(sheet: Sheet, rubric: Rubric) -> list[MarkedRow]:
    """Apply the rubric to every student's row, and write the points into those that are ours."""
    found = []
    for row in sheet.rows:
        if stale := sheet.once_ours(row):  # such as our points for an item that was renamed
            sheet.offer(row, dict.fromkeys(stale, ""))
        marks = _marksheet(sheet, row, rubric)
        if sheet.is_tracked(row):
            _write(sheet, row, marks)
        is_students = any(sheet.get(row, column) for column in ("id", "file", "submission"))
        error = sheet.get(row, "error")
        if is_students and error != RETIRED:
            student, site_id, late = (sheet.get(row, name) for name in ("student", "id", "late"))
            site_id = re.sub(r"^(\d+)[.,]0+$", r"\1", site_id)  # as a spreadsheet may save it
            key, remarks = key_of(sheet, row), list(_remarks(sheet, row))
            found.append(MarkedRow(key, student, site_id, late, marks, error, remarks))
    return found


def summary(rows: Sequence[MarkedRow]) -> Iterator[str]:
    """Sentences on what is left to do, and on marks that a person should look at again."""
    done = sum(row.sheet.total is not None for row in rows)
    yield f"Points: {done:,} of {count(len(rows), 'row')} {'has' if done == 1 else 'have'} a total."
    if unmarked := [row.student for row in rows if row.sheet.is_unmarked]:
        yield f"  Still to mark in every item: {first_few(unmarked)}."
    others = [row for row in rows if not row.sheet.is_unmarked]
    left = grouped((x.item.name, row.student) for row in others for x in row.sheet.to_mark)
    for name, students in left.items():
        yield f'  Still to mark "{name}": {first_few(students)}.'
    if any("not been verified" in award.reason for row in rows for award in row.sheet.to_mark):
        yield "--verify settles the checks of the students' code. It runs that code."
    if overruled := [row.student for row in rows if _is_overruled(row.sheet)]:
        yield f"What you typed stands in place of other points for {first_few(overruled)}."


def faults(rows: Sequence[MarkedRow]) -> Iterator[str]:
    for row in rows:
        for award in row.sheet.awards:
            if award.fault:
                yield (
                    f'{row.student} has {award.fault[:40]!r} under "{award.item.name}". Type a '
                    f"number from 0 to {points_text(award.item.points)}, or clear the cell."
                )
        if row.sheet.fault:
            yield (
                f"{row.student} has {row.sheet.fault[:40]!r} under points. Type a number, or "
                "clear the cell."
            )


def _marksheet(sheet: Sheet, row: Row, rubric: Rubric) -> Marksheet:
    measured = sheet.untouched(row, "measured") if sheet.is_tracked(row) else ""
    marks = scored(rubric, Work.from_text(measured))
    awards = [_with_typed(each, sheet.typed(row, column_of(each.item))) for each in marks.awards]
    typed = sheet.typed(row, "points")
    total = _amount(typed)
    fault = typed if total is None else ""
    return Marksheet(rubric, awards, total, fault, sheet.get(row, COMMENT))


def _with_typed(award: Award, typed: str) -> Award:
    points = _amount(typed)
    if points is None or points > award.item.points:
        return replace(award, fault=typed)
    return replace(award, typed=points)


def _amount(text: str) -> float | None:
    is_clear = AMOUNT.fullmatch(text) and not THOUSANDS.fullmatch(text)
    return float(text.replace(",", ".")) if is_clear else None


def _write(sheet: Sheet, row: Row, marks: Marksheet) -> None:
    cells: Cells = {column_of(award.item): _cell(award.measured) for award in marks.awards}
    sheet.offer(row, cells | {"points": _cell(marks.sum)})
    if marks.awards:
        reasons = grouped(
            (award.reason, award.item.name)
            for award in marks.awards
            if award.reason and award.measured != award.item.points
        )
        notes = " ".join(f"{'; '.join(names)}: {reason}" for reason, names in reasons.items())
        to_mark = "; ".join(award.item.name for award in marks.to_mark)
        sheet.update(row, {"to_mark": text_cell(to_mark), "points_notes": text_cell(notes)})


def _cell(points: float | None) -> str | float:
    if points is None:
        return ""
    return int(points) if points == int(points) else points


def _is_overruled(marks: Marksheet) -> bool:
    differs = any(x.typed is not None and x.measured not in (None, x.typed) for x in marks.awards)
    return differs or marks.typed_total not in (None, marks.sum)


def _remarks(sheet: Sheet, row: Row) -> Iterator[str]:
    if error := sheet.get(row, "error"):
        yield f"Not graded: {error}"
    if sheet.get(row, "verified") == "no":
        yield f"Not verified: {sheet.get(row, 'verification')}"
    if others := sheet.get(row, "same_code_as"):
        yield f"Identical code: {others}."
    if others := sheet.get(row, "same_play_as"):
        yield f"The same moves as {others}."

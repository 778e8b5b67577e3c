"""The points in a gradebook: the rubric's, and in their place any that a person has typed."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from ttt_lab.course.columns import COMMENT, TO_CONFIRM, Cells, column_of, text_cell
from ttt_lab.course.confirming import doubt_earlier_rubric
from ttt_lab.course.rows import is_retired, owner_of, row_key
from ttt_lab.course.sheet import Row, Sheet
from ttt_lab.marking.findings import Work
from ttt_lab.marking.owners import Owner
from ttt_lab.marking.rubric import Rubric
from ttt_lab.marking.scoring import Award, Marksheet, points_text, scored
from ttt_lab.support.wording import count, first_few, grouped

# With either decimal mark. In 1,000 or 1.000 that could be a separator of thousands.
AMOUNT = re.compile(r"(\d{1,9}([.,]\d*)?|[.,]\d+)([eE][+-]0\d)?")
THOUSANDS = re.compile(r"[1-9][0-9]{0,2}[.,]000")
HOW_TO_CONFIRM = f"Check the row's marks, and then clear its cell {TO_CONFIRM}."
NO_ID = "It has no id, so it has replaced nobody's work, and its mark can't go to the course site."


@dataclass(frozen=True)
class MarkedRow:
    key: str
    student: str
    owner: Owner
    late: str
    sheet: Marksheet
    error: str
    remarks: list[str]  # for the instructor alone


def mark_rows(sheet: Sheet, rubric: Rubric) -> list[MarkedRow]:
    """Apply the rubric to every student's row, and write the points into those that are ours."""
    found = []
    for row in sheet.rows:
        if sheet.is_tracked(row):
            doubt_earlier_rubric(sheet, row, rubric)
        if stale := sheet.once_ours(row):  # such as our points for an item that was renamed
            sheet.offer(row, dict.fromkeys(stale, ""))
        marks = _marksheet(sheet, row, rubric)
        if sheet.is_tracked(row):
            _write(sheet, row, marks)
        is_students = any(sheet.get(row, column) for column in ("id", "file", "submission"))
        if is_students and not is_retired(sheet, row):
            student, late, error = (sheet.get(row, name) for name in ("student", "late", "error"))
            key, owner, remarks = row_key(sheet, row), owner_of(sheet, row), _remarks(sheet, row)
            found.append(MarkedRow(key, student, owner, late, marks, error, list(remarks)))
    for marked in _lacking_an_id(found):
        marked.remarks.append(NO_ID)
    return found


def warnings(rows: Sequence[MarkedRow]) -> Iterator[str]:
    """Sentences on the rows whose marks can't be sent back as they are."""
    doubts = grouped((row.sheet.doubt, row.student) for row in rows if row.sheet.doubt)
    for doubt, students in doubts.items():
        yield f"No total for {first_few(students)}: {doubt}"
    if doubts:
        yield HOW_TO_CONFIRM
    for row in _lacking_an_id(rows):
        yield (
            f'Note: "{row.student}" has a row of its own. {NO_ID} If it is a late submission, '
            "delete that row, name the file or its folder as the site's download does, and grade "
            "it again."
        )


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
    if any(award.awaits_verifying for row in rows for award in row.sheet.to_mark):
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
            most = row.sheet.rubric.most_points
            limit = f" from 0 to {points_text(most)}" if most else ""
            yield (
                f"{row.student} has {row.sheet.fault[:40]!r} under points. Type a number{limit}, "
                "or clear the cell."
            )


def _lacking_an_id(rows: Sequence[MarkedRow]) -> list[MarkedRow]:
    """In a gradebook of a course site's download, the rows that the site has not named."""
    if not any(row.owner.site and row.owner.id for row in rows):
        return []
    return [row for row in rows if not row.owner.site and not row.owner.id]


def _marksheet(sheet: Sheet, row: Row, rubric: Rubric) -> Marksheet:
    measured = sheet.untouched(row, "measured") if sheet.is_tracked(row) else ""
    marks = scored(rubric, Work.from_text(measured))
    awards = [_with_typed(each, sheet.typed(row, column_of(each.item))) for each in marks.awards]
    typed = sheet.typed(row, "points")
    total = _amount(typed)
    if total is not None and rubric.items and total > rubric.most_points:
        total = None
    fault = typed if total is None else ""
    if doubt := sheet.get(row, TO_CONFIRM):  # then nothing that was typed counts, or is shown
        return Marksheet(rubric, list(map(_unconfirmed, awards)), fault=fault, doubt=doubt)
    return Marksheet(rubric, awards, total, fault, sheet.get(row, COMMENT))


def _unconfirmed(award: Award) -> Award:
    if award.typed is None:
        return award
    return Award(award.item, None, "The instructor has still to confirm this mark.")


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
    if doubt := sheet.get(row, TO_CONFIRM):
        yield f"No total: {doubt} {HOW_TO_CONFIRM}"
    if error := sheet.get(row, "error"):
        yield f"Not graded: {error}"
    if sheet.get(row, "verified") == "no":
        yield f"Not verified: {sheet.get(row, 'verification')}"
    if others := sheet.get(row, "same_code_as"):
        yield f"Identical code: {others}."
    if others := sheet.get(row, "same_play_as"):
        yield f"The same moves as {others}."

"""`--into`: the course site's own file, with the marks filled in by id."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from ttt_core.support.errors import InputError
from ttt_core.support.written import write_outputs
from ttt_lab.grading.foreign.cells import number
from ttt_lab.marking.exact_csv import Cell
from ttt_lab.marking.scoring import points_text
from ttt_lab.marking.site_files import MOODLE, SiteFile, Student
from ttt_lab.support.wording import count, first_few

EXCUSED = "ex"  # Canvas's word, in any case
# Each heads a list of students.
NO_WORK = "In {file}, but with no submission in the gradebook"
NO_PLACE = "In the gradebook, but not in {file}"
NO_TOTAL = "Not filled in, as they have no total yet"
SEVERAL = "Not filled in, as their rows in the gradebook have different totals"
TOO_HIGH = "Not filled in, as Moodle would skip a mark above its maximum; raise that"
IS_EXCUSED = "Not filled in, as they are excused"
CUT_SHORT = "Not filled in, as their row ends before that column"
GROUPS = "Not filled in, as these are groups, whose ids are not their members'"
REPLACED = "Filled in over another mark"


class Total(NamedTuple):
    id: str
    name: str
    points: float | None


def write_marked(file: SiteFile, totals: Sequence[Total], full_marks: float = 0) -> list[str]:
    """Return sentences on what was done. A student with no total keeps what the site has."""
    groups = _moodles_groups(file, totals)
    totals = [total for total in totals if total not in groups]
    by_id = defaultdict(list)
    for total in totals:
        by_id[total.id].append(total)
    ids = {student.id for student in file.students}
    if not ids & by_id.keys() and not groups:
        raise InputError(
            f"No id in {file.path} is in the gradebook, so nothing was filled in. It has "
            f"{first_few(sorted(ids))}, and the gradebook has "
            f"{first_few(sorted(filter(None, by_id))) or 'none'}. Both must come from the same "
            "assignment, and an anonymous download has no ids."
        )

    cells: dict[Cell, str] = {}
    lists = defaultdict(list)
    for student in file.students:
        points = {total.points for total in by_id[student.id] if total.points is not None}
        obstacle = _obstacle(file, student, points) if by_id[student.id] else NO_WORK
        if obstacle:
            lists[obstacle].append(_named(student.name, student.id))
        elif student.mark and not _has(file, student.mark, mark := points.pop()):
            cells[student.mark] = _written(file, mark)
            if student.mark.text.strip("-"):
                lists[REPLACED].append(_named(student.name, f"was {student.mark.text}"))
    has_marks = len(file.students) - sum(len(lists[x]) for x in list(lists) if x != REPLACED)
    lists[NO_PLACE] = [_named(x.name, x.id or "no id") for x in totals if x.id not in ids]
    lists[GROUPS] = [_named(group.name, group.id or "no id") for group in groups]

    target = file.path.with_stem(f"{file.path.stem}-marked")
    write_outputs({target: file.content.with_cells(cells)})
    told = [
        f"Wrote {target} for {file.site}, with marks for {has_marks:,} of "
        f'{count(len(file.students), "student")} in the column "{file.column}".'
    ]
    if full_marks and file.most is not None and file.most != full_marks:
        told.append(
            f"Note: {file.site}'s maximum is {points_text(file.most)}, and the rubric's full marks "
            f"are {points_text(full_marks)}. The points were not scaled."
        )
    for heading, names in lists.items():
        if names := list(dict.fromkeys(names)):
            told.append(f"{heading.format(file=file.path.name)}: {'; '.join(names)}.")
    return told


def _moodles_groups(file: SiteFile, totals: Sequence[Total]) -> list[Total]:
    """Since Moodle 4.1, a group's folder has the group's id, which may also be some student's."""
    if file.site != MOODLE:
        return []
    names = {student.name for student in file.students}
    others = {cell for student in file.students for cell in student.cells} - names
    return [total for total in totals if total.name in others]


def _obstacle(file: SiteFile, student: Student, points: set[float]) -> str:
    if student.mark is None:
        return CUT_SHORT
    if student.mark.text.casefold() == EXCUSED:
        return IS_EXCUSED
    if len(points) != 1:
        return SEVERAL if points else NO_TOTAL
    if file.site == MOODLE and file.most is not None and max(points) > file.most:
        return TOO_HIGH
    return ""


def _has(file: SiteFile, cell: Cell, points: float) -> bool:
    with suppress(InputError):
        return number(cell.text, file.decimal_mark) == points
    return False


def _written(file: SiteFile, points: float) -> str:
    text = points_text(points).replace(".", file.decimal_mark)
    return f'"{text}"' if file.separator in text else text


def _named(name: str, detail: str) -> str:
    return f"{name} ({detail})".strip()

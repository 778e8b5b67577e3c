"""`--into`: the course site's own file, with the marks filled in by id."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from ttt_core.support.errors import InputError
from ttt_core.support.written import write_outputs
from ttt_lab.grading.foreign.cells import number
from ttt_lab.marking.exact_csv import Cell
from ttt_lab.marking.owners import Owner, students_of
from ttt_lab.marking.scoring import points_text
from ttt_lab.marking.site_files import MOODLE, SiteFile, Student
from ttt_lab.support.wording import count, first_few, listed

EXCUSED = "ex"  # Canvas's word, in any case
# Each heads a list of students.
NO_WORK = "In {file}, but with no submission in the gradebook"
NO_PLACE = "In the gradebook, but not in {file}"
NO_TOTAL = "Not filled in, as a row of theirs has no total yet"
SEVERAL = "Not filled in, as their rows in the gradebook have different totals"
TOO_HIGH = "Not filled in, as their total is above the maximum in {file}"
IS_EXCUSED = "Not filled in, as they are excused"
CUT_SHORT = "Not filled in, as their row ends before that column"
UNSURE = "Not filled in, as no participant has this id and name, and no single group this name"
REPLACED = "Filled in over another mark"


class Total(NamedTuple):
    owner: Owner
    points: float | None


def write_marked(file: SiteFile, totals: Sequence[Total], full_marks: float = 0) -> list[str]:
    """Return sentences on what was done. A student with no total keeps what the site has."""
    owners = list(dict.fromkeys(total.owner for total in totals))
    _check_site(file, owners)
    students = students_of(file, owners)
    if not any(students.values()):
        raise _no_match(file, owners)
    by_id = defaultdict(set)
    for total in totals:
        for student in students[total.owner]:
            by_id[student.id].add(total.points)

    cells: dict[Cell, str] = {}
    lists = defaultdict(list)
    filled = set()
    for student in file.students:
        if obstacle := _obstacle(file, student, by_id[student.id], full_marks):
            lists[obstacle].append(_named(student.name, student.id))
            continue
        filled.add(student.id)
        (mark,) = by_id[student.id]
        if student.mark and mark is not None and not _has(file, student.mark, mark):
            cells[student.mark] = _written(file, mark)
            if student.mark.text.strip("-"):
                lists[REPLACED].append(_named(student.name, f"was {student.mark.text}"))
    for owner, own in students.items():
        if not own:
            heading = UNSURE if owner.site == file.site == MOODLE else NO_PLACE
            lists[heading].append(_named(owner.name, owner.id or "no id"))

    target = file.path.with_stem(f"{file.path.stem}-marked")
    write_outputs({target: file.content.with_cells(cells)})
    told = [
        f"Wrote {target} for {file.site}, with marks for {len(filled):,} of "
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


def _check_site(file: SiteFile, owners: Sequence[Owner]) -> None:
    sites = sorted({owner.site for owner in owners if owner.site})
    if sites and file.site not in sites:
        raise InputError(
            f"{file.path} is a file of {file.site}, but the submissions came from {listed(sites)}. "
            "The same id means another student there, so nothing was filled in."
        )


def _no_match(file: SiteFile, owners: Sequence[Owner]) -> InputError:
    theirs = first_few([_named(each.name, each.id) for each in file.students])
    ours = first_few([_named(each.name, each.id or "no id") for each in owners])
    advice = "An anonymous download has no ids."
    if file.site == MOODLE:
        advice = "The worksheet needs its column of names, and for groups its column Group."
    return InputError(
        f"Nobody in {file.path} is in the gradebook, so nothing was filled in. It has {theirs}, "
        f"and the gradebook has {ours or 'nobody'}. Both must come from the same assignment. "
        f"{advice}"
    )


def _obstacle(
    file: SiteFile, student: Student, totals: set[float | None], full_marks: float
) -> str:
    """`totals` has that of each of the student's rows."""
    points = [total for total in totals if total is not None]
    if not totals:
        return NO_WORK
    if student.mark is None:
        return CUT_SHORT
    if student.mark.text.casefold() == EXCUSED:
        return IS_EXCUSED
    if None in totals:
        return NO_TOTAL
    if len(points) > 1:
        return SEVERAL
    # Moodle would skip such a mark. Canvas takes a bonus, but only a rubric tells one from a typo.
    has_limit = file.site == MOODLE or not full_marks
    if has_limit and file.most is not None and points[0] > file.most:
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

"""Which students in a course site's file a submission's mark belongs to.

Since Moodle 4.1, a group's folder has the group's id, which may also be some participant's. So
there an id counts only together with the participant's name.
"""

import unicodedata
from collections.abc import Collection
from contextlib import suppress
from typing import NamedTuple

from ttt_lab.marking.exact_csv import KEEP_BYTES
from ttt_lab.marking.site_files import MOODLE, SiteFile, Student

# Those in which Excel may have saved the site's file again.
CODE_PAGES = (*(f"cp{number}" for number in range(1250, 1259)), "cp932", "gbk", "cp949", "cp950")


class Owner(NamedTuple):
    """Of a submission, as the download names them. On Moodle it may be a group."""

    site: str  # empty if a person typed the id
    id: str
    name: str


def students_of(file: SiteFile, owners: Collection[Owner]) -> dict[Owner, list[Student]]:
    """An owner has no students unless we are sure of them."""
    found: dict[Owner, list[Student]] = {}
    for owner in owners:
        with_id = [student for student in file.students if student.id == owner.id]
        if owner.site not in ("", file.site) or not owner.id:
            found[owner] = []
        elif owner.site == MOODLE:
            named = [student for student in with_id if _is_named(student, owner.name)]
            found[owner] = named or _members(file, owner, owners)
        else:
            found[owner] = with_id
    return found


def _is_named(student: Student, name: str) -> bool:
    """Blind marking has "Participant" for a name. Before Moodle 4.1, a group's may come first."""
    own = _spellings(student.name) | _spellings(student.identifier.removesuffix(student.id))
    groups = {"", *(spelling for cell in student.cells for spelling in _spellings(cell))}
    return _letters(name) in {group + each for group in groups for each in own if each}


def _members(file: SiteFile, group: Owner, owners: Collection[Owner]) -> list[Student]:
    """None if two groups, in the file or in the download, could have given the folder its name."""
    name = _letters(group.name)
    names = {each for each in {x.group for x in file.students} if name in _spellings(each)}
    ids = {each.id for each in owners if each.site == MOODLE and _letters(each.name) == name}
    if not name or len(names) != 1 or len(ids) != 1:
        return []
    return [student for student in file.students if student.group in names]


def _spellings(cell: str) -> set[str]:
    """The letters of a cell. If its file is not in Unicode, they depend on the code page."""
    data = cell.encode(errors=KEEP_BYTES)
    if data.decode(errors="replace") == cell:
        return {_letters(cell)}
    found = set()
    for page in CODE_PAGES:
        with suppress(UnicodeDecodeError):
            found.add(_letters(data.decode(page)))
    return found


def _letters(name: str) -> str:
    """In a folder's name, Moodle leaves out some signs and turns others into spaces."""
    text = unicodedata.normalize("NFC", name).casefold()
    return "".join(sign for sign in text if unicodedata.category(sign)[0] in "LMN")

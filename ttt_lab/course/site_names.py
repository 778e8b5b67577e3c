"""What course sites put into the names of the files and folders that they hand out."""

import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import takewhile

from ttt_core.support.errors import InputError
from ttt_core.support.files import decoded
from ttt_lab.course.trees import Budget, Item
from ttt_lab.grading.players import NOT_DATA
from ttt_lab.marking.site_files import CANVAS, MOODLE

BLACKBOARD, BRIGHTSPACE, GRADESCOPE = "Blackboard", "Brightspace", "Gradescope"
_LATE = "(?P<late>LATE_|late_)?"
_CANVAS_END = r"(?:(?P<upload>\d{1,18})_(?P<own>.+)|(?:text|link)\.html)"
PATTERNS = [  # `own` is the name that the student gave the file
    (MOODLE, r"(?P<name>.+?)(?:_(?P<id>\d+))?_assignsubmission_[a-z\d]+(?:_(?P<own>.*))?"),
    (BLACKBOARD, r"(?P<name>.+?)_attempt_(?P<time>\d{4}(?:-\d\d){5})(?:_(?P<own>.+)|\.txt)?"),
    (BRIGHTSPACE, r"(?P<id>\d+)-\d+ - (?P<name>.+?) ?- (?P<time>[^-]*\d{4}.*?)(?: - (?P<own>.+))?"),
    (GRADESCOPE, r"(?P<name>submission_(?P<upload>\d{1,18}))"),
    (CANVAS, rf"{_LATE}(?P<name>anon_[A-Za-z\d]+)_{_CANVAS_END}"),
    (CANVAS, r"(?P<name>[^A-Z\s]*?)_?(?P<id>\d+)_question_\d+_(?P<upload>\d{1,18})_(?P<own>.+)"),
    (CANVAS, rf"(?P<name>[^A-Z\s]*?)_{_LATE}(?P<id>\d+)_{_CANVAS_END}"),
]
MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
BRIGHTSPACE_TIME = re.compile(r"(?i)([a-z]{3})[a-z.]* (\d\d?), (\d{4}) (\d\d?)\D?(\d\d)\s?([ap])m")


@dataclass(frozen=True)
class SiteName:
    item: Item
    site: str
    student: str
    id: str | None
    label: str  # the same for all the student's files and attempts, and for nobody else's
    own: str  # what the student called the file, if that is part of the name
    late: bool | None
    attempt: str  # the same for all the files of one attempt
    upload: int  # a larger one came later; 0 if that is not known


def site_names(items: Sequence[Item]) -> list[SiteName]:
    """Those of the items that have such a name. See `canvas_doubt` before trusting Canvas's."""
    names = [name for item in items if (name := _parsed(item))]
    users = _blackboard_users([name for name in names if name.site == BLACKBOARD])
    return [
        replace(name, student=users[name.label], id=users[name.label])
        if name.site == BLACKBOARD
        else name
        for name in names
    ]


def site_in(path: str, label: str) -> str:
    """The site that named a part of this path for the student with that label, if any did."""
    names = (_parsed(Item(part, part, [], is_folder=True)) for part in path.split("/"))
    return next((name.site for name in names if name and name.label == label), "")


def canvas_doubt(names: Sequence[SiteName]) -> str:
    """Why these may not be Canvas's, if anything. Its form is one that people use by accident."""
    names = [name for name in names if name.site == CANVAS]
    students = {(name.id, name.student) for name in names if name.id}
    files = [name for name in names if name.own]
    if len({student_id for student_id, _ in students}) < len(students):
        return "two students would have the same id"
    if _has_twins([(name.label, name.own) for name in files]):
        return "one student would have two files of the same name"
    agents = [name for name in files if not NOT_DATA.fullmatch(name.item.suffix)]
    numbers = Counter(name.label for name in agents)
    for label, number in numbers.most_common(1):
        is_course = re.fullmatch(r".*_(19|20)\d\d", label) and 2 * number >= len(agents)  # cs_2026
        is_task = len(students) > len({student for _, student in students}) == 1 and (
            re.fullmatch(r".*_\d", label)  # hw_1 beside hw_2
        )
        are_few = len(numbers) < 5 and len(agents) > 2 * len(numbers)
        if number > 1 and (is_course or is_task or are_few):
            return f"{number} files would be those of one student, {label}"
    return ""


def _has_twins(things: Sequence[object]) -> bool:
    return len(set(things)) < len(things)


def _parsed(item: Item) -> SiteName | None:
    for site, pattern in PATTERNS:
        match = re.fullmatch(pattern, item.name, re.DOTALL)
        if not match or (site == GRADESCOPE and not item.is_folder):
            continue
        part = match.groupdict()
        student, student_id, time = part["name"].strip(), part.get("id"), part.get("time") or ""
        label = f"{student}_{student_id}" if student_id else student
        return SiteName(
            item=item,
            site=site,
            student=student or label,
            id=student_id,
            label=label,
            own=part.get("own") or "",
            late=bool(part["late"]) if "late" in part else None,
            attempt=time,
            upload=_time(site, time) if time else int(part.get("upload") or 0),
        )
    return None


def _time(site: str, text: str) -> int:
    """As a number such as 20251009102200; 0 for a date in a form that we don't know."""
    if site == BLACKBOARD:
        return int(text.replace("-", ""))
    match = BRIGHTSPACE_TIME.match(text)
    if not match or match[1].lower() not in MONTHS:
        return 0
    month, (day, year, hour, minute) = match[1].lower(), map(int, match.groups()[1:5])
    hour = hour % 12 + (12 if match[6].lower() == "p" else 0)
    return int(f"{year}{MONTHS.index(month) + 1:02}{day:02}{hour:02}{minute:02}00")


def _blackboard_users(names: Sequence[SiteName]) -> dict[str, str]:
    """From each TITLE_USER to its user. Both may hold underscores, but a receipt names the user."""
    words = zip(*(name.label.split("_")[:-1] for name in names), strict=False)
    title = "".join(f"{same[0]}_" for same in takewhile(lambda same: len(set(same)) == 1, words))
    users = {name.label: name.label.removeprefix(title) for name in names}
    for name in names:
        if not name.own and not name.item.is_folder:
            with suppress(InputError):
                first_line = decoded(Budget().read(name.item.files[0]), "replace").split("\n")[0]
                user = first_line.strip().removesuffix(")").rpartition("(")[2]
                if user and name.label.endswith(f"_{user}"):
                    users[name.label] = user
    return users

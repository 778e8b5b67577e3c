"""Whose files are whose, going by the names that course sites give them."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from ttt_core.support.errors import InputError
from ttt_core.support.project import SETTINGS_FILE
from ttt_lab.course.trees import LARGEST_ZIP, Budget, File, in_folder, on_disk
from ttt_lab.report.outputs import RECORD

BLACKBOARD = re.compile(r"(?P<name>.+?)(?P<id>)_attempt_\d{4}(-\d\d){5}")  # after the task's title
SITES = [  # each has the student's name, and perhaps a number that tells namesakes apart
    BLACKBOARD,
    re.compile(r"(?P<name>.+?)_(?P<id>\d+)_assignsubmission_\w*"),  # Moodle
    re.compile(r"(?P<id>\d+)-\d+ - (?P<name>.+?) ?- "),  # Brightspace
    re.compile(r"(?P<name>\D.*?)(_LATE|_late)?_(?P<id>\d{3,})_(\d{3,}_|text\.|link\.)"),  # Canvas
    re.compile(r"(?P<name>submission_\d+)(?P<id>)$"),  # Gradescope
]
SEAT = re.compile(  # in a file's name, such as policy_p1 or tableX
    r"(?<=[a-z])[XO](?![a-zA-Z])"
    r"|(?i:[ _-]?(?<![a-z])(p(layer)?_?[012]|[xo]|first|second)(?![a-z\d]))"
)


@dataclass(frozen=True)
class Student:
    name: str
    path: str  # of their file or folder
    files: list[File]
    is_certain: bool = True  # or else these may be the instructor's or the site's own files
    is_typed: bool = False  # a single file from the command line, whatever its name ends in
    error: str = ""
    as_class: Sequence["Student"] = ()  # the other reading, should there be several agents


def students_in(given: str) -> list[Student]:
    """A file is one student's. A folder or a zip is a class, or one student's too."""
    path = Path(given)
    root = on_disk(given, (path.name or given,))
    try:
        if path.is_dir():
            name, files = path.resolve().name, in_folder(given)
        elif root.suffix == ".zip":
            name, files = path.stem, Budget().open(root)
        else:
            return [Student(_site_name(path.name)[0] or path.stem, given, [root], is_typed=True)]
    except InputError as error:
        return [Student(path.stem, given, [], error=str(error))]
    return _among(files, name, given)


def _among(files: list[File], name: str, path: str) -> list[Student]:
    while len(tops := {file.parts[0] for file in files}) == 1 and not _site_name(*tops)[0]:
        if len(files) == 1 or min(len(file.parts) for file in files) == 1:
            break
        files = [file.below(1) for file in files]  # a folder that only wraps the rest
    loose = [file for file in files if len(file.parts) == 1]
    has_code = any(file.suffix in (".py", ".ipynb") for file in loose)
    is_class = any(_site_name(top)[0] for top in tops) or sum(x.suffix == ".zip" for x in loose) > 1
    is_project = any(file.name in (SETTINGS_FILE, RECORD) for file in loose) and not is_class
    if is_project or not files or _site_name(name)[0]:
        return [Student(_site_name(name)[0] or name, path, files)]
    found = _by_top(files, name)
    return [Student(name, path, files, as_class=found)] if has_code and not is_class else found


def _by_top(files: list[File], name: str) -> list[Student]:
    """A student for each file or folder at the top, or for each name that a site gave those."""
    loose = [file for file in files if len(file.parts) == 1]
    titled = {x["name"] for file in files if (x := BLACKBOARD.match(file.parts[0]))}
    title = "".join(os.path.commonprefix(list(titled)).rpartition("_")[:2])  # noqa: RUF071
    groups: dict[tuple[str, str], list[File]] = defaultdict(list)
    stems = Counter(SEAT.sub("", file.name) for file in loose)
    for file in files:
        top, is_loose = file.parts[0], len(file.parts) == 1
        shared = SEAT.sub("", top) if is_loose and stems[SEAT.sub("", top)] == 2 else top
        who, number = _site_name(top)
        key = who.removeprefix(title) if who in titled else who, number
        groups[key if key[0] else (PurePosixPath(shared).stem if is_loose else top, "")].append(
            file
        )
    namesakes, found = Counter(key[0] for key in groups), []
    for (who, number), own in sorted(groups.items()):
        where = f"{own[0].folder}/{own[0].parts[0]}"
        if section := _section(own):
            found += _among(section, who, where)
        else:
            who += f" ({number})" * (namesakes[who] > 1 and bool(number))
            is_certain = len(own[0].parts) > 1 or bool(_site_name(own[0].parts[0])[0])
            found.append(Student(who or name, where, own, is_certain))
    return found


def _section(files: list[File]) -> list[File]:
    """The files of a folder or a zip that is itself a site's download, such as one section's."""
    if _site_name(files[0].parts[0])[0]:
        return []
    inner = [file.below(1) for file in files if len(file.parts) > 1]
    # A zip in a zip would have to be unpacked for a look, so only a large one is.
    if len(files) == 1 and (file := files[0]).suffix == ".zip" and not inner:
        try:
            is_worth_it = not file.depth or LARGEST_ZIP // 10 < file.size <= LARGEST_ZIP
            inner = Budget().open(file) if is_worth_it else []
        except InputError:
            return []
    tops = {file.parts[0] for file in inner}
    return inner if 2 * sum(bool(_site_name(top)[0]) for top in tops) > len(tops) else []


def _site_name(name: str) -> tuple[str, str]:
    found = next(filter(None, (site.match(name) for site in SITES)), None)
    return (found["name"], found["id"]) if found else ("", "")

"""A submission: one student's work, known by its place in a download and never by a name."""

import hashlib
import re
import zlib
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from ttt_core.support.errors import InputError
from ttt_lab.course.trees import LARGEST_ZIP, Budget, File, Item


@dataclass(frozen=True)
class Submission:
    student: str  # a name to show, which decides nothing
    place: str  # where it lies; on a course site's download, the same for all its attempts
    path: str  # of its file or folder, or of the first of them
    files: list[File]
    site: str = ""  # the course site that named its files
    id: str | None = None  # the site's
    late: bool | None = None  # None unless the site says
    is_labelled: bool = False  # the place ends in words that are its own in every download
    upload: int = 0  # a later attempt has a larger one
    earlier_attempts: int = 0
    team: str = ""  # teammates share it
    is_typed: bool = False  # a single file from the command line, whatever its name ends in
    assumed_in: str | None = None  # the download, if only its looks say that this is one student
    is_part: bool = False  # one of several agents in such a place, which may be several students'
    error: str = ""

    @classmethod
    def of(cls, item: Item, assumed_in: str | None = None) -> "Submission":
        return cls(item.stem, item.path, item.path, item.files, assumed_in=assumed_in)

    def digest(self) -> str:
        """The same for the same contents, zipped or not. It is empty if they can't be read."""
        try:
            hashes = sorted(_hashes(self.files, Budget()))
        except InputError:
            return ""
        return f"sha256-{hashlib.sha256(b''.join(hashes)).hexdigest()[:16]}"

    def checksum(self) -> str:
        """It tells uploads apart with no unpacking. Unlike `digest`, it can be forged."""
        budget = Budget()
        files = sorted((file.size, _crc(file, budget)) for file in self.files if file.name)
        return f"w-{hashlib.sha256(str(files).encode()).hexdigest()[:12]}"


def _crc(file: File, budget: Budget) -> int:
    if file.crc is not None:
        return file.crc
    with suppress(InputError):
        return zlib.crc32(budget.read(file, LARGEST_ZIP))
    return 0


def _hashes(files: list[File], budget: Budget) -> Iterator[bytes]:
    for file in files:
        if file.suffix == ".zip":
            yield from _hashes(budget.open(file), budget)
        elif file.name:
            yield hashlib.sha256(budget.read(file)).digest()


def as_word(name: str) -> str:
    """As it can be typed in any shell."""
    return re.sub(r"^-|[^\w./-]", "_", name.replace("\\", "/")).casefold()


def with_distinct_names(submissions: Sequence[Submission]) -> list[Submission]:
    """Namesakes get their id, or else the part of their place that tells them apart."""
    found = list(submissions)
    for rename in (_with_ids, _with_places, _with_numbers):
        _rename_namesakes(found, rename)
    return found


def _rename_namesakes(
    found: list[Submission], rename: Callable[[list[Submission]], list[str]]
) -> None:
    groups: dict[str, list[int]] = {}
    for at, submission in enumerate(found):
        groups.setdefault(as_word(submission.student), []).append(at)
    for group in (group for group in groups.values() if len(group) > 1):
        for at, name in zip(group, rename([found[at] for at in group]), strict=True):
            found[at] = replace(found[at], student=name)


def _with_ids(namesakes: list[Submission]) -> list[str]:
    ids = Counter(each.id for each in namesakes)
    return [
        f"{each.student} ({each.id})" if each.id and ids[each.id] == 1 else each.student
        for each in namesakes
    ]


def _with_places(namesakes: list[Submission]) -> list[str]:
    places = [each.place.split("/") for each in namesakes]
    shared = set.intersection(*map(set, places))
    names = []
    for each, parts in zip(namesakes, places, strict=True):
        own = "/".join(part for part in parts if part not in shared)
        if own and each.is_typed and not each.is_labelled:  # as in class/*/table.csv
            names.append(own)
        else:
            names.append(f"{each.student} ({own})" if own else each.student)
    return names


def _with_numbers(namesakes: list[Submission]) -> list[str]:
    return [f"{each.student} #{number}" for number, each in enumerate(namesakes, 1)]

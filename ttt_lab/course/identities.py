"""Finding a submission again in the gradebook or the pages that an earlier run wrote."""

import os
import re
import unicodedata
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from ttt_lab.course.entries import Entry
from ttt_lab.course.site_names import BRIGHTSPACE
from ttt_lab.marking.site_files import CANVAS, MOODLE


class Identity(NamedTuple):
    """A part that is empty is not known."""

    place: str  # from the folder of the gradebook or the pages, so that all can move together
    file: str  # as it was typed; it tells the agents of one submission apart
    label: str = ""  # whose it is on a course site; by this a later upload replaces an earlier one
    upload: int = 0
    author: str = ""  # of a hand-in
    is_part: bool = False  # its place may hold other students' work too
    is_lost: bool = False  # nothing is at its place any longer
    work: str = ""  # a checksum of its files
    earlier_work: tuple[str, ...] = ()  # those of the student's uploads that it has replaced


class Changes(NamedTuple):
    """What a run does to the rows or pages that are there. All numbers are indices."""

    found: dict[int, int]  # from the new to the old whose place they take
    outdated: set[int]  # the new that change nothing, as a later attempt is known
    replaced: set[int]  # the old that are left over from work that has been replaced


def identity_of(entry: Entry, folder: Path) -> Identity:
    submission = entry.submission
    place = submission.place
    with suppress(ValueError):  # on Windows, it may be on another drive
        place = os.path.relpath(place, folder).replace(os.sep, "/")
    return Identity(
        place=_tidy(place),
        file=_tidy(entry.file),
        label=label_of(submission.site, _tidy(place)) if submission.is_labelled else "",
        upload=submission.upload,
        author=_tidy(entry.facts.author) if entry.facts else "",
        is_part=submission.is_part,
    )


def label_of(site: str, place: str) -> str:
    """A place ends in NAME_ID. Names change, so the site and its number for the student decide."""
    name_and_id = place.rpartition("/")[2]
    number = re.search(r"_(\d+)$", name_and_id)
    if number and site in (CANVAS, MOODLE, BRIGHTSPACE):
        return f"{site} {number[1]}"
    return name_and_id


def changes(new: Sequence[Identity], old: Sequence[Identity]) -> Changes:
    known = [*old, *new]
    outdated = {at for at, each in enumerate(new) if any(_is_older(each, x) for x in known)}
    current = {at: each for at, each in enumerate(new) if at not in outdated}
    found: dict[int, int] = {}
    free = dict(enumerate(old))
    for is_match in (_is_same_file, _is_same_place, _is_same_label):  # the surest first
        for at, each in current.items():
            if at not in found:
                was = next((was for was, other in free.items() if is_match(each, other)), None)
                if was is not None:
                    found[at] = was
                    del free[was]
    replaced = {
        was
        for was, other in free.items()
        if any(_replaces(each, other, old) for each in current.values())
    }
    return Changes(found, outdated, replaced)


def _is_older(new: Identity, other: Identity) -> bool:
    """Moodle doesn't number its uploads, so there we remember the work that was replaced."""
    if not _is_same_label(new, other):
        return False
    if new.upload:
        return new.place != other.place and new.upload < other.upload
    return new.work in other.earlier_work


def _replaces(new: Identity, other: Identity, old: Sequence[Identity]) -> bool:
    """Whether all that lies at the other's place was graded again, or a later upload has come."""
    if new.place == other.place:
        return _may_be_one(new, other)
    if not _is_same_label(new, other):
        return False
    if new.upload:
        return new.upload > other.upload
    is_known = any(_is_same_label(new, each) and each.work == new.work for each in old)
    return bool(new.work and other.work) and not is_known


def _is_same_file(new: Identity, old: Identity) -> bool:
    """From two folders, the same words may name two files. Their places then lie apart."""
    if new.file != old.file or not _may_be_one(new, old):
        return False
    return old.is_lost or _is_within(new.place, old.place) or _is_within(old.place, new.place)


def _is_same_place(new: Identity, old: Identity) -> bool:
    return new.place == old.place and not new.is_part and _may_be_one(new, old)


def _is_same_label(new: Identity, old: Identity) -> bool:
    return bool(new.label) and new.label == old.label


def _may_be_one(new: Identity, old: Identity) -> bool:
    """Every hand-in has the same name, so two students' may have been saved to one place."""
    return bool(new.label) or not new.author or not old.author or new.author == old.author


def _is_within(inner: str, outer: str) -> bool:
    return f"{inner}/".startswith(f"{outer}/")


def _tidy(name: str) -> str:
    """As it comes back from a cell of the gradebook."""
    text = " ".join(name.split()).encode(errors="replace").decode()
    return unicodedata.normalize("NFC", text).lstrip("'")

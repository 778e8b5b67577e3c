"""`--feedback`: a page for each submission, which names nobody else and keeps a person's edits."""

import hashlib
import re
from collections.abc import Sequence
from contextlib import suppress
from itertools import count as numbers
from pathlib import Path
from typing import NamedTuple

from ttt_core.support.errors import InputError
from ttt_core.support.files import decoded, read_bytes, write_files
from ttt_lab.course.entries import Entry
from ttt_lab.course.identities import Identity, identity_of, is_outdated, is_replaced, matches
from ttt_lab.course.pages import page_of
from ttt_lab.support.wording import count, first_few

SUFFIX = "-feedback.html"
EDITED = "-feedback-edited.html"
STAMP = re.compile(
    r"<!-- ttt ([\w/]+) (\w*) (\w*) (\d{1,18}) (\w*) (\w+) -->\n?"
)  # an identity, and a checksum


class _Earlier(NamedTuple):
    path: Path
    identity: Identity
    written: str  # the checksum of the page as we wrote it
    is_edited: bool


def is_page(name: str) -> bool:
    return name.endswith((SUFFIX, EDITED))


def write_feedback(folder: Path, entries: Sequence[Entry]) -> list[str]:
    """Return sentences on what was done.

    An edited page stays until there is something new to say. Then it is kept beside the new one.
    """
    groups: dict[tuple[str, str], list[Entry]] = {}
    for entry in sorted(entries, key=lambda entry: entry.file):
        part = entry.file if entry.submission.is_part else ""
        groups.setdefault((entry.submission.place, part), []).append(entry)
    new = [_hidden(identity_of(group[0], folder)) for group in groups.values()]
    old = [page for path in sorted(folder.glob(f"*{SUFFIX}")) if (page := _earlier(path))]
    found = matches(new, [page.identity for page in old])
    taken = {page.path.name.casefold() for page in old}  # some disks ignore case

    pages: dict[Path, bytes] = {}
    copies: dict[Path, bytes] = {}
    for at, group in enumerate(groups.values()):
        text = page_of(group)
        if at in found:
            earlier = old[found[at]]
            is_same = earlier.is_edited and earlier.written == _checksum(text)
            if is_same or is_outdated(new[at], earlier.identity):
                continue
            path, is_edited = earlier.path, earlier.is_edited
        else:
            path = _free_path(folder, group[0].submission.student, SUFFIX, taken)
            is_edited = path.exists()  # it has no stamp, so anyone may have written in it
        if is_edited:
            taken |= {each.name.casefold() for each in folder.glob(f"*{EDITED}")}
            copy = _free_path(folder, path.name.removesuffix(SUFFIX), EDITED, taken)
            copies[copy] = read_bytes(path)
        stamp = " ".join(map(str, [*new[at][:5], _checksum(text)]))
        pages[path] = f"{text}<!-- ttt {stamp} -->\n".encode(errors="replace")

    write_files(copies | pages)
    for at, page in enumerate(old):
        if at not in found.values() and not page.is_edited and is_replaced(page.identity, new):
            page.path.unlink()
    told = [f"Wrote {count(len(pages), 'page')} in {folder}."]
    if left := len(groups) - len(pages):
        told.append(f"Left {count(left, 'page')} with your edits, or with a later attempt.")
    if copies:
        names = first_few([path.name for path in copies])
        told.append(f"What you may have written in earlier pages is kept in {names}.")
    return told


def _earlier(path: Path) -> _Earlier | None:
    with suppress(InputError):
        text = decoded(read_bytes(path), "replace")
        if stamp := STAMP.search(text):
            place, file, label, upload, author, written = stamp.groups()
            is_edited = _checksum(text.replace(stamp[0], "", 1)) != written
            identity = Identity(place, file, label, int(upload), author)
            return _Earlier(path, identity, written, is_edited)
    return None


def _free_path(folder: Path, student: str, suffix: str, taken: set[str]) -> Path:
    stem = re.sub(r"[^\w-]+", "_", student).strip("_")[:60]
    names = (f"{stem}-{number}{suffix}" if number > 1 else stem + suffix for number in numbers(1))
    name = next(name for name in names if name.casefold() not in taken)
    taken.add(name.casefold())
    return folder / name


def _hidden(identity: Identity) -> Identity:
    """A page goes to a student, who need not see the instructor's folders."""

    def hidden(text: str) -> str:
        return text and _checksum(text)[:8]

    return identity._replace(
        place="/".join(map(hidden, identity.place.split("/"))),
        file=hidden(identity.file),
        label=hidden(identity.label),
        author=hidden(identity.author),
    )


def _checksum(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16]

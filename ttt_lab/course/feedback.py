"""`--feedback`: a page for each submission, which names nobody else and keeps a person's edits."""

import hashlib
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import count as numbers
from pathlib import Path
from typing import NamedTuple

from ttt_core.support.errors import InputError
from ttt_core.support.files import decoded, read_bytes, write_files
from ttt_lab.course.entries import Entry
from ttt_lab.course.identities import Identity, changes, identity_of
from ttt_lab.course.pages import Links, index_of, page_of, row_keys, with_marks
from ttt_lab.course.points import MarkedRow
from ttt_lab.support.wording import count, first_few

SUFFIX, EDITED = "-feedback.html", "-feedback-edited.html"
PDF, EDITED_PDF = "-feedback-report.pdf", "-feedback-report-edited.pdf"
INDEX = "index.html"
STAMP = re.compile(
    r"<!-- ttt ([\w/]+) (\w*) (\w*) (\d{1,18}) (\w*) (\w+) -->\n?"
)  # an identity, and a checksum
PDF_STAMP = re.compile(r"<!-- report (\w+) -->")  # the checksum of the PDF as we copied it
FROM_A_GRADEBOOK = "<!-- with the marks of a gradebook -->\n"
NOBODY = Identity("index", "")


class _Page(NamedTuple):
    path: Path
    identity: Identity
    text: str  # without its stamp
    written: str  # the checksum of the page as we wrote it

    @property
    def is_edited(self) -> bool:
        return _checksum(self.text) != self.written


def is_page(name: str) -> bool:
    return name.endswith((SUFFIX, EDITED, PDF, EDITED_PDF))


def is_feedback(names: Sequence[str]) -> bool:
    """Whether these are the files of a feedback folder."""
    return any(map(is_page, names)) and all(is_page(name) or name == INDEX for name in names)


def check_needs_no_gradebook(folder: Path) -> None:
    """A run that lacks the folder's gradebook would take its marks and comments off the pages."""
    pages = filter(None, map(_earlier, [folder / INDEX, *folder.glob(f"*{SUFFIX}")]))
    if any(FROM_A_GRADEBOOK in page.text for page in pages):
        raise InputError(
            f"The pages in {folder} have the marks and comments of a gradebook. Give --csv with "
            "that gradebook, or give --feedback another folder."
        )


def write_feedback(
    folder: Path, entries: Sequence[Entry], rows: Sequence[MarkedRow], *, has_gradebook: bool
) -> list[str]:
    """Return sentences on what was done. Every page there gets the marks that its row has now.

    An edited page stays until there is something new to say. Then it is kept beside the new one.
    """
    groups: dict[tuple[str, str], list[Entry]] = {}
    for entry in sorted((each for each in entries if each.row_key), key=lambda each: each.file):
        part = entry.file if entry.submission.is_part else ""
        groups.setdefault((entry.submission.place, part), []).append(entry)
    new = [_hidden(identity_of(group[0], folder)) for group in groups.values()]
    old = [page for path in sorted(folder.glob(f"*{SUFFIX}")) if (page := _earlier(path))]
    found, outdated, replaced = changes(new, [page.identity for page in old])
    pages = _Folder(folder, old, {row.key: row for row in rows}, has_gradebook)

    renewed = set()
    for at, group in enumerate(groups.values()):
        if at not in outdated:
            renewed.add(pages.add(group, new[at], old[found[at]] if at in found else None))
    for at, page in enumerate(old):
        if at in replaced and not page.is_edited:
            pages.remove(page)
        elif page.path not in renewed:
            pages.refresh(page)
    pages.add_index(rows)
    return pages.write()


class _Folder:
    """Gathers the changes, so that the pages are written together or not at all."""

    def __init__(
        self, path: Path, old: Sequence[_Page], rows: Mapping[str, MarkedRow], has_gradebook: bool
    ) -> None:
        self._path, self._rows, self._has_gradebook = path, rows, has_gradebook
        self._taken = {page.path.name.casefold() for page in old}  # some disks ignore case
        self._taken |= {each.name.casefold() for each in path.glob("*-edited.*")}
        self._texts: dict[Path, str] = {}  # of every page that there will be
        self._contents: dict[Path, bytes] = {}
        self._pdfs: dict[Path, Path] = {}  # where each comes from
        self._copies: dict[Path, Path] = {}  # likewise, for a person's versions
        self._removed: list[Path] = []
        self._left = 0

    def add(self, group: list[Entry], identity: Identity, earlier: _Page | None) -> Path:
        student = group[0].submission.student
        path = earlier.path if earlier else _free_path(self._path, student, SUFFIX, self._taken)
        text = with_marks(page_of(group), self._rows)
        source = next((entry.pdf for entry in group if entry.pdf), None)
        text += self._add_pdf(_pdf_beside(path), source, earlier)
        self._put(path, text, identity, earlier)
        return path

    def refresh(self, page: _Page) -> None:
        """For a page whose submission is not graded in this run."""
        self._texts[page.path] = page.text
        if (text := with_marks(page.text, self._rows)) != page.text:
            self._put(page.path, text, page.identity, page)

    def remove(self, page: _Page) -> None:
        self._removed.append(page.path)
        self._add_pdf(_pdf_beside(page.path), None, page)

    def add_index(self, rows: Sequence[MarkedRow]) -> None:
        links = {}
        for path, text in self._texts.items():
            pdf = _pdf_beside(path).name if PDF_STAMP.search(text) else ""
            links[path.name] = Links(row_keys(text), pdf)
        self._put(self._path / INDEX, index_of(rows, links), NOBODY, _earlier(self._path / INDEX))

    def write(self) -> list[str]:
        for path, source in (*self._copies.items(), *self._pdfs.items()):  # one in memory at a time
            write_files({path: read_bytes(source)})
        write_files(self._contents)
        for path in self._removed:
            path.unlink(missing_ok=True)
        pages = count(len(self._contents.keys() - {self._path / INDEX}), "page")
        told = [f"Wrote {pages} in {self._path}. Its {INDEX} is for you, and names every student."]
        if self._left:
            told.append(f"Left {count(self._left, 'page')} with your edits.")
        if self._copies:
            names = first_few([path.name for path in self._copies])
            told.append(f"What you may have written in earlier files is kept in {names}.")
        return told

    def _put(self, path: Path, text: str, identity: Identity, earlier: _Page | None) -> None:
        if self._has_gradebook and FROM_A_GRADEBOOK not in text:
            text += FROM_A_GRADEBOOK
        self._texts[path] = text
        if earlier and earlier.is_edited and earlier.written == _checksum(text):
            self._left += 1
            return
        if earlier.is_edited if earlier else path.exists():  # with no stamp, it may be anyone's
            self._keep_copy(path, SUFFIX if path.name != INDEX else ".html", EDITED)
        stamp = " ".join(map(str, [*identity[:5], _checksum(text)]))
        self._contents[path] = f"{text}<!-- ttt {stamp} -->\n".encode(errors="replace")

    def _add_pdf(self, path: Path, source: Path | None, earlier: _Page | None) -> str:
        """Return its stamp. A PDF with a marker's notes stays until the student's own changes."""
        stamp = PDF_STAMP.search(earlier.text) if earlier else None
        copied = stamp[1] if stamp else None
        new = _checksum(read_bytes(source)) if source else None
        if new != copied or not path.exists():
            if path.exists() and _checksum(read_bytes(path)) not in (copied, new):
                self._keep_copy(path, PDF, EDITED_PDF)
            if source:
                self._pdfs[path] = source
            else:
                self._removed.append(path)
        return f"<!-- report {new} -->\n" if new else ""

    def _keep_copy(self, path: Path, suffix: str, edited: str) -> None:
        copy = _free_path(self._path, path.name.removesuffix(suffix), edited, self._taken)
        self._copies[copy] = path


def _pdf_beside(page: Path) -> Path:
    return page.with_name(page.name.removesuffix(SUFFIX) + PDF)


def _earlier(path: Path) -> _Page | None:
    with suppress(InputError):
        text = decoded(read_bytes(path), "replace")
        if stamp := STAMP.search(text):
            place, file, label, upload, author, written = stamp.groups()
            identity = Identity(place, file, label, int(upload), author)
            return _Page(path, identity, text.replace(stamp[0], "", 1), written)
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


def _checksum(content: str | bytes) -> str:
    data = content.encode(errors="replace") if isinstance(content, str) else content
    return hashlib.sha256(data).hexdigest()[:16]

"""`--csv`: a row for each student's agent. A later run updates its own rows, and adds new ones.

The book is also the memory of earlier runs: their rubric, their flags and what they verified.
"""

import os
import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import webencodings

from ttt_core.game.board import tic_tac_toe
from ttt_core.support.errors import InputError
from ttt_core.support.files import decoded, read_bytes, read_text, write_files
from ttt_lab.course.columns import (
    OF_AN_ENTRY,
    OF_VERIFYING,
    Cells,
    cells_of,
    columns_with,
    text_cell,
)
from ttt_lab.course.comparisons import compare_rows, json_in, standing_of
from ttt_lab.course.confirming import doubt_earlier_work
from ttt_lab.course.entries import Entry
from ttt_lab.course.identities import Identity, changes, identity_of
from ttt_lab.course.points import MarkedRow, mark_rows
from ttt_lab.course.read_options import Given
from ttt_lab.course.rows import identity_in, row_key
from ttt_lab.course.sheet import CHECKSUMS, TYPED_EARLIER, Row, Sheet, find_heading, read_sheet
from ttt_lab.course.verify import Rerun
from ttt_lab.marking.rubric import Rubric, read_rubric
from ttt_lab.support.errors import error_context
from ttt_lab.support.wording import count, first_few

SIGNS = ({"submission", CHECKSUMS}, {"student", "file", "verdict", "fingerprint"})  # either will do
RULES = re.compile(r" rules=(\w+)$")  # ends a standing, unless the game is tic-tac-toe
RETIRED = "Another row now has this student's grade."
Known = dict[Path, tuple[str, str]]  # a file or a folder, and its student and place


def is_gradebook(data: bytes) -> bool:
    return _heading(decoded(data[:100_000], "replace")) is not None


class Gradebook:
    """With no path, it starts empty and is kept only in memory."""

    def __init__(self, path: Path | None, rubric_path: Path | None = None) -> None:
        self.path, self._folder = path, path.parent if path else Path()
        self._sheet = _open(path, Rubric())
        self.rubric_path = rubric_path or self._earlier_rubric()
        self.rubric = read_rubric(self.rubric_path) if self.rubric_path else Rubric()
        self._sheet = _open(path, self.rubric)
        self._told: list[str] = []

    def known_submissions(self) -> Known:
        """The places and files of the rows that no course site has named."""
        sheet, known = self._sheet, Known()
        for row in sheet.rows:
            identity = identity_in(sheet, row, self._folder)
            if identity.place and not sheet.get(row, "id") and not identity.upload:
                within = self._folder / identity.place
                place, file = within.resolve(), Path(identity.file).resolve()
                student = sheet.untouched(row, "student") or place.stem
                for each in (place, file) if file.is_relative_to(place) else (place,):
                    known[each] = student, within.as_posix()
        return known

    def rules_hash(self) -> str | None:
        """That of its game, or None if it has no grade yet."""
        sheet = self._sheet
        for row in sheet.rows:
            if named := RULES.search(sheet.get(row, "standing")):
                return named[1]
        has_grades = any(standing_of(sheet, row).seats for row in sheet.rows)
        return tic_tac_toe().rules_hash if has_grades else None

    def earlier_flags(self) -> Given:
        cells = (json_in(self._sheet, row, "read_with") for row in self._sheet.rows)
        return {key: given for cell in cells for key, given in cell.items()}

    def update(self, entries: Sequence[Entry]) -> list[MarkedRow]:
        """Put in these entries, and then work out the points of every row."""
        # Grading can take an hour, and a person may have saved marks in the meantime.
        sheet = self._sheet = _open(self.path, self.rubric)
        sheet.add_columns()
        if entries:
            self._enter(sorted(entries, key=lambda x: (x.submission.student.casefold(), x.file)))
        compare_rows(sheet)
        if self.rubric_path:
            cell = text_cell(_from_folder(self.rubric_path, self._folder))
            for row in filter(sheet.is_tracked, sheet.rows):
                sheet.update(row, {"rubric": cell})
        return mark_rows(sheet, self.rubric)

    def write(self) -> list[str]:
        """Return sentences on what was done."""
        if not self.path:
            return []
        # Without the byte order mark, Excel would misspell every name with an accent.
        # It splits a file at tabs only if that is in UTF-16, so the encoding stays as it was.
        earlier = read_bytes(self.path) if self.path.is_file() else b""
        encoding = webencodings.decode(earlier, "utf-8")[1].name
        write_files({self.path: f"\ufeff{self._sheet.text()}".encode(encoding, "replace")})
        told = [f"Wrote {self.path}, with {count(len(self._sheet.rows), 'row')}.", *self._told]
        if moved := self._sheet.moved:
            told.append(
                f"New results took the place of {count(moved, 'cell')} that you may have typed "
                f"in. That text is now in the column {TYPED_EARLIER}."
            )
        return told

    def _earlier_rubric(self) -> Path | None:
        sheet = self._sheet
        names = (sheet.untouched(row, "rubric") for row in sheet.rows if sheet.is_tracked(row))
        name = next(filter(None, names), None)
        if name and not (self._folder / name).is_file():
            raise InputError(
                f"{self.path} has points by the rubric {name}, which is no longer there. "
                "Give --rubric with its new place."
            )
        return self._folder / name if name else None

    def _enter(self, entries: list[Entry]) -> None:
        sheet, rows = self._sheet, list(self._sheet.rows)
        new = [
            identity_of(entry, self._folder)._replace(work=entry.submission.checksum())
            for entry in entries
        ]
        old = [identity_in(sheet, row, self._folder) for row in rows]
        found, outdated, replaced = changes(new, old)
        resubmitted = []
        for at, entry in enumerate(entries):
            if at in found:
                row, was = rows[found[at]], old[found[at]]
                if self._renew(row, entry, _with_earlier_work(new[at], was, old), was):
                    resubmitted.append(entry.submission.student)
            elif at not in outdated:
                sheet.rows.append(row := [])
                self._fill(row, entry, new[at])
        for at in replaced:
            _retire(sheet, rows[at])

        touched = replaced | set(found.values())
        if left := sum(bool(each.file) for at, each in enumerate(old) if at not in touched):
            added = count(len(entries) - len(found) - len(outdated), "row")
            self._told.append(f"This run added {added}, and did not touch {left:,} earlier.")
        if resubmitted:
            self._told.append(f"Other files replaced the work of {first_few(resubmitted)}.")
        if outdated:
            students = first_few([entries[at].submission.student for at in sorted(outdated)])
            self._told.append(f"It has a later attempt of {students}, and keeps that.")

    def _renew(self, row: Row, entry: Entry, new: Identity, old: Identity) -> bool:
        """Return whether its files are others now. A flag can give another agent from the same."""
        sheet = self._sheet
        fingerprint = sheet.get(row, "fingerprint")
        self._fill(row, entry, new)
        if old.work:
            has_other_files = (new.upload, new.work) != (old.upload, old.work)
        else:  # an older gradebook has no checksum of the files
            has_other_files = bool(old.place) and (new.upload, new.place) != (old.upload, old.place)
        if has_other_files or sheet.get(row, "fingerprint") != fingerprint:
            doubt_earlier_work(sheet, row, self.rubric)
        return has_other_files

    def _fill(self, row: Row, entry: Entry, identity: Identity) -> None:
        """What was verified, and the flags that a file was read with, outlast this run."""
        sheet, kept = self._sheet, list[str]()
        verified = sheet.get(row, "verified_files")
        if verified and not entry.verdict and verified == entry.submission.digest():
            kept += OF_VERIFYING
            if rerun := json_in(sheet, row, "rerun"):
                entry.take(Rerun(**rerun))
        if not entry.mark:
            kept.append("read_with")
        sheet.update(row, {k: v for k, v in cells_of(entry, identity).items() if k not in kept})
        entry.row_key = row_key(sheet, row)


def _with_earlier_work(new: Identity, replaced: Identity, old: Sequence[Identity]) -> Identity:
    """Only an upload that has an owner and no number needs that memory."""
    if not new.label or new.upload:
        return new
    earlier = {work for each in old if each.label == new.label for work in each.earlier_work}
    return new._replace(earlier_work=tuple(sorted((earlier | {replaced.work}) - {new.work, ""})))


def _open(path: Path | None, rubric: Rubric) -> Sheet:
    """Any other file is refused: `--csv *.csv` would replace the first student's work."""
    columns = columns_with(rubric)
    if path and path.is_dir():
        raise InputError(f"{path} is a folder. Give --csv the name of a file.")
    if not path or not path.is_file() or not path.stat().st_size:
        return Sheet(columns, [CHECKSUMS])
    heading = _heading(read_text(path, errors="replace"))
    if not heading:
        raise InputError(
            f"{path} is there already, and is not a gradebook as we write it. Give --csv another "
            "name, or move that file away."
        )
    text = read_text(path)
    with error_context(str(path)):
        return read_sheet(text, *heading, columns)


def _from_folder(path: Path, folder: Path) -> str:
    with suppress(ValueError):  # on Windows, it may be on another drive
        return os.path.relpath(path, folder).replace(os.sep, "/")
    return path.resolve().as_posix()


def _heading(text: str) -> tuple[int, str] | None:
    return next(filter(None, (find_heading(text, signs) for signs in SIGNS)), None)


def _retire(sheet: Sheet, row: Row) -> None:
    """The row of an agent that its submission no longer has."""
    if not sheet.is_edited(row):
        sheet.rows = [other for other in sheet.rows if other is not row]
        return
    kept = ("student", "id", "file", "submission", "site", "work", "earlier_work")
    cells: Cells = {column: "" for column in OF_AN_ENTRY if column not in kept}
    sheet.update(row, cells | {"error": RETIRED})

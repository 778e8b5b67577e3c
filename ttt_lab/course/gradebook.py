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
    COMMENT,
    OF_AN_ENTRY,
    OF_VERIFYING,
    Cells,
    cells_of,
    column_of,
    columns_with,
    text_cell,
)
from ttt_lab.course.comparisons import compare_rows, json_in, standing_of
from ttt_lab.course.entries import Entry
from ttt_lab.course.identities import Identity, identity_of, is_outdated, is_replaced, matches
from ttt_lab.course.points import RETIRED, MarkedRow, key_of, mark_rows
from ttt_lab.course.read_options import Given
from ttt_lab.course.sheet import CHECKSUMS, TYPED_EARLIER, Row, Sheet, find_heading, read_sheet
from ttt_lab.course.verify import Rerun
from ttt_lab.marking.rubric import Rubric, read_rubric
from ttt_lab.support.errors import error_context
from ttt_lab.support.wording import count, first_few

SIGNS = ({"submission", CHECKSUMS}, {"student", "file", "verdict", "fingerprint"})  # either will do
RULES = re.compile(r" rules=(\w+)$")  # ends a standing, unless the game is tic-tac-toe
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
            identity = _identity(sheet, row, self._folder)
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
        new = [identity_of(entry, self._folder) for entry in entries]
        old = [_identity(sheet, row, self._folder) for row in rows]
        found, outdated, renewed = matches(new, old), [], []
        for at, entry in enumerate(entries):
            if at not in found:
                sheet.rows.append(row := [])
            elif is_outdated(new[at], old[found[at]]):
                outdated.append(entry.submission.student)
                continue
            else:
                row = rows[found[at]]
            before = self._work_in(row)
            self._fill(row, entry, new[at])
            if self._has_typed_marks(row) and before not in (None, self._work_in(row)):
                renewed.append(entry.submission.student)

        left = 0
        for at in sorted(set(range(len(rows))) - set(found.values())):
            if old[at].place and is_replaced(old[at], new):
                _retire(sheet, rows[at])
            elif old[at].file:
                left += 1
        if left:
            added = count(len(entries) - len(found), "row")
            self._told.append(f"This run added {added}, and did not touch {left:,} earlier.")
        if outdated:
            self._told.append(f"It has a later attempt of {first_few(outdated)}, and keeps that.")
        if renewed:
            self._told.append(
                f"What you typed for {'; '.join(renewed)} stays, but was for earlier work. "
                "Look at it again."
            )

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
        entry.row_key = key_of(sheet, row)

    def _work_in(self, row: Row) -> tuple[str, ...] | None:
        """It changes with a new upload, or with other code or another agent in the same place."""
        sheet = self._sheet
        if not sheet.get(row, "measured"):
            return None
        upload = sheet.get(row, "submission").rpartition("@")[2]
        return upload, sheet.get(row, "code"), sheet.get(row, "fingerprint")

    def _has_typed_marks(self, row: Row) -> bool:
        columns = ("points", COMMENT, *map(column_of, self.rubric.items))
        return any(self._sheet.typed(row, column) for column in columns)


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


def _identity(sheet: Sheet, row: Row, folder: Path) -> Identity:
    """A row with no `submission`, as in an older gradebook, is known by its file alone."""
    file, author = sheet.get(row, "file"), sheet.untouched(row, "author")
    match = re.fullmatch(r"(.*) @(\d{1,18})", sheet.get(row, "submission"))
    if not match:
        return Identity("", file, is_lost=True)
    place, label = match[1], match[1].rpartition("/")[2]
    within = folder / place
    is_there = os.path.exists(within) or any(map(os.path.isfile, within.parents))  # noqa: PTH110
    return Identity(place, file, label, int(match[2]), author, is_lost=not is_there)


def _retire(sheet: Sheet, row: Row) -> None:
    """The row of an agent that its submission no longer has."""
    if not sheet.is_edited(row):
        sheet.rows = [other for other in sheet.rows if other is not row]
        return
    kept = ("student", "id", "file", "submission")
    cells: Cells = {column: "" for column in OF_AN_ENTRY if column not in kept}
    sheet.update(row, cells | {"error": RETIRED})

"""A CSV file that we write and a person edits. Nothing that the person typed is ever lost.

Each row of ours ends in a checksum of each cell as we wrote it, which shows what was typed since.
"""

import csv
import io
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

from ttt_core.support.errors import InputError
from ttt_lab.course.checksums import BLANK, as_cell, checksum_of, checksums_in, column_key, plain
from ttt_lab.course.split_cells import realigned
from ttt_lab.grading.foreign.cells import decimal_mark
from ttt_lab.tables import SEPARATORS, as_text, cells_of

CHECKSUMS, TYPED_EARLIER = "checksums", "typed_earlier"
TOP = 50  # lines in which the heading may stand
Row = list[str]


@dataclass
class Sheet:
    columns: Sequence[str]  # ours
    heading: Row = field(default_factory=list)  # with a person's columns, in their order
    above: list[Row] = field(default_factory=list)
    rows: list[Row] = field(default_factory=list)
    separator: str = ","
    decimal_mark: str = "."
    moved: int = 0  # cells that went into the column typed_earlier

    def get(self, row: Row, column: str) -> str:
        return plain(self._cell(row, column))

    def untouched(self, row: Row, column: str) -> str:
        """A cell of ours; nothing if it has been typed over."""
        return "" if self.is_tracked(row) and self._is_typed(row, column) else self.get(row, column)

    def typed(self, row: Row, column: str) -> str:
        """What a person has put into a cell."""
        return self.get(row, column) if self._is_typed(row, column) else ""

    def is_tracked(self, row: Row) -> bool:
        return self._checksums(row) is not None

    def has_written(self, row: Row, column: str) -> bool:
        """Whether we put anything into that cell, whatever it holds now."""
        return (self._checksums(row) or {}).get(column_key(column), BLANK) != BLANK

    def is_edited(self, row: Row) -> bool:
        ours = self._index(CHECKSUMS)
        untouched = {self._index(name) for name in self.columns if not self._is_typed(row, name)}
        return any(cell.strip() for at, cell in enumerate(row) if at not in {ours, *untouched})

    def update(self, row: Row, cells: Mapping[str, str | float]) -> None:
        """What was typed into a cell stays there until our own value changes. Then it is moved."""
        is_tracked = self.is_tracked(row)
        if not is_tracked and self.get(row, CHECKSUMS):
            self._move_aside(row, CHECKSUMS)
        checksums = dict(self._checksums(row) or {})
        for column, value in cells.items():
            new = self._written(value)
            checksum = checksum_of(new)
            is_new = not is_tracked or checksum != checksums.get(column_key(column), BLANK)
            is_typed = (
                self._is_typed(row, column) and checksum_of(self._cell(row, column)) != checksum
            )
            if is_typed and is_new:
                self._move_aside(row, column)
            if not is_typed or is_new:
                self._put(row, column, new)
            checksums[column_key(column)] = checksum
        self._put(row, CHECKSUMS, as_cell(checksums))

    def offer(self, row: Row, cells: Mapping[str, str | float]) -> None:
        """For marks: what was typed stays, even where we come to agree, until it is cleared."""
        checksums = dict(self._checksums(row) or {})
        for column, value in cells.items():
            if self._is_typed(row, column):
                checksums.pop(column_key(column), None)
            else:
                self._put(row, column, self._written(value))
                checksums[column_key(column)] = checksum_of(self._written(value))
        self._put(row, CHECKSUMS, as_cell(checksums))

    def once_ours(self, row: Row) -> list[str]:
        """The columns that we no longer write, in which this row still has a value of ours."""
        checksums = self._checksums(row) or {}
        names = (plain(name) for name in self.heading)
        return [
            name for name in names if name not in self.columns and column_key(name) in checksums
        ]

    def add_columns(self) -> None:
        """Put each of ours that is lacking in its place, or last if that would upset a formula."""
        rows = [self.heading, *self.rows]
        has_formula = any(cell.startswith("=") for row in [*self.above, *rows] for cell in row)
        at = -1
        for column in self.columns:
            if (found := self._index(column)) is not None:
                at = found
            elif has_formula:
                self._put([], column, "")
            else:
                at += 1
                for row in (row for row in rows if len(row) >= at):
                    row.insert(at, "")
                self.heading[at] = as_text(column)

    def text(self) -> str:
        """In quotes, text stays whole where a spreadsheet splits at other signs than we do."""

        def written(cell: str, bare: str) -> str:
            return cell if re.fullmatch(bare, cell) else '"' + cell.replace('"', '""') + '"'

        lines = [[written(cell, r"[\d.]*") for cell in row] for row in self.above]
        lines.append([written(name, r"\w*") for name in self.heading])
        for row in self.rows:
            padded = row + [""] * (len(self.heading) - len(row))
            lines.append([written(cell, r"[\d.]*") for cell in padded])
        return "".join(self.separator.join(line) + "\r\n" for line in lines)

    def _move_aside(self, row: Row, column: str) -> None:
        earlier = self._cell(row, TYPED_EARLIER)
        self._put(row, TYPED_EARLIER, f"{earlier}\n{column}: {self._cell(row, column)}".strip())
        self.moved += 1

    def _index(self, column: str) -> int | None:
        return _indices(tuple(self.heading), tuple(self.columns)).get(column)

    def _cell(self, row: Row, column: str) -> str:
        at = self._index(column)
        return "" if at is None or at >= len(row) else row[at]

    def _put(self, row: Row, column: str, cell: str) -> None:
        if (at := self._index(column)) is None:
            at = max(map(len, [self.heading, *self.rows]))  # past any column that has no name
            self.heading += [""] * (at - len(self.heading)) + [as_text(column)]
        row += [""] * (at + 1 - len(row))
        row[at] = cell

    def _written(self, value: str | float) -> str:
        return value if isinstance(value, str) else str(value).replace(".", self.decimal_mark)

    def _checksums(self, row: Row) -> Mapping[str, str] | None:
        return checksums_in(self.get(row, CHECKSUMS))

    def _is_typed(self, row: Row, column: str) -> bool:
        """Without checksums, anything may have been."""
        cell, checksums = self._cell(row, column), self._checksums(row) or {}
        return bool(cell.strip()) and checksum_of(cell) != checksums.get(column_key(column))


def find_heading(text: str, wanted: set[str]) -> tuple[int, str] | None:
    """Where the first line with all these names starts, and its separator."""
    start = 0
    for line in text.split("\n", TOP)[:TOP]:
        for separator in SEPARATORS:
            if wanted <= {cell.lower() for cell in cells_of(line[:10_000], separator)}:
                return start, separator
        start += len(line) + 1
    return None


def read_sheet(text: str, start: int, separator: str, columns: Sequence[str]) -> Sheet:
    try:
        above, (heading, *rows) = (
            list(csv.reader(io.StringIO(part), delimiter=separator, strict=True))
            for part in (text[:start], text[start:])
        )
    except csv.Error as error:
        raise InputError(f"A quotation mark is out of place ({error}).") from None
    if twice := [
        name for name in (*columns, CHECKSUMS) if list(map(plain, heading)).count(name) > 1
    ]:
        raise InputError(f"Two columns are called {twice[0]}. Give your own another name.")
    sheet = Sheet(columns, heading, above, rows, separator)
    names = list(map(plain, heading))
    if CHECKSUMS in names:
        sheet.rows = rows = [realigned(row, names, names.index(CHECKSUMS)) for row in rows]
    sheet.decimal_mark = decimal_mark(sheet.get(row, "score") for row in rows) or "."
    return sheet


@lru_cache(maxsize=8)
def _indices(heading: tuple[str, ...], ours: tuple[str, ...]) -> dict[str, int]:
    """A heading may be ours in other letter case, unless we have one that is spelled just so."""
    names = list(map(plain, heading))
    loose = {name.casefold(): at for at, name in enumerate(names) if name not in ours}
    wanted = (*ours, CHECKSUMS, TYPED_EARLIER)
    found = {name: loose[name.casefold()] for name in wanted if name.casefold() in loose}
    return found | {name: names.index(name) for name in names}

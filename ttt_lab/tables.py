"""CSV files as spreadsheets save them: any separator, column order, letter case or title rows."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass
from itertools import product
from pathlib import Path

from ttt_core.support.errors import InputError
from ttt_core.support.files import read_text

SEPARATORS = ",;\t|"
MOST_LINES = 1_000_000


@dataclass(frozen=True)
class Table:
    columns: Sequence[str]  # in lower case
    separator: str
    rows: Mapping[int, Mapping[str, str]]  # by line number, counting from 1
    too_long: Set[int] = frozenset()  # the lines with cells beyond the last named column

    def line(self, values: Mapping[str, object]) -> str:
        """A further row, in this table's own layout, without a line end."""
        text = io.StringIO()
        writer = csv.writer(text, delimiter=self.separator, lineterminator="")
        writer.writerow(values.get(column, "") for column in self.columns)
        return text.getvalue()


def read_table(
    path: Path, *layouts: Sequence[str], advice: str, most_lines: int = MOST_LINES
) -> Table | None:
    """The rows below the first line that names all the columns of a layout; None if it is blank."""
    # Our own values are ASCII, so a legacy code page can only affect someone's notes.
    text = read_text(path, errors="replace")
    if text.count("\n") > most_lines:
        raise InputError(f"{path.name} has more than the limit of {most_lines:,} lines.")
    lines = text.split("\n")
    nearest = (0, list(layouts[0]))  # how many names a line had, and which it lacked
    any_name = re.compile("|".join(name for names in layouts for name in names), re.IGNORECASE)
    for at in (at for at, line in enumerate(lines) if any_name.search(line)):
        for separator, wanted in product(SEPARATORS, layouts):
            columns = [name.lower() for name in _cells(lines[at].removeprefix("#"), separator)]
            missing = [name for name in wanted if name not in columns]
            nearest = max(nearest, (len(wanted) - len(missing), missing), key=lambda near: near[0])
            if missing:
                continue
            if twice := [name for name in wanted if columns.count(name) > 1]:
                raise InputError(f"{path.name}, line {at + 1}: two columns are called {twice[0]}.")
            return _table(columns, separator, _rows(lines, at + 1, separator, len(columns)))
    if text.strip():
        raise InputError(
            f"{path.name} has no heading row with the columns {', '.join(nearest[1])}; it starts "
            f"with {text.strip()[:200].split(chr(10))[0][:50]!r}. {advice}"
        )
    return None


def _table(columns: list[str], separator: str, found: Iterable[tuple[int, list[str]]]) -> Table:
    rows, too_long = {}, set()
    width = max(n for n, name in enumerate(columns, 1) if name)
    for number, cells in found:
        if any(cells) and [cell.lower() for cell in cells] != columns:
            rows[number] = dict(zip(columns, cells, strict=False))
            if any(cells[width:]):
                too_long.add(number)
    return Table(columns, separator, rows, too_long)


def _rows(lines: list[str], at: int, separator: str, width: int) -> Iterator[tuple[int, list[str]]]:
    """Each row and its line number. A cell with line breaks is believed only if it closes soon and
    gives one whole row, so that a stray quotation mark can't swallow the rows after it."""
    while at < len(lines):
        cells, length = _cells(lines[at], separator), 1
        if lines[at].count('"') % 2:
            odd = (n for n, line in enumerate(lines[at + 1 : at + 20], 2) if line.count('"') % 2)
            span = next(odd, 1)
            joined = _cells(" ".join(lines[at : at + span]), separator)
            whole_rows = sum(line.count(separator) >= width - 1 for line in lines[at : at + span])
            if len(joined) == width and whole_rows <= 1:
                cells, length = joined, span
        yield at + 1, cells
        at += length


def _cells(line: str, separator: str) -> list[str]:
    try:
        cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
    except csv.Error:  # such as a gigantic field
        cells = [line]
    return [cell.strip() for cell in cells]

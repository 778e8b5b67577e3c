"""CSV files as spreadsheets save them: any separator, column order, letter case or title rows."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from ttt_core.support.errors import InputError

SEPARATORS = ",;\t|"
MOST_LINES = 1_000_000
_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
# A formula, a number, a time, a date or a truth value.
NOT_TEXT = re.compile(
    rf"[=+@-]|[\W\d]*\d[\W\d]*(e[+-]?\d+|[ap]m|{_MONTH}[\W\d]*)?$|{_MONTH}\W*\d+$|(true|false)$",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Table:
    columns: Sequence[str]  # in lower case
    separator: str
    rows: Mapping[int, Mapping[str, str]]  # by line number, counting from 1
    heading: int = 0  # its line number

    def line(self, values: Mapping[str, object]) -> str:
        """A further row, in this table's own layout, without a line end."""
        text = io.StringIO()
        writer = csv.writer(text, delimiter=self.separator, lineterminator="")
        writer.writerow(values.get(column, "") for column in self.columns)
        return text.getvalue()


def parse_table(text: str, name: str, wanted: Sequence[str], advice: str) -> Table | None:
    """The rows below the first line that names all these columns; None if the text is blank."""
    if text.count("\n") > MOST_LINES:
        raise InputError(f"{name} has more than the limit of {MOST_LINES:,} lines.")
    lines, lacking = text.split("\n"), list(wanted)  # the fewest names that a line has lacked
    any_name = re.compile("|".join(wanted), re.IGNORECASE)
    for at in (at for at, line in enumerate(lines) if any_name.search(line)):
        for separator in SEPARATORS:
            columns = [cell.lower() for cell in cells_of(lines[at].removeprefix("#"), separator)]
            if missing := [column for column in wanted if column not in columns]:
                lacking = min(lacking, missing, key=len)
                continue
            if twice := [column for column in wanted if columns.count(column) > 1]:
                raise InputError(f"{name}, line {at + 1}: two columns are called {twice[0]}.")
            found = rows_from(lines, at + 1, separator, len(columns))
            return Table(columns, separator, _rows(columns, found), heading=at + 1)
    if text.strip():
        raise InputError(
            f"{name} has no heading row with the columns {', '.join(lacking)}; it starts "
            f"with {text.strip()[:200].split(chr(10))[0][:50]!r}. {advice}"
        )
    return None


def _rows(columns: list[str], found: Iterable[tuple[int, list[str]]]) -> dict[int, dict[str, str]]:
    return {
        number: dict(zip(columns, cells, strict=False))
        for number, cells in found
        if any(cells) and not _is_heading(cells, columns)
    }


def _is_heading(cells: list[str], columns: Sequence[str]) -> bool:
    return [cell.lower() for cell in cells] == list(columns)


def with_columns(text: str, table: Table, values: Mapping[str, str]) -> str:
    """A table's text with more columns, which have these values in every row.

    Lines only get longer. The columns go beyond the longest row, which may hold someone's note.
    """
    lines, separator = text.split("\n"), table.separator
    found = list(rows_from(lines, table.heading, separator, len(table.columns)))
    found.insert(0, (table.heading, list(table.columns)))
    width, added = max(len(cells) for _, cells in found), Table(list(values), separator, {})
    last_lines = [number - 1 for number, _ in found[1:]] + [len(lines)]
    for (first, cells), last in zip(found, last_lines, strict=True):
        is_heading = _is_heading(cells, table.columns)
        has_open_quote = "".join(lines[first - 1 : last]).count('"') % 2 and not is_heading
        if any(cells) and not has_open_quote:
            more = separator.join(values) if is_heading else added.line(values)
            lines[last - 1] += separator * (width - len(cells) + 1) + more
    return "\n".join(lines)


def rows_from(
    lines: list[str], at: int, separator: str, width: int, keep_spaces: bool = False
) -> Iterator[tuple[int, list[str]]]:
    """Each row and its line number. A cell with line breaks is believed only if it closes soon and
    gives one whole row, so that a stray quotation mark can't swallow the rows after it."""
    while at < len(lines):
        cells, length = cells_of(lines[at], separator, keep_spaces), 1
        if lines[at].count('"') % 2:
            odd = (n for n, line in enumerate(lines[at + 1 : at + 20], 2) if line.count('"') % 2)
            span = next(odd, 1)
            joined = cells_of(" ".join(lines[at : at + span]), separator, keep_spaces)
            whole_rows = sum(line.count(separator) >= width - 1 for line in lines[at : at + span])
            if not width or (len(joined) == width and whole_rows <= 1):
                cells, length = joined, span
        yield at + 1, cells
        at += length


def cells_of(line: str, separator: str, keep_spaces: bool = False) -> list[str]:
    """Spaces are kept where they may be a board's empty squares, but never before a quoted cell."""
    skip = not keep_spaces or f'{separator} "' in line or line.lstrip(" ").startswith('"')
    try:
        cells = next(csv.reader([line], delimiter=separator, skipinitialspace=skip), [])
    except csv.Error:  # such as a gigantic field
        cells = [line]
    return cells if keep_spaces else [cell.strip() for cell in cells]


def as_text(cell: str) -> str:
    """Someone's text on one line, marked so that no spreadsheet takes it for anything else."""
    cell = " ".join(cell.split())
    return f"'{cell}" if NOT_TEXT.match(cell) else cell

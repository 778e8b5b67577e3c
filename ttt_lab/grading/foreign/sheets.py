"""The rows of a table in text, with any heading or none."""

import re
from contextlib import suppress
from functools import cache
from itertools import islice, zip_longest
from typing import Any

import numpy as np

from ttt_core.support.errors import InputError
from ttt_lab.grading.foreign import headings
from ttt_lab.grading.foreign.cells import decimal_mark, number
from ttt_lab.grading.foreign.nested import is_by_number, numbered
from ttt_lab.grading.foreign.rows import MOST_ROWS, Row, Rows, Unclear, at_most
from ttt_lab.grading.foreign.spelling import flat, has_board
from ttt_lab.support.wording import count
from ttt_lab.tables import SEPARATORS, cells_of, rows_from

TOP = 50  # lines in which a heading may stand
LONGEST_LINE = 20_000
PAIR = re.compile(r"\s*\(?[0-3], ?[0-3]\)?\s*")
TOO_LONG = "It has more cells than the heading. Leave out row names, and quote any comma."


def tables(text: str) -> list[Rows]:
    at_most(text.count("\n"), MOST_ROWS, "lines")
    lines = text.split("\n")
    if max(map(len, lines)) > LONGEST_LINE and (table := _long_lines(text)):
        return [table]
    at_most(max(map(len, lines)), LONGEST_LINE, "characters in a line")
    top = list(islice((n for n, line in enumerate(lines) if line.strip(" ,;\t")), TOP))
    for at in top:
        for separator in SEPARATORS:
            heading = cells_of(lines[at].removeprefix("#"), separator)
            if len(heading) > 1 and has_board([flat(heading[0])]) and _is_squares(heading[0]):
                return _unnamed(lines, top)  # the rows have begun
            if named := headings.choose(heading):
                found = _below(lines, at, separator, heading, named)
                if named.is_ours or has_board([row.fields for row in found.rows[:200]]):
                    return [found]
    return _unnamed(lines, top)


def _long_lines(text: str) -> Rows | None:
    """An array that is indexed by the board's number, saved with all the boards on one line."""
    text = text.strip(" \t\n,;[]")
    has_decimal_commas = "." not in text and re.search(r"\d[; \t]+-?\d+,\d", text)
    text = text.replace(",", "." if has_decimal_commas else " ").replace(";", " ")
    with suppress(ValueError):
        lines = np.array([line.split() for line in text.split("\n") if line.strip()], float)
        matrix = lines.reshape(-1, 9) if lines.shape == (1, 9 * 3**9) else lines.T
        if is_by_number(matrix):
            return numbered(matrix)
    return None


def _is_squares(cell: str) -> bool:
    return not re.search(r"(?i)[^\W\dxob_]{3}", cell.replace("None", ""))


def _below(
    lines: list[str], at: int, separator: str, heading: list[str], named: headings.Columns
) -> Rows:
    width = max(n for n, name in enumerate(heading, 1) if name)
    rows, faults, again = [], {}, [name.lower() for name in heading]
    for line, cells in rows_from(lines, at + 1, separator, len(heading), keep_spaces=True):
        tidy = [cell.strip().lower() for cell in cells]
        if any(tidy[width:]):
            faults[f"line {line}"] = TOO_LONG
        elif any(tidy) and tidy != again:
            cells += [""] * (width - len(cells))
            rows.append(Row(f"line {line}", [cells[n] for n in named.used]))
    return Rows(
        _with_numbers(rows, separator),
        kinds=named.kinds,
        is_ours=named.is_ours,
        has_chances=named.has_chances,
        notes=named.notes,
        faults=faults,
    )


def _unnamed(lines: list[str], top: list[int]) -> list[Rows]:
    """Every column counts, but for row numbers; a title or a heading is passed over."""
    bare = re.sub(r'"[^"\n]*"', "", "\n".join(lines[n] for n in top[-5:]))
    # A line that starts with a bare list is taken whole, as the commas in that separate no cells.
    usual = "\t" if bare.lstrip().startswith(("(", "[")) else ","
    separator = next((mark for mark in "\t;" if mark in bare), usual)
    found = rows_from(lines, 0, separator, 0, keep_spaces=True)
    rows = [Row(f"line {line}", [*cells]) for line, cells in found if "".join(cells).strip()]
    if len(rows) >= 3**9 - 1:
        with suppress(ValueError):  # as np.savetxt writes an array
            texts = (" ".join(row.fields).replace(",", ".").split() for row in rows)
            if is_by_number(matrix := np.array(list(texts), float)) and matrix.shape[1] != 10:
                return [numbered(matrix[len(rows) == 3**9 + 1 :])]  # under 0,1,2,...
    for skipped in range(min(len(rows), 5)):
        body = rows[skipped:]
        counted = [row.fields[0].strip() for row in body]
        start = int(counted[:1] == ["1"])
        if len(body) > 2 and counted == [str(start + n) for n in range(len(body))]:
            shorter = [Row(row.place, row.fields[1:]) for row in body]
            body = shorter if has_board([flat(row.fields) for row in shorter[:200]]) else body
        sample = [flat(row.fields) for row in body[:200]]
        is_data = has_board(sample[:1]) or counted[0].isdigit()
        if is_data and has_board(sample):
            note = f"Passed over: {count(skipped, 'line')} above the first board."
            return [Rows(_with_numbers(body, separator), notes=[note] if skipped else [])]
    return []


def _with_numbers(rows: list[Row], separator: str) -> list[Row]:
    """Read the numbers after the first cell. Text stays, and so do digits that may be a board."""
    # A row and a column look like a number with a decimal comma, but not in every row.
    columns = zip_longest(*(row.fields for row in rows), fillvalue="")
    found = [[cell for cell in dict.fromkeys(column) if cell.strip()] for column in columns][1:]
    pairs = {
        cell
        for column in found
        if len(found) < 9 and all(map(PAIR.fullmatch, column))
        for cell in column
    }
    cells = (cell for column in found for cell in column if cell not in pairs)
    mark = decimal_mark(cells) or ("," if separator == ";" else None)

    @cache
    def read(cell: str) -> list[Any]:
        if cell in pairs or re.fullmatch(r"\s*[0-3-]{9,}\s*|\s*", cell):
            return [cell]
        try:
            return [number(cell, mark)]
        except InputError as error:
            return [Unclear(str(error))] if "comma" in str(error) else flat(cell)

    return [
        Row(place, [*flat(first), *(x for cell in rest for x in read(cell))])
        for place, (first, *rest) in rows
    ]

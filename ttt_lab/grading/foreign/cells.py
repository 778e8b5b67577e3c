"""Numbers in a table's cells, as programs and spreadsheets of any country write them."""

import math
import re
from collections.abc import Iterable

from ttt_core.support.errors import InputError

_TIDY = str.maketrans({"−": "-", "∞": "inf"} | dict.fromkeys(" '’\xa0\u202f"))
_GROUPED = {
    mark: re.compile(rf"[+-]?[1-9]\d{{0,2}}(\{mark}\d{{3}})+(\{other}\d*)?")
    for mark, other in (".,", ",.")
}
BLANKS = {"", "nan", "na", "n/a", "none", "null"}


def decimal_mark(cells: Iterable[str]) -> str | None:
    """A dot or a comma, if any cell settles it. The cell 1,234 doesn't, and 0,5 does."""
    for cell in (cell.translate(_TIDY).strip("()") for cell in cells if len(cell) < 400):
        found = re.fullmatch(r"[+-]?[\d.,]*?([.,])\d+([eE][+-]?\d+)?", cell)
        if found and ("." in cell) == ("," in cell):
            return found[1]
        if found and not _GROUPED[found[1]].fullmatch(cell):
            return found[1]
    return None


def number(cell: str, mark: str | None) -> float:
    """A cell's value; NaN if it is blank. `mark` is the table's decimal mark, if known."""
    text = cell.translate(_TIDY)
    if text.lower() in BLANKS:
        return math.nan
    if text.startswith("(") and text.endswith(")"):  # the accounting format
        text = f"-{text[1:-1]}"
    if mark is None and _GROUPED[","].fullmatch(text):
        raise InputError(f"is {cell}, where the comma could mark decimals or thousands")
    thousands = "." if mark == "," else ","
    if _GROUPED[thousands].fullmatch(text):
        text = text.replace(thousands, "")
    try:
        return float(text.replace(",", "."))
    except ValueError:
        raise InputError(f"is {cell[:30]!r}, not a number") from None

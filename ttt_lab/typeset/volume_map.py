"""The table that opens a volume. Each study shows one row, and the export knows it by its head."""

import re
from collections.abc import Iterable

from ttt_lab.typeset.formulas import Lifted

HEADINGS = ("Question", "Method", "Judge", "Answer")
COLUMN_SHARES, TYPE_RATIO = (21, 17, 16, 46), 0.8  # it has to fit a page


def one_row(cells: Iterable[str]) -> str:
    """As a table in Markdown."""
    formulas = Lifted()  # they are lifted out before a table is read, so their bars stay as typed
    texts = (formulas.lift(" ".join(cell.split()), markdown=True) for cell in cells)
    row = [formulas.as_typed(re.sub(r"\\?\|", r"\\|", text)) for text in texts]
    return "\n".join(f"| {' | '.join(line)} |" for line in (HEADINGS, [":--"] * len(row), row))

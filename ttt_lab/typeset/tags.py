"""What a cell's tags and first line say about its place in a report."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

if TYPE_CHECKING:  # kernels import this module, and do without nbformat
    from nbformat import NotebookNode

SHOW_CODE, SUMMARY = "show-code", "summary"
PROMPT = (
    "*Double-click here and replace this line with your own thoughts. "
    "Until you do, the report leaves this cell out.*"
)


def tags(cell: NotebookNode) -> list[str]:
    return list(cell.metadata.get("tags", []))


def place_of(cell: NotebookNode, number: int) -> str:
    return str(cell.metadata.get("ttt_place", f"cell {number}"))


def notebook_at(place: str) -> str:
    return place.rpartition(",")[0]


def is_try_it(cell: NotebookNode) -> bool:
    return cell.cell_type == "code" and bool(re.match(r"\s*#\s*Try it:", cell.source))


def is_empty_discussion(cell: NotebookNode) -> bool:
    """Whether it has no more than the prompt and a heading; a long heading is someone's text."""
    rest = re.sub(r"\A\s*#+( [^\s:.]+){1,6} *(\n|\Z)", "", cell.source.replace(PROMPT, ""))
    return "discussion" in tags(cell) and not rest.strip()

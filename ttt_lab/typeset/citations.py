"""Check the citations of notebooks that have not yet run."""

from collections.abc import Sequence
from pathlib import Path

from nbformat import NotebookNode

from ttt_core.support.errors import InputError
from ttt_lab.typeset import marks
from ttt_lab.typeset.document import assemble
from ttt_lab.typeset.elements import CITATION
from ttt_lab.typeset.references import References
from ttt_lab.typeset.remarks import Faults
from ttt_lab.typeset.tags import place_of
from ttt_lab.typeset.unrun import foreseen


def check_citations(cells: Sequence[NotebookNode], bib_paths: Sequence[Path]) -> None:
    """Refuse a damaged .bib file, and all keys that the files lack.

    In code, only the strings that plainly end up as Markdown count, since "a[@id]" may as well be
    an XPath. A citation that gets there in another way is checked when the report is typeset.
    """
    references = References(bib_paths)
    _, faults = references.entries, []
    for number, cell in enumerate(cells, 1):
        place = place_of(cell, number)
        for key in _keys(cell) if "@" in cell.source else ():
            try:
                references.cite([key])
            except InputError as error:
                faults.append(f"{place}: {error}")
    if faults:
        raise Faults(faults)


def _keys(cell: NotebookNode) -> list[str]:
    found = (x for node, _ in assemble([foreseen(cell)]).passages for x in node.find_all(CITATION))
    return [key for citation in found for key, _ in marks.sources(citation)]

"""What a reader sees on opening a study: its set-ups, with the computed prose folded away."""

import builtins
import re
from pathlib import Path
from symtable import symtable

import nbformat
import pytest

from ttt_lab.typeset.tags import is_try_it

STUDIES = sorted(Path(__file__).parents[2].glob("notebooks/studies/*.ipynb"))


@pytest.mark.parametrize("path", STUDIES, ids=lambda path: path.stem)
def test_prose_is_folded_away(path):
    """Cells that an author has added don't count."""
    for cell in nbformat.read(path, 4).cells:
        is_folded = cell.metadata.get("jupyter", {}).get("source_hidden")
        if re.fullmatch(r"\d\d-\d+", cell.id) and cell.cell_type == "code" and not is_folded:
            assert not re.search(r"nb\.(say|map_row)\(", cell.source), cell.id


def widget_cells():
    """A "Try it" cell shows a widget if it ends by calling one of these."""
    shows = re.compile(r"\.(play|lab|learn|step_through|join|board)\([^\n]*\)$")
    for path in [*STUDIES, STUDIES[0].parents[1] / "05_play.ipynb"]:
        for cell in nbformat.read(path, 4).cells:
            if is_try_it(cell) and shows.search(cell.source):
                yield pytest.param(cell.source, id=f"{path.stem}-{cell.id}")


@pytest.mark.parametrize("source", list(widget_cells()))
def test_a_widgets_cell_needs_no_other_cell(source):
    """Or the advice after a restart, to run its cell again, would end in a NameError."""
    tables, needed = [top := symtable(source, "cell", "exec")], set()
    for table in tables:
        tables += table.get_children()
        needed |= {x.get_name() for x in table.get_symbols() if x.is_global() and x.is_referenced()}
    made = {x.get_name() for x in top.get_symbols() if x.is_assigned() or x.is_imported()}
    assert not needed - made - set(dir(builtins))

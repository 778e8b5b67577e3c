import re
from pathlib import Path

import nbformat
import pytest
from bs4 import BeautifulSoup
from nbformat.v4 import new_code_cell, new_notebook

from ttt_lab.cli import main
from ttt_lab.report.seals import seal_of


def as_cells(cells):
    return [new_code_cell(cell) if isinstance(cell, str) else cell for cell in cells]


class Author:
    """Writes notebooks in the scratch project, and builds them."""

    def __init__(self, capsys):
        self._capsys, self.said = capsys, ""

    def write(self, name, *cells, sealed=False):
        """A sealed notebook counts as one of the project's own."""
        notebook = new_notebook(cells=as_cells(cells))
        if sealed:
            notebook.metadata["ttt"] = {"seal": seal_of(notebook)}
        path = Path("notebooks", f"{name}.ipynb")
        path.parent.mkdir(exist_ok=True)
        nbformat.write(notebook, path)

    def edit(self, name, *cells):
        """Replace the cells as JupyterLab would, which keeps the metadata."""
        notebook = nbformat.read(path := Path("notebooks", f"{name}.ipynb"), 4)
        notebook.cells = as_cells(cells)
        nbformat.write(notebook, path)

    def build(self, *arguments, status=0):
        """The notebooks that ran."""
        returned = main(list(arguments or ["report"]))
        self.said = "".join(self._capsys.readouterr())
        assert returned == status, self.said
        return sorted(re.findall(r"Running (\w+)\.ipynb", self.said))

    @property
    def report(self):
        html = Path("report/report.html").read_text(encoding="utf-8")
        return " ".join(BeautifulSoup(html, "html.parser").body.get_text().split())


@pytest.fixture
def author(project, capsys):
    return Author(capsys)


@pytest.fixture
def join_notebooks(project):
    """Make the report's notebooks one, so that a build starts only one kernel."""

    def join():
        paths = sorted(project.glob("notebooks/0*.ipynb"))
        cells = [cell for path in paths for cell in nbformat.read(path, 4).cells]
        for path in paths:
            path.unlink()
        nbformat.write(new_notebook(cells=cells), paths[0])

    return join

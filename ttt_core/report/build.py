"""`ttt report`: check the settings, run the notebooks, export them, and only then write files."""

from base64 import b64decode
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from nbformat import NotebookNode
from nbformat.v4 import new_notebook

from ttt_core.errors import InputError
from ttt_core.files import SETTINGS_FILE
from ttt_core.learning.settings_file import load_file
from ttt_core.report import outputs
from ttt_core.report.cells import is_empty_discussion
from ttt_core.report.execute import execute, read_notebook
from ttt_core.report.exporter import ReportExporter
from ttt_core.report.spelling import WORD_LIST, misspellings
from ttt_core.report.watch import check_one_agent


@dataclass(frozen=True)
class Built:
    figures: int
    notes: list[str]
    misspellings: list[str]


def build(project: Path, tell: Callable[[str], None] = print) -> Built:
    about = load_file(project / SETTINGS_FILE).report
    folder = project / "notebooks"
    found = {path: read_notebook(path) for path in sorted(folder.glob("[!._]*.ipynb"))}
    # JupyterLab's scratch notebooks and copies would otherwise end up in the report.
    drafts = [path for path in found if not path.name[0].isdigit() or "-Copy" in path.name]
    notebooks = {p: nb for p, nb in found.items() if p not in drafts and _part(nb) in about.parts}
    if not notebooks:
        raise InputError(f"There are no notebooks such as 01_game.ipynb in {folder}.")

    execute(notebooks, tell)
    check_one_agent(notebooks.values())

    tell("Typesetting")
    cells = [cell for notebook in notebooks.values() for cell in notebook.cells]
    whole = new_notebook()
    whole.cells = [NotebookNode({**cell, "id": f"cell-{n}"}) for n, cell in enumerate(cells)]
    given = {"report": about, "metadata": {"name": "report", "path": str(folder)}}
    pdf, resources = ReportExporter().from_notebook_node(whole, given)
    document, figures = resources["document"], _figures(cells)
    typos = misspellings(document, about, project / WORD_LIST)
    outputs.publish(project, pdf, resources["html"], figures)

    notes = list(document.notes)
    notes += [f"{p.name} is left out: name it like 07_mine.ipynb to have it in." for p in drafts]
    if not about.author:
        notes.append(f"The title page has no author yet. Add your name to {SETTINGS_FILE}.")
    if empty := [cell.metadata.ttt_place for cell in cells if is_empty_discussion(cell)]:
        notes.append(f"Your own discussion is still to be written in {'; '.join(empty)}.")
    return Built(len(figures) // 2, notes, typos)


def _part(notebook: NotebookNode) -> int:
    return int(notebook.metadata.get("ttt", {}).get("part", 1))


def _figures(cells: list[NotebookNode]) -> dict[str, bytes]:
    """The files of the figures that were shown with `notebook.figure`."""
    files = {}
    for output in (output for cell in cells for output in cell.get("outputs", ())):
        if name := output.get("metadata", {}).get("ttt", {}).get("figure"):
            files[f"{name}.png"] = b64decode(output.data["image/png"])
            files[f"{name}.svg"] = output.data["image/svg+xml"].encode()
    return files

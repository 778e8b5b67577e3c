"""Each cell of ours stands alone, so nothing that an author's cell does changes our sentences."""

import ast
import os
import re
import shutil
from pathlib import Path

import in_process
import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_notebook

from ttt_lab.cli import main
from ttt_lab.report import build
from ttt_lab.report.seals import code_cells, is_sealed

ROOT = Path(__file__).parents[2]
REPORT = sorted(ROOT.glob("notebooks/0[1-6]_*.ipynb"))
STUDIES = sorted(ROOT.glob("notebooks/studies/*.ipynb"))[1:-1]  # the first and last have no code
IMPORTS = {"nb", "ttt", "replace"}
SMALL = """
[training]
epochs = 2
[exploration]
seeds = 6
[learning_rates]
seeds = 6
[appendix]
seeds = 6
"""
MEDDLING = """
import os, matplotlib.pyplot, pandas
matplotlib.pyplot.style.use("dark_background")
matplotlib.pyplot.rcParams["font.size"] = 30
pandas.set_option("display.float_format", "{:.0f}".format)
history = nb.part1().history
history["expected_score"] = 0
os.chdir(os.sep)
"""


def ours(path):
    notebook = nbformat.read(path, 4)
    if not is_sealed(notebook):
        reason = (
            f"{path.name} has an author's code; if it is ours, seal it with ttt_lab.report.seals"
        )
        (pytest.fail if os.getenv("TTT_REQUIRE_DEFAULTS") else pytest.skip)(reason)
    return notebook


def names(cell, use):
    nodes = ast.walk(ast.parse(cell.source))
    return {node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, use)}


@pytest.mark.parametrize("path", REPORT, ids=lambda path: path.stem)
def test_a_cell_reads_only_the_imports_and_what_it_assigns(path):
    for cell in code_cells(ours(path)):
        assert names(cell, ast.Load) - names(cell, ast.Store) <= IMPORTS, cell.id


@pytest.mark.parametrize("path", STUDIES, ids=lambda path: path.stem)
def test_the_studies_are_sealed(path):
    assert code_cells(ours(path))


def test_no_variable_style_or_folder_of_an_authors_changes_the_report(join_notebooks, no_workers):
    """The plain report is built in this process, and the meddled one in a real kernel."""
    shutil.copy(ROOT / "references.bib", ".")
    shutil.copy(ROOT / "notebooks/board.png", "notebooks")
    Path("settings.toml").write_text(SMALL)
    notebooks = {path.name: ours(path) for path in REPORT}

    def built():
        for name, notebook in notebooks.items():
            nbformat.write(notebook, Path("notebooks", name))
        join_notebooks()
        assert main(["report"]) == 0
        return Path("report/report.html").read_bytes()

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(build, "execute", in_process.execute)
        before = built()
    taken = {"max", "min", "sum", "list", "len", "run", "settings", "network_run"}
    for notebook in notebooks.values():
        cells = code_cells(notebook)
        taken = taken.union(*(names(cell, ast.Store) for cell in cells))
        for cell in cells:
            cell.source += f"\n{' = '.join(sorted(taken))} = 'not yours'"
        notebook.cells.insert(notebook.cells.index(cells[0]) + 1, new_code_cell(MEDDLING))
    assert built() == before


def test_part_1_runs_on_screen_with_the_cells_that_its_report_leaves_out(project, rough_figures):
    plain = "initial_q = 0\nreward_loss = -1\nsymmetry = false\n"
    Path("settings.toml").write_text(SMALL.replace("epochs = 2\n", f"epochs = 2\n{plain}"))
    notebook = ours(ROOT / "notebooks/02_q_learning.ipynb")
    cells = [cell for cell in notebook.cells if cell.cell_type == "code"]
    in_process.run_cells(cells, project / "notebooks")
    shown = str([cell.get("outputs") for cell in notebook.cells])
    assert "SARSA</td>" in shown and "textbook" not in shown.lower()


def test_a_notebook_behaves_like_a_notebook(author):
    author.write(
        "01_a",
        new_code_cell("from ttt_core import notebook as nb\nbest, seen = 'first', [1]", id="01-1"),
        "best = 'second'; seen += [2]; run = settings = network_run = 'mine'",
        new_code_cell("print(best, seen, run)", id="01-2"),
    )
    author.build()
    assert "second [1, 2] mine" in author.report


def test_a_name_from_a_try_it_cell_is_explained(project, capsys):
    cells = [new_code_cell("# Try it: a guess.\n%pwd\ntrial = 1"), new_code_cell("trial + 1")]
    nbformat.write(new_notebook(cells=cells), "notebooks/01_a.ipynb")
    assert main(["report"]) == 1
    said = capsys.readouterr().err
    assert "`trial` comes from 01_a.ipynb, cell 1, which the build skips" in said


def test_the_cells_are_short_and_mostly_open():
    lines = {True: 0, False: 0}
    for cell in (cell for path in REPORT for cell in ours(path).cells):
        if cell.cell_type == "code":
            is_folded = cell.metadata.get("jupyter", {}).get("source_hidden", False)
            lines[is_folded] += len(cell.source.splitlines())
            assert is_folded or len(cell.source.splitlines()) <= 16, cell.id
        assert not re.search(r"\[(Figure|Table|Section|Equation)\]", cell.source), cell.id
    assert lines[True] < lines[False] / 2

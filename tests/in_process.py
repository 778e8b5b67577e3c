"""Run notebooks in the test's own process, for tests of what a report says.

Starting a kernel and importing our code into it takes longer than a small report's cells do.
`test_cells.py` shows that this gives the same report as a real kernel.
"""

import builtins
import io
import sys
from contextlib import chdir, contextmanager

import matplotlib
import pytest
from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.capture import capture_output
from matplotlib.figure import Figure
from nbformat.v4 import new_output
from traitlets.config import Config

from ttt_lab.plots.style import render
from ttt_lab.report import build
from ttt_lab.report.execute import to_run


@contextmanager
def ipython_in(folder):
    with chdir(folder), matplotlib.rc_context(), pytest.MonkeyPatch.context() as patch:
        patch.setitem(sys.modules, "__main__", sys.modules["__main__"])  # IPython replaces it
        patch.setattr(builtins, "display", None, raising=False)  # and adds this
        config = Config({"HistoryManager": {"enabled": False}})
        try:
            yield InteractiveShell.instance(config=config)
        finally:
            InteractiveShell.clear_instance()


def run_cells(cells, folder):
    """Fill in the outputs of these code cells. An error in one fails the test."""
    with ipython_in(folder) as shell:
        for count, cell in enumerate(cells, 1):
            with capture_output() as captured:
                result = shell.run_cell(cell.source)
            result.raise_error()
            streams = {"stdout": captured.stdout, "stderr": captured.stderr}
            cell.execution_count = count
            cell.outputs = [
                *(
                    new_output("display_data", x.data, metadata=x.metadata)
                    for x in captured.outputs
                ),
                *(new_output("stream", name=k, text=text) for k, text in streams.items() if text),
            ]


def execute(notebooks, tell, errands=None):
    """In place of `ttt_lab.report.execute.execute`."""
    if errands:
        errands.then()
    for path, notebook in notebooks.items():
        tell(f"Running {path.name}")
        run_cells(to_run(notebook).values(), path.parent)
    return {}


@pytest.fixture
def no_kernels(no_workers, monkeypatch):
    monkeypatch.setattr(build, "execute", execute)


@pytest.fixture
def rough_figures(monkeypatch):
    """Draw each figure once, small and without fitting its margins, and report a blank one."""
    blank = render(Figure((1, 1)))

    def draw(figure):
        figure.set_layout_engine(None)
        figure.savefig(io.BytesIO(), format="raw", dpi=20)
        return blank

    monkeypatch.setattr("ttt_lab.notebook.display.render", draw)

"""Stepping through a game in a real JupyterLab, by keyboard and on a small screen."""

import nbformat
import pytest
from lab_fixtures import KERNEL_IS_READY
from nbformat.v4 import new_code_cell, new_notebook
from playwright.sync_api import expect

CELL = """
from ttt_core import notebook as nb

class Stubborn:
    def __init__(self, settings, rng): self.q = {}
    def q_values(self, board): return self.q.get(board, [1] * 9)
    def choose(self, board, epsilon): return board.legal_moves[0]
    def learn(self, board, move, reward, next_board):
        self.q[board] = [0.25 if square == move else 1 for square in range(9)]

nb.step_through(Stubborn)
"""
BAR = """
import pathlib, time
from ttt_core.support.parallel import progress

with progress(10**6) as advance:
    while not pathlib.Path("seen").exists():
        time.sleep(0.05)
        advance(1)
"""


@pytest.fixture
def notebook(project):
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    cells = [new_code_cell(BAR), new_code_cell(CELL)]
    nbformat.write(new_notebook(cells=cells, metadata=kernel), project / "notebooks/steps.ipynb")
    return "steps"


@pytest.fixture
def run_all(project):
    """The first cell works until its progress bar has been seen."""

    def watch(page):
        page.wait_for_function(KERNEL_IS_READY)
        page.evaluate("void window.jupyterapp.commands.execute('notebook:run-all-cells')")
        expect(page.locator(".jp-OutputArea").first).to_contain_text("games/s")
        (project / "notebooks/seen").touch()

    return watch


def test_a_bar_leaves_no_trace_and_a_game_is_stepped_through_by_keyboard(page):
    widget = page.locator(".ttt-stepper")
    expect(widget).to_contain_text("from 1 to 0.25; the rule gives 0.99")
    expect(page.locator(".jp-Cell").first.locator(".jp-OutputArea-child")).to_be_hidden()
    page.set_viewport_size({"width": 1366, "height": 768})
    widget.get_by_role("button", name="Next step").press("Enter")
    expect(widget).to_contain_text("Game 1, step 2 of")
    page.keyboard.press("Enter")
    expect(widget).to_contain_text("Game 1, step 3 of")
    widget.get_by_role("button", name="Back").dblclick()  # quick clicks all count here
    expect(widget).to_contain_text("Game 1, step 1 of")
    widget.get_by_role("button", name="Next step").dblclick()
    expect(widget).to_contain_text("Game 1, step 3 of")
    for key in ("Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    expect(widget).to_contain_text("Game 1,002, step 1 of")
    expect(widget.locator(".ttt-changed")).to_have_count(1)
    expect(widget.locator(".ttt-error")).to_have_count(0)
    assert widget.bounding_box()["height"] < 550  # what JupyterLab leaves of such a screen
    assert widget.evaluate("box => box.scrollWidth <= box.clientWidth")

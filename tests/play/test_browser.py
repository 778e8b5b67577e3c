"""Whole games, played by clicking in a real JupyterLab."""

import re
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect

from ttt_core import Board
from ttt_lab.play.log import GameLog

NOTEBOOK = Path(__file__).parents[2] / "notebooks" / "05_play.ipynb"


@pytest.fixture
def notebook(project):
    for path in (NOTEBOOK, NOTEBOOK.with_name("board.png")):
        shutil.copy(path, project / "notebooks")
    return NOTEBOOK.stem


def cells(board):
    """The marks that the page shows, read from the squares' accessible names."""
    names = board.locator(".ttt-square").evaluate_all("all => all.map(square => square.title)")
    return "".join(re.search(r": (X|O|empty)", name)[1] for name in names).replace("empty", ".")


def play_out(board, press):
    """Take the first open square until the game is over, and return those squares."""
    pressed = []
    while not (position := Board.parse(cells(board))).is_over:
        pressed.append(square := position.legal_moves[0])
        press(board.locator(".ttt-square").nth(square))
        marks = 9 - position.cells.count(".") + (1 if position.play(square).is_over else 2)
        expect(board.locator(".ttt-x, .ttt-o")).to_have_count(marks)
    return pressed


def test_games_played_in_jupyterlab_reach_the_log(page, project, run_all):
    board, played = page.locator(".ttt", has=page.locator(".ttt-grid")).last, []
    ways = [lambda b: b.click(), lambda b: b.dblclick(), lambda b: b.press("Enter")]
    for number, press in enumerate(ways, 1):
        expect(board).to_contain_text(f"counts: game {number} of 10")
        played.append(play_out(board, press))
        expect(board).to_contain_text(f"recorded: game {number} of 10")
        board.locator(".ttt-square").first.click()
        if number == 2:
            run_all(page)
        else:
            board.get_by_role("button", name="New game").click()

    values = board.get_by_role("checkbox")
    values.check()
    expect(board.locator(".ttt-grid")).to_contain_text("Q ")
    values.uncheck()
    expect(board.locator(".ttt-grid")).not_to_contain_text("Q ")

    lab = page.locator(".ttt", has_text="Trained against")
    lab.get_by_role("slider").first.press("Home")
    expect(lab).to_contain_text("Exact score 0.5000")
    lab.get_by_role("button", name="Play this agent").click()
    expect(page.locator(".ttt").nth(1)).to_contain_text("practice, because this is not")

    expect(page.locator(".ttt-error")).to_have_count(0)
    games = GameLog(project).read().records
    assert [(game.seat, game.helped) for game in games] == [
        ("X", False),
        ("O", False),
        ("X", False),
    ]
    assert [list(game.moves["XO".index(game.seat) :: 2]) for game in games] == played

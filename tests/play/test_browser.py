"""Whole games, played by clicking in a real JupyterLab."""

import re
import shutil
from pathlib import Path

import nbformat
import pytest
from lab_fixtures import KERNEL_IS_READY, LAPTOP
from playwright.sync_api import expect
from typeset.exported import Alone

from ttt_core import Board
from ttt_lab.play.log import GameLog

NOTEBOOK = Path(__file__).parents[2] / "notebooks" / "05_play.ipynb"


@pytest.fixture
def notebook(project):
    for path in (NOTEBOOK, NOTEBOOK.with_name("board.png")):
        shutil.copy(path, project / "notebooks")
    return NOTEBOOK.stem


@pytest.fixture
def screen():
    return LAPTOP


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
        expect(board.get_by_title(re.compile(": [XO]"))).to_have_count(marks)
    return pressed


def type_into_a_slider(lab):
    loss = lab.locator(".widget-slider", has_text="Loss").locator(".widget-readout")
    lab.get_by_role("button", name="Show its settings").click()
    loss.fill("−5")
    loss.press("Enter")
    expect(lab).to_contain_text("reward_loss = -5.0")
    expect(lab).to_contain_text("That restarts your ten: 3 games")
    loss.fill("5")
    loss.press("Enter")
    expect(lab.get_by_role("alert")).to_have_text("Type a number from −30 to 0, not “5”.")
    loss.blur()
    expect(loss).to_have_text("−5.00")
    loss.fill("-7,5")
    loss.blur()
    expect(lab).to_contain_text("reward_loss = -7.5")


def lose_the_kernel(page, board, path):
    """After a restart and on reopening, the page says what to do. No report does."""
    advice, notice = page.locator(".ttt-advice").last, "Run its cell again"
    banners = "all => all.map(panel => getComputedStyle(panel, '::before').content)"
    expect(advice).to_be_hidden()
    assert set(page.locator(".ttt-panel").evaluate_all(banners)) == {"none"}
    page.evaluate("window.jupyterapp.commands.execute('docmanager:save')")
    page.evaluate("window.jupyterapp.shell.currentWidget.sessionContext.restartKernel()")
    expect(board.get_by_text("Your turn")).to_be_hidden()
    assert [notice in text for text in page.locator(".ttt-panel").evaluate_all(banners)] == [1] * 3

    page.evaluate("window.jupyterapp.shell.currentWidget.dispose()")
    page.get_by_role("listitem").get_by_text(path.name).dblclick()
    page.wait_for_function(KERNEL_IS_READY)
    page.locator(".jp-Cell").last.scroll_into_view_if_needed()
    expect(page.locator(".jp-Cell").last).to_contain_text("model not found")
    expect(advice).to_be_visible()

    last = nbformat.read(path, 4).cells[-1]
    printed = Alone(last)
    assert notice in str(last.outputs) and notice not in printed.text + str(printed.html)


def test_games_played_in_jupyterlab_reach_the_log(page, project, run_all):
    board, played = page.locator(".ttt", has=page.locator(".ttt-grid")).last, []
    expect(board.locator(".ttt-grid")).to_be_in_viewport(ratio=1)
    ways = [lambda b: b.click(), lambda b: b.dblclick(), lambda b: b.press("Enter")]
    for number, press in enumerate(ways, 1):
        expect(board).to_contain_text(f"counts: game {number} of 10")
        played.append(play_out(board, press))
        expect(board).to_contain_text(f"recorded: game {number} of 10")
        board.locator(".ttt-square").first.click()
        if number == 2:
            run_all(page)
            expect(board).to_contain_text("counts: game 3 of 10")
            expect(board).not_to_contain_text("0 won, 0 drawn, 0 lost")
        else:
            board.get_by_role("button", name="New game").click()

    values = board.get_by_role("checkbox")
    values.check()
    expect(board.locator(".ttt-grid")).to_contain_text("Q ")
    values.uncheck()
    expect(board.locator(".ttt-grid")).not_to_contain_text("Q ")

    lab = page.locator(".ttt", has_text="Trained against")
    type_into_a_slider(lab)
    lab.get_by_role("slider").first.press("Home")
    expect(lab).to_contain_text("Exact score 0.5000")
    lab.get_by_role("button", name="Play this agent").click()
    expect(page.locator(".ttt").nth(1)).to_contain_text("practice, because this is not")
    go = lab.get_by_role("button", name="Go to the board")
    lab.get_by_role("button", name="Show its settings").click()
    expect(lab.locator("pre")).to_be_visible()
    go.evaluate("button => button.scrollIntoView({block: 'end'})")
    go.click()
    practice = page.locator(".ttt-grid").first
    expect(practice.locator(".ttt-square").last).to_be_focused()
    expect(practice).to_be_in_viewport(ratio=0.99)
    expect(board.locator(".ttt-grid")).not_to_be_in_viewport()

    expect(page.locator(".ttt-error")).to_have_count(0)
    games = GameLog(project).read(Board().game).records
    assert [(game.seat, game.helped) for game in games] == [
        ("X", False),
        ("O", False),
        ("X", False),
    ]
    assert [list(game.moves["XO".index(game.seat) :: 2]) for game in games] == played
    lose_the_kernel(page, board, project / "notebooks" / NOTEBOOK.name)

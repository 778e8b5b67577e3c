"""The board for a person, driven by a script."""

import threading
from pathlib import Path

import nbformat
import pytest
from playwright.sync_api import expect

from ttt_studies.arena import notebook as arena
from ttt_studies.arena import visitor
from ttt_studies.arena.widget import ArenaWidget


@pytest.fixture
def board():
    def board(hall, name="script", password="secret", widget=None):
        widget, changed = widget or ArenaWidget(hall.address, name), threading.Condition()

        def notify(_):
            with changed:
                changed.notify_all()

        def shows(text):
            with changed:
                assert changed.wait_for(
                    lambda: text in widget.status.value + widget.errors.value, 60
                )
            with widget.lock:  # until that redraw is over
                return widget

        widget.status.observe(notify), widget.errors.observe(notify)
        widget.shows, widget.password.value = shows, password
        widget.start.click()
        return widget

    return board


def test_a_game_by_clicks_in_which_stray_ones_cost_nothing(host, board):
    hall = host("2,4,2")
    widget = board(hall).shows("Waiting for an opponent")
    assert "secret" not in str(widget.password.get_state())  # which a notebook may save
    widget.squares[0].click()
    program = hall.log_in("<b>&")
    assert program.summary()["Your_Turn"] == "-" and program.send("AGREE").read() == "START:1"
    widget.shows("Your move").squares[5].click()
    widget.squares[6].click()
    assert program.read().startswith("+5,T") and "&lt;b&gt;&amp;" in widget.status.value
    program.send("-3")
    for square in (3, 5, 0):
        widget.shows("Your move").squares[square].click()
    assert "game 1" in widget.shows("You won").status.value
    assert widget.squares[0].tooltip == "Square 0: X, last move, wins"
    assert hall.games[0]["moves"] == ["+5", "-3", "+0"]
    widget.start.click()
    program.lines(4), program.summary(), program.send("AGREE").read()
    widget.shows("You are O").resign.click()
    widget.confirm.click()
    assert program.lines(2) == ["#DISCONNECTED", "#WIN"] and "resigned" in widget.status.value


def opponent_joins(hall):
    program = hall.log_in("program")
    assert program.summary()["Your_Turn"] == "-" and program.send("AGREE").read() == "START:1"
    return program


def test_no_single_click_gives_a_game_up(host, board):
    hall = host("2,4,2")
    widget = board(hall).shows("Waiting for an opponent")
    program = opponent_joins(hall)
    widget.shows("Your move")
    assert widget.start.disabled and widget.leave.disabled and not widget.resign.disabled
    for late in (widget.start, widget.confirm, widget.leave, widget.keep, widget.resign):
        late.click()
    assert widget.question.layout.display is None
    widget.squares[5].click()  # a move is an answer too
    widget.confirm.click()
    assert program.read().startswith("+5,T") and widget.question.layout.display == "none"
    widget.resign.click()
    program.send("no")
    assert widget.shows("You won").question.layout.display == "none"
    assert [game["score"] for game in hall.games] == [1]


def test_a_cell_that_runs_again_shows_the_visit_that_is_under_way(host, board, monkeypatch):
    hall, shown = host("2,4,2"), []
    monkeypatch.setattr(arena, "display", shown.append)
    arena._board.cache_clear()
    arena.play(hall.address, "script")
    widget = board(hall, widget=arena._board()).shows("Waiting for an opponent")
    arena.play()
    program = opponent_joins(hall)
    arena.play()
    assert shown == [widget.view] * 3 and widget.name.value == "script"
    widget.shows("Your move").squares[5].click()
    assert program.read().startswith("+5,T")


def test_a_forgotten_log_in_ends_by_itself(host, board, monkeypatch):
    monkeypatch.setattr(visitor, "LONGEST_WAIT", 0)
    assert not board(host()).shows("No opponent came").start.disabled


def test_a_game_of_a_page_of_rules_with_moves_of_two_clicks(host, board):
    hall = host("hexapawn")
    widget = board(hall).shows("Waiting for an opponent")
    program = hall.log_in("program")
    assert program.summary()["Your_Turn"] == "-" and program.send("AGREE").read() == "START:1"
    for square in (6, 3):
        widget.shows("Your move").squares[square].click()
    assert program.read().startswith("+6-3,T") and "2-5" in program.read()
    program.send("-2-5")
    for square in (3, 1):
        widget.shows("Your move").squares[square].click()
    assert "game 1" in widget.shows("You won").status.value
    assert hall.games[0]["moves"] == ["+6-3", "-2-5", "+3-1"]


def test_problems_are_shown(host, board):
    hall = host()
    hall.log_in("script", "another")
    assert "password must be" in board(hall, password="").errors.value
    assert "Not connected" in board(hall).shows("another password").status.value
    assert not board(host("pocket", folder="duel")).shows("the card duel").squares
    hall.stop()
    assert "ttt arena serve" in board(hall).shows("reach").errors.value


@pytest.fixture
def notebook(project):
    """The league's last cell, all by itself."""
    league = Path(__file__).parents[3] / "notebooks/studies/04_league.ipynb"
    cell = nbformat.v4.new_code_cell(nbformat.read(league, 4).cells[-1].source)
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    book = nbformat.v4.new_notebook(cells=[cell], metadata=kernel)
    nbformat.write(book, project / "notebooks/board.ipynb")
    return "board"


def test_the_board_in_jupyterlab(host, page, run_all):
    hall = host("4,5,2")
    for label, text in {"Server": hall.address, "Name": "script", "Password": "secret"}.items():
        page.locator(".ttt").get_by_label(label).fill(text)
    page.get_by_role("button", name="New game").click()
    status, squares = page.locator(".ttt [role=status]"), page.locator(".ttt-square")
    expect(status).to_contain_text("Waiting for an opponent")
    program = hall.log_in("<i>program</i>")
    program.summary(), program.send("AGREE").read()
    expect(status).to_contain_text("Your move")
    expect(status).to_contain_text("against <i>program</i>")
    squares.nth(7).click()
    assert program.read().startswith("+7,T") and program.send("-19")
    expect(squares.nth(19)).to_have_accessible_name("Square 19: O, last move")
    expect(status).to_contain_text("Your move")
    run_all(page)
    expect(squares.nth(19)).to_have_accessible_name("Square 19: O, last move")
    page.get_by_role("button", name="Resign", exact=True).click()
    expect(page.get_by_role("alert").filter(has_text="as a loss")).to_be_visible()
    page.get_by_role("button", name="Play on").click()
    squares.nth(12).press("Enter")
    expect(status).to_contain_text("You won")
    assert squares.nth(12).bounding_box()["x"] == squares.nth(7).bounding_box()["x"]

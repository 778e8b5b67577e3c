"""The board that needs no kernel."""

import json
import re
from pathlib import Path

import pages
import pytest
from bs4 import BeautifulSoup

import ttt_core as ttt
from ttt_lab.cli import main
from ttt_lab.play.offline import page_of

PHONE = {"viewport": {"width": 360, "height": 700}, "has_touch": True, "is_mobile": True}
GAMES = ["nim", "hexapawn", "dots-and-boxes(rows=1)", *pages.PAGES]


def trained(game, epochs=20):
    return ttt.train(ttt.Settings(game=game, epochs=epochs)).agent


def test_the_command_writes_the_same_page_for_the_same_agent(project, run, capsys):
    run.agent.save("agent.npz")
    assert main(["export", "agent.npz", "play.html"]) == 0
    page = Path("play.html").read_bytes().decode()
    assert page == page_of(run.agent)
    assert "It cannot be beaten." in page and "0.9778" in page and "don't count" in page
    Path("mine.html").write_text("my own page")
    assert main(["export", "agent.npz", "mine.html"]) == main(["export", "agent.npz", "a.pdf"]) == 1
    assert Path("mine.html").read_text() == "my own page" and ".html" in capsys.readouterr().err


@pytest.mark.parametrize("rules", GAMES)
def test_the_page_holds_just_the_games_that_the_agent_can_get_into(rules):
    agent = trained(rules, epochs=2)
    script = BeautifulSoup(page_of(agent), "html.parser").select_one("[type='application/json']")
    for person, table in json.loads(script.string)["positions"].items():
        found, due = {}, [(0, agent.game.start)]
        while due:
            number, board = due.pop()
            if found.setdefault(number, board) != board:
                pytest.fail("two boards share an entry")
            cells, player, ways, *_ = table[number]
            moves = [agent.game.moves[move] for move, _ in ways]
            chances = {} if board.is_over else agent.probabilities(board)
            assert list(cells) == list(board.cells)
            assert player == ((board.winner or "") if board.is_over else board.to_move)
            assert moves == [m for m in board.legal_moves if player == person or chances[m] > 0]
            steps = zip(moves, ways, strict=True)
            due += [(to, board.play(move)) for move, (_, to) in steps if to not in found]
        assert len(found) == len(table)


def test_a_users_text_stays_text():
    page = BeautifulSoup(page_of(trained(pages.Countdown(), epochs=0)), "html.parser")
    assert page.h1.text == "Play <i>Count</i> & $down$" and not page.select("i")
    assert "</script><b>text</b>" in page.main.text and len(page.select("script")) == 2


def tap(page, game, move):
    squares, buttons = page.locator(".ttt-square"), page.locator(".ttt-moves")
    for cell in game.appearance.clicks(move):
        squares.nth(cell).tap()
    if not game.appearance.clicks(move):
        buttons.get_by_text(move, exact=True).tap()


def test_whole_games_on_a_phone_follow_the_agent(browser):
    page, troubles = browser.new_page(**PHONE), []
    page.on("request", troubles.append), page.on("pageerror", troubles.append)
    for rules in ["nim(heaps=[1, 2, 3])", *GAMES[1:]]:
        agent = trained(rules)
        page.set_content(page_of(agent))
        page.evaluate("Math.random = () => 0")  # the first of any moves that tie
        for seat in "OX":
            page.get_by_role("button", name=f"New game as {seat}").tap()
            board = agent.game.start
            while not board.is_over:
                if board.to_move == seat:
                    tap(page, agent.game, move := board.legal_moves[-1])
                else:
                    move = next(m for m in board.legal_moves if agent.probabilities(board)[m] > 0)
                board = board.play(move)
            result = {seat: "You won!", None: "A draw."}.get(board.winner, "You lost.")
            assert page.locator(".ttt-turn").inner_text() == result
        assert sum(map(int, re.findall(r"\d", page.locator(".ttt-tally").inner_text()))) == 2
        assert page.evaluate("document.documentElement.scrollWidth") == 360
    assert troubles == []


def test_ties_undo_the_keyboard_and_what_a_click_would_take(browser):
    page = browser.new_page()
    page.set_content(page_of(trained("nim", epochs=0)))
    squares, openings = page.locator(".ttt-square"), set()
    start = squares.evaluate_all("all => all.map(square => square.title)")
    squares.nth(8).hover()
    faded = "all => all.flatMap((g, n) => getComputedStyle(g).opacity < 1 ? [n] : [])"
    assert page.locator(".ttt-picture > g").evaluate_all(faded) == [8, 9]
    squares.nth(21).press("Enter")
    assert squares.nth(27).get_attribute("title") == "Match 27: empty"
    page.get_by_role("button", name="Undo").click()
    assert squares.evaluate_all("all => all.map(square => square.title)") == start
    for sixteenth in range(16):
        page.evaluate(f"Math.random = () => {sixteenth / 16}")
        page.locator("[data-seat=O]").dispatch_event("click")
        openings.add(page.locator(".ttt-latest").inner_text())
    assert len(openings) == 16

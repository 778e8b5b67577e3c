"""The studies' widgets, clicked in a real JupyterLab."""

import re
import shutil
from pathlib import Path

import nbformat
import pytest
from playwright.sync_api import expect

from ttt_studies import hidden
from ttt_studies.blackjack import load_policy

CARDS = Path(__file__).parents[1] / "samples/cards-1.toml"
CELLS = """
from ttt_core import notebook as nb
from ttt_studies import blackjack, hidden, search
from ttt_studies.blackjack import notebook as study

uct = {"UCT": search.Searcher(playouts=200, symmetry=False)}
nb.play(uct, first="UCT")
study.learn(blackjack.Settings())
study.play(blackjack.Settings(epochs=20, dealer_stands=16))

from ttt_studies.hidden import notebook as duel

game = hidden.load("standard", "cards.toml")
duel.play(game, {"Rules": hidden.rule_based(game), "NFSP": hidden.nfsp(game, games=0)}, seed=1)

from ttt_studies.hidden.geister import notebook as ghosts

game = hidden.load("geister 8")
ghosts.play(game, {"Saved": hidden.load_policy("geister.npz", game)}, seed=1)
"""
TYPO = """# The cards have a typo.
hidden.load("standard", "typo.toml")
"""


@pytest.fixture
def notebook(project):
    shutil.copy(CARDS, project / "notebooks/cards.toml")
    shutil.copy(CARDS.with_name("hidden-geister-1.npz"), project / "notebooks/geister.npz")
    (project / "notebooks/typo.toml").write_text(CARDS.read_text().replace("health", "helth"))
    cells = [nbformat.v4.new_code_cell(code) for code in (CELLS, TYPO)]
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    nbformat.write(
        nbformat.v4.new_notebook(cells=cells, metadata=kernel), project / "notebooks/all.ipynb"
    )
    return "all"


def click(panel, name):
    panel.get_by_role("button", name=name, exact=True).click()


def search_board(board):
    board.locator(".ttt-square").first.click()
    expect(board.locator(".ttt-chosen")).to_have_accessible_name(re.compile("visits"))
    expect(board.locator(".ttt-reasons svg")).to_contain_text("visits")
    visits = re.findall(r"(\d+) visit", board.locator(".ttt-reasons").inner_text())
    assert len(visits) == 8 and sum(map(int, visits)) == 200


def learning(panel, page, project):
    state, progress = panel.get_by_role("status"), panel.locator(".bj-progress")
    panel.get_by_label("ε at the start").fill("1,5")
    click(panel, "Start")
    expect(panel.get_by_role("alert")).to_contain_text("from 0 to 1, not 1.5")
    panel.get_by_label("ε at the start").fill("0.2")
    panel.get_by_label("Seed").fill(" 007")
    panel.get_by_label("Hands in each").fill("1000000")  # far more than there is time for
    click(panel, "Start")
    expect(progress).to_contain_text("of 2,000,000,000 hands")
    click(panel, "Suspend")
    expect(state).to_have_text("Suspended")
    paused = progress.inner_text()
    page.wait_for_timeout(1000)
    assert progress.inner_text() == paused
    expect(panel.locator(".bj-sheets td")).to_have_count(280)
    expect(panel.locator("img")).to_be_visible()
    click(panel, "Resume")
    expect(progress).not_to_have_text(paused)
    click(panel, "Stop")
    expect(state).to_have_text("Stopped")
    panel.get_by_role("button", name="Save").dblclick()
    expect(panel).to_contain_text("Saved the strategy as strategy.npz")
    saved = load_policy(project / "notebooks/strategy.npz")
    assert progress.inner_text().startswith(f"{saved.hands:,} of") and saved.settings.epsilon == 0.2
    assert saved.settings.seed == 7
    return saved


def playing_with_it(panel):
    click(panel, "Play with it")
    panel.get_by_label("Seat 1").select_option("the random computer")
    click(panel, "Deal")
    expect(panel.locator(".bj-seat").first).to_contain_text("1 hand ")
    click(panel, "Play with it")
    click(panel, "Deal 1,000")
    expect(panel.locator(".bj-seat").first).to_contain_text("1,001 hands")
    expect(panel.locator(".bj-sheets")).to_be_visible()


def playing(panel, saved):
    status, first = panel.get_by_role("status"), panel.locator(".bj-seat").first
    panel.get_by_role("checkbox").check()
    click(panel, "Deal")
    expect(status).to_contain_text("Hitting returns")
    expect(panel.get_by_label("a card face down")).to_be_visible()
    click(panel, "Stand")
    expect(first).to_contain_text("1 hand ")
    click(panel, "Deal")
    expect(status).to_contain_text("hit or stand")
    click(panel, "Hit")
    expect(first.locator(".bj-card")).to_have_count(3)
    click(panel, "Load a saved strategy")
    expect(panel).to_contain_text(f"has had {saved.hands:,} training hands")
    expect(panel).to_contain_text("trained for other rules: the dealer stood on 17 (here 16)")
    panel.get_by_label("Seat 1").select_option("the random computer")
    click(panel, "Deal 1,000")
    expect(first).to_contain_text("1,000 hands")
    panel.get_by_label("Seat 2").select_option("nobody")
    expect(panel.locator(".bj-seat")).to_have_count(1)
    expect(first).to_contain_text("0 won, 0 pushed, 0 lost")


def duelling(panel, project):
    status, story = panel.get_by_role("status"), panel.get_by_role("log")
    playable, backs = panel.locator(".duel-hand .duel-tile:visible:not(.duel-idle) button"), 0
    ended = 0
    panel.get_by_text("How to play").click()
    while "New game" not in status.inner_text():
        before = story.inner_text()
        if "Pick a card" in status.inner_text():
            playable.first.click()
            panel.locator(".duel-target button").first.click()
        else:
            panel.get_by_role("button", name="End turn").dblclick()
            ended += 1
        expect(story).not_to_have_text(before, use_inner_text=True)
        backs += panel.get_by_text("a minion, face down").count()
        foe = panel.locator(".duel-hero").first.text_content()
        assert re.fullmatch(r"Rules\d+ life \d+ in hand\d+ cards? to draw", foe)
    click(panel, "Save the finished games")
    expect(panel).to_contain_text("Saved 1 game")
    saved = hidden.load_recording(project / "notebooks/duels.npz", hidden.load("standard", CARDS))
    assert backs and ("You win" in status.inner_text()) == (saved.payoffs[0] == 1)
    assert story.inner_text().count("You end the turn") == ended
    expect(panel.get_by_text("swap after each finished game")).to_be_visible()
    (project / "notebooks/duels.npz").write_text("mine")
    click(panel, "Save the finished games")
    expect(panel.get_by_role("alert")).to_contain_text("duels.npz has changed")
    assert (project / "notebooks/duels.npz").read_text() == "mine"
    click(panel, "New game")
    expect(panel).to_contain_text("you go second")
    panel.get_by_label("Opponent").select_option("NFSP")
    expect(status).to_contain_text("Round 1 of 15")
    expect(story).to_contain_text("The opponent ends the turn")


def haunting(panel):
    status, story = panel.get_by_role("status"), panel.get_by_role("log")
    expect(panel.locator(".geister-own").first).to_contain_text("50% good")
    while "New game" not in status.inner_text():
        expect(panel.locator(".geister-hidden")).to_have_count(2)
        before = story.inner_text()
        panel.locator(".geister-own").first.dblclick()
        expect(status).to_contain_text("Click a dashed square")
        panel.locator(".geister-target").first.press("Enter")
        expect(story).not_to_have_text(before, use_inner_text=True)
    expect(panel.locator(".geister-hidden")).to_have_count(0)
    click(panel, "New game")
    expect(status).to_contain_text("Ply 2 of 8")


def test_the_widgets_of_the_studies(page, project):
    panels = page.locator(".ttt")
    expect(panels).to_have_count(5)
    search_board(panels.nth(0))
    playing(panels.nth(2), learning(panels.nth(1), page, project))
    duelling(panels.nth(3), project)
    haunting(panels.nth(4))
    playing_with_it(panels.nth(1))  # last, as its table is one more panel
    expect(page.locator(".ttt-error")).to_have_count(0)
    expect(page.locator("[data-mime-type='application/vnd.jupyter.stderr']")).to_have_text(
        "InputError: typo.toml: card Squire: there is no key called helth. Did you mean health? "
        'Cell In[2], line 2: hidden.load("standard", "typo.toml")'
    )

"""A double click is one click in every widget, in a real JupyterLab."""

import nbformat
import pytest
from lab_fixtures import LAPTOP
from nbformat.v4 import new_code_cell, new_notebook
from playwright.sync_api import expect

CELL = """
import numpy as np
from ttt_studies import blackjack, hidden
from ttt_studies.blackjack import notebook as study
from ttt_studies.blackjack.rules import rules_of
from ttt_studies.blackjack.table import PERSON, BlackjackTable
from ttt_studies.blackjack.widgets.play import PlayWidget
from ttt_studies.hidden import notebook as duel

settings = blackjack.Settings(epochs=2)
policy = blackjack.train(settings).policy
table = BlackjackTable(rules_of(17, False), policy, np.random.default_rng(7))
table.sit([PERSON, PERSON])
display(PlayWidget(table).view)
duel.play(hidden.load("standard"), seed=1)
study.learn(settings)
"""


@pytest.fixture
def screen():
    return LAPTOP


@pytest.fixture
def notebook(project):
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    made = new_notebook(cells=[new_code_cell(CELL)], metadata=kernel)
    nbformat.write(made, project / "notebooks/clicks.ipynb")
    return "clicks"


def button(panel, name):
    return panel.get_by_role("button", name=name, exact=True)


def two_people(panel):
    """The kernel takes clicks in order, so a hint shows that all earlier ones have been played."""
    status, hint = panel.get_by_role("status"), panel.get_by_role("checkbox")
    first, second = (panel.locator(".bj-seat").nth(n) for n in range(2))
    for hands, (name, cards) in enumerate([("Stand", 2), ("Hit", 3)], 1):
        button(panel, "Deal").click()
        button(panel, name).dblclick()  # at once, which is no double click with Deal
        hint.dblclick()
        expect(status).to_contain_text("Seat 2: hit or stand? Hitting returns")
        expect(first.locator(".bj-card")).to_have_count(cards)
        expect(second.locator(".bj-card")).to_have_count(2)
        hint.uncheck()
        button(panel, "Stand").click()
        expect(second).to_contain_text(f"{hands} hand")
    expect(first).to_contain_text("bust")


def duelling(panel):
    status, story = panel.get_by_role("status"), panel.get_by_role("log")
    button(panel, "End turn").dblclick(delay=450)  # slowly, so that the next turn has begun
    expect(status).to_contain_text("Round 2 of")
    panel.locator(".duel-hand .duel-tile:visible:not(.duel-idle) button").first.dblclick()
    expect(status).to_contain_text("Click ")  # a second click would put the card back
    before = story.inner_text()
    panel.locator(".duel-target button").first.click()
    expect(story).not_to_have_text(before, use_inner_text=True)
    assert story.inner_text().count("You end the turn") == 1


def saving(panel, project):
    expect(panel.get_by_role("status")).to_have_text("Finished")
    button(panel, "Save").dblclick()
    button(panel, "Play with it").click()
    expect(panel.page.locator(".bj-felt")).to_have_count(2)
    expect(panel).to_contain_text("Saved")
    expect(panel.get_by_role("alert")).to_have_count(0)
    assert (project / "notebooks/strategy.npz").exists()


def test_a_double_click_acts_once(page, project):
    table, duel, learner = (page.locator(".ttt").nth(n) for n in range(3))
    button(learner, "Start").click()
    two_people(table)
    duelling(duel)
    saving(learner, project)

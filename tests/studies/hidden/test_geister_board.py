"""The board on which a person plays Geister, without a browser."""

from pathlib import Path

import pytest

from ttt_core import InputError
from ttt_studies import hidden
from ttt_studies.hidden.geister import notebook
from ttt_studies.hidden.geister.rules import NAMES
from ttt_studies.hidden.geister.sitting import GeisterSitting
from ttt_studies.hidden.geister.widget import GeisterWidget

GAME = hidden.load("geister 8")
SAMPLE = Path(__file__).parents[2] / "samples/hidden-geister-1.npz"


def board(opponent, seed=0, game=GAME):
    return GeisterWidget(GeisterSitting(game, {"it": opponent}, seed))


def click(widget, names):
    for name in names.split():
        widget.squares[NAMES.index(name)].click()


def shown(widget):
    return [(square.description, square._dom_classes) for square in widget.squares]


def scripted(*moves):
    return lambda knowledge, actions: next((x for x in moves if x in actions), actions[0])


def test_the_opponents_secret_never_reaches_the_page_before_the_end():
    views, endings = {}, set()
    for seed in range(16):
        widget = board(scripted("a4a3"), seed)
        click(widget, "a1 a2")
        view = shown(widget)
        assert views.setdefault(view[3][0], view) == view  # given the person's own secret
        click(widget, "a2 a3")
        won = "You win. You took its good ghost." in widget.status.value
        assert won or "You lose. You took its evil ghost." in widget.status.value
        assert widget.squares[11].description == f"c4\ntheir {'evil' if won else 'good'} one"
        assert widget.sitting.tally() == [won, 0, not won]
        endings.add(won)
    assert len(views) == len(endings) == 2


def test_only_a_good_ghost_escapes_and_the_seats_then_change():
    endings = set()
    for seed in range(6):
        widget = board(scripted("a4b4", "c4c3", "c3b3"), seed, hidden.load("geister 6"))
        is_good = "good" in widget.squares[0].description
        click(widget, "a1 a2 a2 a3 a3 a4")
        assert ("Your good ghost escaped" if is_good else "A draw: all 6") in widget.status.value
        endings.add(is_good)
        widget.again.click()
        assert "Ply 2 of 6" in widget.status.value and "go second" in widget.about.value
        assert widget.board.children[-1] is widget.squares[9]  # the home row is the nearest
    assert len(endings) == 2


def test_a_wrong_click_or_a_faulty_opponent_leaves_the_game_as_it_was():
    widget = board(lambda knowledge, actions: "z9")
    click(widget, "b2 a4 a1 a3")
    assert "one step" in widget.status.value and not widget.errors.value
    click(widget, "a2")
    assert "returned" in widget.errors.value and widget.sitting.steps == []
    assert "a4 a1a2" not in widget.errors.value and "c4 a1a2" not in widget.errors.value


def test_a_new_game_does_not_begin_if_the_opponent_cannot_open_it():
    widget = board(lambda knowledge, actions: "a4a3", game=hidden.load("geister 2"))
    click(widget, "a1 a2")
    widget.again.click()
    assert "returned" in widget.errors.value and "A draw" in widget.status.value


def test_a_belief_policy_shows_what_it_believes():
    widget = board(hidden.load_policy(SAMPLE, GAME))
    assert widget.squares[0].description.endswith("50% good")
    assert widget.squares[9].description == "a4\ntheir ghost"
    widget.telling.value = False
    assert "%" not in widget.squares[0].description


@pytest.mark.parametrize(
    ("opponents", "cause"),
    [
        ({}, "a dictionary"),
        ({"x": 3}, "a policy or a function"),
        ({"x": hidden.uniform(hidden.load("geister 6"))}, "for the game 'geister 6'"),
    ],
)
def test_opponents_are_checked_before_the_board_appears(opponents, cause):
    with pytest.raises(InputError, match=cause):
        notebook.play(GAME, opponents)

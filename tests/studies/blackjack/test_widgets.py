import itertools
import subprocess
import sys
import threading
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import Mock

import numpy as np
import pytest

import ttt_core as ttt
from ttt_core.game.listing import DRAW, LOSS, WIN
from ttt_studies.blackjack import Settings, grade, load_policy, solve, train
from ttt_studies.blackjack import notebook as study
from ttt_studies.blackjack.exact import best_q
from ttt_studies.blackjack.policy import Strategy
from ttt_studies.blackjack.rules import rules_of
from ttt_studies.blackjack.table import LEARNED, PERSON, RANDOM, RANKS, BlackjackTable, PlayingCard
from ttt_studies.blackjack.training import BlackjackTraining
from ttt_studies.blackjack.widgets import learn, markup, worker
from ttt_studies.blackjack.widgets.learn import LearnWidget
from ttt_studies.blackjack.widgets.play import PlayWidget


def stacked(cards, *players, natural=False):
    """A table that deals these ranks: two to each seat, two to the dealer, and then as needed."""
    table, deck = BlackjackTable(rules_of(17, natural), solve()), iter(cards.split())
    table._draw = lambda: PlayingCard(RANKS.index(next(deck)), 1)
    table.sit(players)
    return PlayWidget(table)


@pytest.mark.parametrize(
    ("cards", "natural", "result"),
    [
        ("K 9 10 8", False, WIN),
        ("K 7 A 6", False, DRAW),  # the dealer stands on a soft 17
        ("2 3 6 J Q", False, WIN),
        ("K 9 5 5 A", False, LOSS),
        ("A K 7 7 7", False, DRAW),
        ("A K 7 7 7", True, WIN),
        ("A K Q A", True, DRAW),
        ("A 4 7 7 6 7", True, DRAW),  # a 21 of three cards
    ],
)
def test_a_hand_is_settled_by_the_rules(cards, natural, result):
    widget = stacked(cards, PERSON, natural=natural)
    widget.deal.click()
    if cards.startswith("A 4"):
        widget.hit.click()
    widget.stand.click()
    assert widget.errors.value == "" and widget.table.seats[0].counts == {result: 1}


def test_two_people_take_turns_and_the_dealer_hides_a_card():
    widget = stacked("K 6 9 9 10 3 Q 5", PERSON, PERSON)
    widget.hit.click()  # before the deal, which does nothing
    widget.deal.click()
    widget.deal.click()
    assert "a card face down" in widget.felt.value and "3 of hearts" not in widget.felt.value
    assert "Seat 1: hit or stand?<" in widget.status.value
    widget.hint.value = True
    stand, hit = solve().q_values(16, 10, False)
    assert f"Hitting returns −{-hit:.4f}" in widget.status.value
    assert f"standing −{-stand:.4f}. <b>So hit." in widget.status.value
    widget.hit.click()
    assert "bust" in widget.felt.value and "Seat 2: hit" in widget.status.value
    widget.stand.click()
    assert "Seat 1 loses. Seat 2 pushes." in widget.status.value
    assert "3 of hearts" in widget.felt.value and widget.errors.value == ""
    assert "0 won, 0 pushed, 1 lost<br>1 hand · 0.0% won · net −1" in widget.felt.value
    widget.seats[1].value = "nobody"
    assert [seat.counts.total() for seat in widget.table.seats] == [0]


def test_the_hint_knows_a_two_card_21_and_the_table_refuses_what_is_out_of_turn():
    table = stacked("A K 6 5", PERSON, natural=True).table
    with pytest.raises(ttt.InputError, match="Deal first"):
        table.hit()
    table.deal()
    assert table.hint[0] == pytest.approx(1)
    with pytest.raises(ttt.InputError, match="isn't over"):
        table.deal()


def test_the_computers_win_as_often_as_the_judge_says():
    table = BlackjackTable(rules_of(15, False), solve(15), np.random.default_rng(0))
    table.sit([RANDOM, LEARNED])
    widget = PlayWidget(table)
    for _ in range(10):
        widget.deal_many.click()
    for seat, player in zip(table.seats, (lambda *_: 0.5, solve(15)), strict=True):
        assert seat.counts.total() == 10_000
        assert seat.counts[WIN] / 10_000 == pytest.approx(grade(player, 15).win, abs=0.015)


@pytest.fixture
def widget(short, project, monkeypatch):
    monkeypatch.setattr(worker, "FEWEST_HANDS", 70_000)  # three pictures
    return LearnWidget(short)


@pytest.fixture
def second_picture(monkeypatch):
    """Hold the worker at its second picture: `reached` is then set, until `go` is."""
    gate, draw = SimpleNamespace(reached=threading.Event(), go=threading.Event()), worker.quick_png
    pictures = itertools.count(1)

    def held(*arguments, **margins):
        if next(pictures) == 2:
            gate.reached.set()
            gate.go.wait(120)
        return draw(*arguments, **margins)

    monkeypatch.setattr(worker, "quick_png", held)
    return gate


def press(widget, text):
    """Click, and wait for the worker to end."""
    widget.buttons[text].click()
    if widget.worker:
        widget.worker.join(120)


def test_after_stop_nothing_on_the_screen_changes(widget, second_picture):
    widget.buttons["Start"].click()
    assert second_picture.reached.wait(120)
    widget.buttons["Stop"].click()
    widget.buttons["Resume"].click()  # which does nothing now
    widget.controls["seed"].value = "-1"
    widget.buttons["Start"].click()
    second_picture.go.set()
    widget.worker.join(120)
    assert (widget.state, widget.run.policy.hands) == ("Stopped", 70_000)
    assert "seed must be" in widget.errors.value and not widget.worker.is_alive()


def test_a_suspended_run_ends_as_an_unbroken_one_and_can_be_saved_and_played(
    widget, short, second_picture
):
    widget.controls["learning_rate"].value, widget.controls["dealer_stands"].value = " 0,5", "16"
    widget.controls["temperature"].value = "hidden, so not read"
    widget.buttons["Start"].click()
    assert second_picture.reached.wait(120)
    for text in ("Suspend", "Resume", "Suspend", "Start"):  # the last does nothing now
        widget.buttons[text].click()
    second_picture.go.set()
    widget.worker.join(0.5)
    assert (widget.state, widget.run.policy.hands) == ("Suspended", 70_000)
    assert widget.controls["seed"].disabled
    press(widget, "Resume")
    expected = train(replace(short, learning_rate=0.5, dealer_stands=16))
    assert widget.state == "Finished" and widget.run.history.equals(expected.history)
    assert f"{expected.history['training_wins'].mean():.1%} won" in widget.figures.value
    assert f"return −{-grade(expected.policy, 16).expected_return:.4f} a" in widget.figures.value
    assert markup.q_sheet(expected.policy, solve(16)) in widget.sheet.value

    widget.saver.file.value = ' "my plan" '
    for _ in range(2):
        widget.save.click()
        assert "Saved the strategy as <b>my plan.npz" in widget.saver.note.value
    assert grade(load_policy("my plan.npz")) == grade(expected.policy)
    Path("mine.npz").write_text("precious")
    widget.saver.file.value = "mine.npz"
    widget.save.click()
    assert "there already" in widget.saver.note.value and Path("mine.npz").read_text() == "precious"

    widget.play.click()
    table = widget.table
    assert table.table.policy is widget.run.policy
    assert table.table.rules.dealer_stands == 16
    table.deal.click()
    table.stand.click()
    for name, shown in (("mine", "damaged"), ("", "Type a file"), ("my plan", "")):
        table.file.value = name
        table.load.click()
        assert shown in table.errors.value
    assert "from my plan.npz has had 200,000" in table.about.value and table.errors.value == ""
    widget.play.click()
    assert widget.table is table and table.table.seats[0].counts.total() == 1  # the same strategy
    solve().save("my plan.npz")
    table.load.click()
    assert table.table.seats[0].counts.total() == 0
    widget.play.click()
    assert table.table.policy is widget.run.policy and "my plan" not in table.about.value


def test_a_new_run_does_not_replace_the_file_of_the_last(widget):
    widget.controls["epochs"].value = "1"
    for seed, typed, said in ((7, " 007 ", "Saved the"), (12_345, "12\u202f345", "there already")):
        widget.controls["seed"].value = typed
        press(widget, "Start")
        widget.save.click()
        assert widget.run.settings.seed == seed and said in widget.saver.note.value
    assert load_policy("strategy.npz").settings.seed == 7


@pytest.mark.parametrize(
    ("name", "typed", "value"),
    [
        ("seed", "000", 0),
        ("seed", "+ 0100", 100),
        ("seed", "18 446 744 073 709 551 615", 2**64 - 1),
        ("episodes_per_epoch", "10'000", 10_000),
        ("epsilon", ".007", 0.007),
        ("epsilon", "00,05", 0.05),
        ("reward_loss", "− 02", -2),
    ],
)
def test_numbers_as_people_type_them(widget, monkeypatch, name, typed, value):
    monkeypatch.setattr(learn, "TrainingThread", started := Mock())
    widget.controls[name].value = typed
    widget.buttons["Start"].click()
    assert getattr(started.call_args.args[0], name) == value


@pytest.mark.parametrize(
    ("rules", "trained", "solved"),
    [
        ((17, False), "hands. Here", "is optimal"),
        ((15, False), "other rules:</b> the dealer stood on 17 (here 15). Here", "not optimal"),
        ((17, True), "other rules:</b> a two-card 21 was an ordinary 21. Here", "is optimal"),
    ],
)
def test_a_loaded_strategy_says_if_it_is_for_other_rules(policy, project, rules, trained, solved):
    widget = PlayWidget(BlackjackTable(rules_of(*rules), solve(12)))
    for saved, words in ((policy, trained), (solve(), solved)):
        saved.save("strategy.npz")
        widget.load.click()
        assert words in widget.about.value


@pytest.mark.parametrize(
    ("name", "typed", "message"),
    [
        ("epsilon", "2", "epsilon must be a number from 0 to 1, not 2."),
        ("discount", "<b>", "not the text &#34;&lt;b&gt;&#34;"),
        ("epochs", "", "epochs must be a whole number"),
        ("episodes_per_epoch", "10,000", "“Hands in each”: write 10000"),
        ("reward_win", "0 5", "not the text &#34;0 5&#34;"),
        ("epochs", "1.000", "could mean 1 or 1000"),
    ],
)
def test_a_wrong_setting_is_shown_and_nothing_starts(widget, name, typed, message):
    widget.controls[name].value = typed
    press(widget, "Start")
    assert widget.state == "Ready" and message in widget.errors.value


def test_a_failure_in_the_worker_is_shown(widget, monkeypatch):
    monkeypatch.setattr(BlackjackTraining, "advance", lambda *_: 1 / 0)
    press(widget, "Start")
    assert widget.state == "Stopped" and "ZeroDivisionError" in widget.errors.value


def test_a_new_widget_suspends_one_whose_cell_was_run_again(monkeypatch):
    monkeypatch.setattr(study, "display", lambda view: None)
    study.learn(endless := Settings(episodes_per_epoch=10**9))
    (first,) = (widget for widget in study._shown if widget._settings == endless)
    first.buttons["Start"].click()
    study.learn(Settings())
    assert first.state == "Suspended"
    press(first, "Stop")


def test_python_ends_quietly_in_the_middle_of_a_run():
    script = """
import time
from ttt_studies.blackjack import Settings
from ttt_studies.blackjack.widgets.learn import LearnWidget
widget = LearnWidget(Settings())
widget.buttons["Start"].click()
while widget.run is None and widget.worker.is_alive():
    time.sleep(0.1)
"""
    ended = subprocess.run([sys.executable, "-c", script], capture_output=True, timeout=300)
    assert ended.returncode == 0, ended.stderr


def test_the_sheet_marks_the_choices_and_frames_the_wrong_one():
    q = best_q(rules_of(17, False))
    q[20, 7] = (0.25, 0.5)
    sheet = markup.q_sheet(Strategy(q), solve())
    assert '<td class="bj-hit bj-wrong"><span>0.25</span><span>0.50</span>' in sheet
    assert sheet.count("bj-wrong") == 1

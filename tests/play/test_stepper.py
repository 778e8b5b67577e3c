"""The widget that steps through a training game, driven by its buttons."""

import re
from dataclasses import replace
from html import unescape

import pytest

import ttt_core as ttt
from ttt_core import notebook as nb
from ttt_lab.play.step_markup import number
from ttt_lab.play.stepper import Stepper
from ttt_lab.play.stepper_widget import StepperWidget

SOURCE = """
class Plain:
    def __init__(self, settings, rng):
        self.settings, self.rng, self.q = settings, rng, {}

    def q_values(self, board):
        return self.q.setdefault(board.cells, [self.settings.initial_q] * 9)

    def choose(self, board, epsilon):
        if self.rng.random() < epsilon:
            return self.rng.choice(board.legal_moves)
        return max(board.legal_moves, key=self.q_values(board).__getitem__)

    def learn(self, board, move, reward, next_board):
        future = max((self.q_values(next_board)[n] for n in next_board.legal_moves), default=0)
        old = self.q_values(board)[move]
        new = old + self.settings.learning_rate * (reward + self.settings.discount * future - old)
        for image, square in board.equivalents(move)[: 8 if self.settings.symmetry else 1]:
            self.q_values(image)[square] = new
"""
names = {}
exec(SOURCE, names)
Plain = names["Plain"]
BY_HAND = ttt.Settings(
    learner=Plain, learning_rate=0.5, discount=0.8, initial_q=2, epsilon=0, reward_win=6
)


def opened(learner=Plain, **changes):
    return StepperWidget(Stepper(replace(BY_HAND, learner=learner, **changes)))


def text(widget):
    html = " ".join(part.value for part in (widget.status, widget.step, widget.errors))
    return " ".join(unescape(re.sub("<.*?>", " ", html)).split())


def idle(button):
    return "ttt-idle" in button._dom_classes


def to_the_end(widget):
    while not idle(widget.forward):
        widget.forward.click()
    return widget.stepper.updates[-1]


def test_the_first_step_can_be_checked_by_hand():
    widget = opened()
    for part in (
        "Game 1, step 1 of",
        "Plain plays X against a random opponent, with ε = 0",
        "a = square 0",
        "one of 9 with the highest value",
        "= 0 + 0.8 × 2 = 1.6",
        "= 2 + 0.5 × (1.6 − 2) = 1.8",
        "changed Q(s, a) from 2 to 1.8, as the rule says",
        "3 symmetric copies of the move changed with it",
    ):
        assert part in text(widget)
    changed = re.findall('ttt-changed"[^>]*title="(.*?)"', widget.step.value)
    assert changed == ["Square 0: empty, 1.8, was 2"]
    assert "symmetric" not in text(opened(symmetry=False))


def test_the_last_step_aims_at_the_reward_alone():
    widget, seen = opened(), set()
    for _ in range(12):
        last = to_the_end(widget)
        winner, seat = last.next_board.winner, last.board.to_move
        reward = "0" if not winner else "6" if winner == seat else "−20"
        assert f"r, as the game is over = {reward} " in text(widget)
        assert (f"{winner} won" if winner else "a draw") in text(widget)
        seen.add(reward)
        widget.next_game.click()
    assert seen >= {"6", "−20"}


def test_stepping_stays_within_the_game():
    widget = opened()
    first = text(widget)
    widget.back.click()
    assert idle(widget.back) and text(widget) == first
    widget.forward.click()
    assert "step 2 of" in text(widget) and not idle(widget.back)
    widget.back.click()
    assert text(widget) == first
    to_the_end(widget)
    last = text(widget)
    widget.forward.click()
    assert text(widget) == last
    widget.next_game.click()
    assert "Game 2, step 1 of" in text(widget) and "plays O" in text(widget)
    widget.restart.click()
    assert text(widget) == first


@pytest.mark.parametrize("opponent", ["random", "minimax", "self"])
def test_it_shows_the_very_games_of_a_training_run(opponent):
    changes = {"epsilon": 0.5, "epsilon_step": 0.1, "epsilon_every": 1, "opponent": opponent}
    widget = opened(**changes, epochs=3, episodes_per_epoch=334)
    widget.train.click()
    assert "Game 1,002, step 1" in text(widget) and "ε = 0.3" in text(widget)
    agent, updates = ttt.train(widget.stepper.settings).agent, widget.stepper.updates
    for update in updates:
        assert update.follows_rule and not update.others
        assert update.after == {n: agent.q_values(update.board)[n] for n in update.after}
    assert len({update.board.to_move for update in updates}) == 1 + (opponent == "self")


def test_an_exploring_move_is_named():
    widget, seen = opened(epsilon=1), set()
    widget.train.click()
    for update in widget.stepper.updates:
        seen.add(explores := update.old < max(update.before.values()))
        assert ("not the highest value" in text(widget)) == explores
        widget.forward.click()
    assert True in seen


def test_another_rule_is_shown_as_it_is():
    class Rash(Plain):
        def learn(self, board, move, reward, next_board):
            self.q_values(board)[move] = -7
            self.q_values(ttt.Board())[8] = 5

    said = text(opened(Rash))
    assert (
        "differs from the assignment's rule" in said and "from 2 to −7; the rule gives 1.8" in said
    )
    assert "did not reach 3 symmetric copies" in said

    class Meddler(Plain):
        def learn(self, *step):
            super().learn(*step)
            self.q_values(ttt.Board.parse("XOX/OXO/..."))[7] += 1

    said = text(opened(Meddler))
    assert "as the rule says" in said and "also changed 1 other value" in said
    assert "square 7 of XOX/OXO/... (2 → 3)" in said


def test_a_change_too_small_to_print_is_not_called_none():
    assert "by less than 0.001, as the rule says" in text(opened(learning_rate=0.0001))
    assert "left Q(s, a) at 2, as the rule says" in text(opened(discount=1))
    assert list(map(number, [-0.0001, -19.99949, 123456.0])) == ["0", "−19.999", "1.23e+05"]


@pytest.mark.parametrize("method", ["__init__", "choose", "learn", "q_values"])
def test_errors_show_in_the_widget(method):
    def fail(*_):
        raise KeyError("<oops>")

    widget = opened(type("Broken", (Plain,), {method: fail}))
    for button in (widget.forward, widget.next_game, widget.train, widget.restart):
        button.click()
        assert "KeyError: '<oops>'" in text(widget) and text(widget).count("That was") == 1
    assert idle(widget.next_game) and idle(widget.train)


def test_the_steps_before_an_error_stay():
    class Late(Plain):
        def learn(self, board, move, reward, next_board):
            super().learn(board, move, float("nan") if next_board.is_over else 0, next_board)

    widget = opened(Late)
    assert "from 2 to 1.8" in text(widget) and "not a finite number" in text(widget)


def test_starting_again_reads_the_file_again(project):
    file = project / "mine.py"
    file.write_text(SOURCE.replace("old + self", "olde + self"))
    widget = opened("mine.py:Plain")
    assert "mine.py, line 17: NameError" in text(widget)
    file.write_text(SOURCE)
    widget.restart.click()
    assert "as the rule says" in text(widget) and not widget.errors.value


@pytest.mark.parametrize(
    ("given", "message"),
    [
        (ttt.Settings(), "built-in learner is compiled"),
        (3, "must be a class"),
        (dict, "has no method choose"),
        ("absent.py:Plain", "absent.py"),
    ],
)
def test_bad_input_is_refused(given, message, project):
    with pytest.raises(ttt.InputError, match=message):
        nb.step_through(given)

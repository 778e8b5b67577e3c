"""The notebooks outside the report: they run, their learners are right, and marking is fair."""

import ast
import math
import os
import re
from collections import Counter
from dataclasses import replace
from functools import cache
from pathlib import Path
from random import Random
from types import SimpleNamespace

import nbformat
import pytest
from nbclient import NotebookClient

import ttt_core as ttt
from ttt_core import Board

ROOT = Path(__file__).parents[2]
SMALL = {
    "tutorial": {"seed=0)": "seed=0, epochs=10)", "epochs=30": "epochs=3"},
    "learners": {"epochs=100, episodes_per_epoch=400": "epochs=3, episodes_per_epoch=50"},
}
KINDS = ("QLearner", "Sarsa", "DoubleQ", "QLambda", "MonteCarlo", "Softmax")


def read(name):
    if not (path := ROOT / "notebooks" / f"{name}.ipynb").exists():
        pytest.skip(f"this project has no {path.name}")
    notebook = nbformat.read(path, 4)
    if "ttt" in notebook.metadata or any(cell.get("outputs") for cell in notebook.cells):
        reason = f"{path.name} is an exercise or has been worked in, and so is an author's own"
        (pytest.fail if os.getenv("TTT_REQUIRE_DEFAULTS") else pytest.skip)(reason)
    return notebook


@cache
def defined_in(name):
    """A notebook's imports, functions, classes, constants and settings, without its experiments."""
    names = {"__name__": name}
    for cell in (cell for cell in read(name).cells if cell.cell_type == "code"):
        for node in ast.parse(cell.source).body:
            if re.match(r"(import|from|def|class|settings =|[A-Z]+ =) ", ast.unparse(node)):
                exec(ast.unparse(node), names)
    return names


@pytest.mark.parametrize("name", SMALL)
def test_they_run_whatever_the_project_holds(name, project, request):
    if name == "learners":
        request.getfixturevalue("no_workers")
    (project / "settings.toml").write_text("not even TOML")
    notebook = read(name)
    for old, new in SMALL[name].items():
        [cell] = [cell for cell in notebook.cells if old in cell.source]
        cell.source = cell.source.replace(old, new)
    NotebookClient(notebook, resources={"metadata": {"path": project / "notebooks"}}).execute()
    shown = {
        cell.id: " ".join(x.get("text") or x.data.get("text/plain", "") for x in cell.outputs)
        for cell in notebook.cells
        if cell.cell_type == "code"
    }
    expected = {
        "tutorial": {
            "epsilon-at": "{1: 0.1, 20: 0.1, 21: 0.09, 200: 0.01, 201: 0.0, 999: 0.0}",
            "target-of": "(0.45, -1.0)",
            "moved-towards": "-0.875",
            "store": "[0.25, 0.0, 0.25, 0.0, 0.0, 0.0, 0.25, 0.0, 0.25]",
            "settings": "-3.2",
            "run-result": "After 4,000 games",
            **{f"exercise-{n}": f"Exercise {n}: not yet" for n in range(1, 5)},
        },
        "learners": {
            "sweep-result": "final score",
            "compare-result": "6 runs of 150 games",
            "answer": "would another do better",
        },
    }
    for cell, text in expected[name].items():
        assert text in shown[cell]


@pytest.mark.parametrize("name", SMALL)
def test_visible_cells_are_short(name):
    for cell in read(name).cells:
        if cell.cell_type == "code" and not cell.metadata.get("jupyter"):
            assert len(cell.source.splitlines()) <= 16 and "nb.say" not in cell.source


@pytest.mark.parametrize("changes", [{}, {"symmetry": False, "initial_q": 0}, {"opponent": "self"}])
def test_the_tutorial_builds_the_shipped_learner(changes, shipped_learner):
    settings = ttt.Settings(epochs=4, learning_rate=0.3, discount=0.8, **changes)
    built, shipped = (
        ttt.train(replace(settings, learner=learner))
        for learner in (defined_in("tutorial")["QLearner"], f"{shipped_learner}:QLearner")
    )
    assert built.history.equals(shipped.history)
    assert list(built.agent.q_values(Board())) == list(shipped.agent.q_values(Board()))


def test_the_tutorials_schedule_is_that_of_train():
    settings = ttt.Settings(epochs=12, episodes_per_epoch=1, epsilon_step=0.03, epsilon_every=2)
    ours = [defined_in("tutorial")["epsilon_at"](epoch, settings) for epoch in range(1, 13)]
    assert ours == pytest.approx(list(ttt.train(settings).history.current_epsilon[1:]))


def test_the_tutorials_loop_learns_after_the_reply_and_tells_the_loser():
    names, rng, rewards, steps = defined_in("tutorial"), Random(0), set(), []
    learner = SimpleNamespace(
        choose=lambda board, _: rng.choice(board.legal_moves), learn=lambda *x: steps.append(x)
    )
    for seat in "XO" * 20:
        steps.clear()
        end = names["play_game"](learner, seat, 0, names["settings"], rng)
        assert [step[3] for step in steps] == [*(step[0] for step in steps[1:]), end]
        assert {step[0].to_move for step in steps} == {seat}
        reward = {seat: 1, None: 0}.get(end.winner, -20)
        assert [step[2] for step in steps] == [0] * (len(steps) - 1) + [reward]
        rewards.add(reward)
    assert rewards == {1, 0, -20}


FROM_MEMORY = """
class answer(QLearner):
    def learn(self, board, move, reward, next_board):
        future = 0 if next_board.is_over else max(self.q[next_board.cells])
        old = self.q[board.cells][move]
        new = old + self.settings.learning_rate * (reward + self.settings.discount * future - old)
        for image, square in board.equivalents(move)[: 8 if self.settings.symmetry else 1]:
            self.q[image.cells][square] = new
"""
AVERAGER = """
class answer(Averager):
    def learn(self, board, move, reward, next_board):
        key = board, move
        self.visits[key] += 1
        target = target_of(self.q, reward, next_board, self.settings.discount)
        new = moved_towards(self.q[board.cells][move], target, 1 / self.visits[key])
        store(self.q, board, move, new, self.settings.symmetry)
"""


@pytest.mark.parametrize(
    ("number", "code", "hint"),
    [
        (1, "answer = 0.5 + 0.2 * (0.5 * 0.7 - 0.5)", None),
        (1, "answer = 0.5 * 0.7", "That is the target"),
        (1, "answer = 0.5 + 0.2 * 0.5 * 0.7", "η times (target − old value)"),
        (1, "answer = 0.5 + 0.2 * (0.7 - 0.5)", "discounted"),
        (1, "answer = 12", "Work out the target first"),
        (1, "answer = 0,47", "a single number"),
        (2, "answer = lambda e, n: 1 - e * (n - 1) / n", None),
        (2, "answer = lambda e, n: 1 - e", "can hit the best square too"),
        (2, "answer = lambda e, n: None", "has to return a number"),
        (2, "answer = lambda e, n: n / 0", "ZeroDivisionError"),
        (3, FROM_MEMORY, None),
        (3, FROM_MEMORY.replace("self.settings.discount * ", ""), "It ignores γ"),
        (3, FROM_MEMORY.replace("[: 8", "[: 1"), "share the value by symmetry"),
        (3, "answer = QLearner", "of its own"),
        (4, AVERAGER, None),
        (4, AVERAGER.replace("key = board, move", "key = board"), "Each move on a board"),
        (4, AVERAGER.replace("key = board, move", "key = move"), "Each board needs"),
        (4, AVERAGER.replace("+= 1", "= 1"), "second step is 1/2"),
        (4, AVERAGER.replace("self.settings.discount", "1"), "discounted best value"),
        (4, "answer = QLearner", "first step is 1/1"),
    ],
    ids=lambda value: str(value).strip()[:24],
)
def test_exercises_are_marked(number, code, hint, monkeypatch):
    names, said = dict(defined_in("tutorial")), []
    monkeypatch.setattr(names["nb"], "say", said.append)
    exec(f"{code}\nmark({number}, answer)", names)
    [verdict] = said
    assert "not yet" in verdict and hint in verdict if hint else "solved" in verdict


@pytest.mark.parametrize(
    ("name", "kind", "finding"),
    [
        ("tutorial", "QLearner", None),
        ("tutorial", "NeverTold", "nothing from a lost game"),
        ("tutorial", "TooEarly", "before the opponent's reply"),
        ("learners", "QLearner", None),
        ("learners", "Sarsa", "as SARSA's does"),
        ("learners", "DoubleQ", "gives −1.975, and it gave −0.7375"),  # from 0.5, half as far
        ("learners", "QLambda", "also changes earlier moves"),
        ("learners", "MonteCarlo", "as Monte Carlo does"),
        ("learners", "Softmax", "not ε-greedy"),
    ],
)
def test_check_finds_what_the_text_says(name, kind, finding):
    result = ttt.check(defined_in(name)[kind])
    assert finding in result.findings[0] if finding else result.ok


# X takes the top row, while O answers in the middle row.
S0, S1, S2, WON = map(Board.parse, (".........", "X..O.....", "XX.OO....", "XXXOO...."))
GAME = [(S0, 0, 0, S1), (S1, 1, 0, S2), (S2, 2, 8, WON)]


def made(kind, seed=0, **options):
    settings = ttt.Settings(learning_rate=0.5, discount=0.5, initial_q=0, symmetry=False)
    return defined_in("learners")[kind](settings, Random(seed), **options)


def after_the_game(learner):
    for step in GAME:
        learner.learn(*step)
    return [learner.q_values(board)[move] for board, move, *_ in GAME]


def test_q_learning_passes_a_reward_back_one_move_a_game():
    learner = made("QLearner")
    assert [after_the_game(learner) for _ in range(3)] == [[0, 0, 4], [0, 1, 6], [0.25, 2, 7]]


def test_monte_carlo_steps_towards_the_returns():
    learner = made("MonteCarlo")
    learner.q_values(S2)[8] = 100  # no estimate is part of a return
    assert [after_the_game(learner) for _ in range(2)] == [[1, 2, 4], [1.5, 3, 6]]


def test_traces_fade_and_end_with_the_game():
    learner = made("QLambda", trace_decay=0.5)
    assert after_the_game(learner) == [0.25, 1, 4]
    # The errors are now 0.25, 1 and 4, and a move's share is a quarter of the next one's.
    assert after_the_game(learner) == [0.25 + 0.125 * 3, 1 + 0.5 + 0.5, 6]


def test_an_exploring_move_cuts_the_trail():
    learner = made("QLambda", trace_decay=0.5)
    learner.q_values(S1)[8] = 2
    assert after_the_game(learner) == [0.5, 1, 4]


def test_sarsa_learns_from_the_move_that_it_then_plays():
    played = set()
    for seed in range(20):
        learner = made("Sarsa", seed)
        for move in S1.legal_moves:
            learner.q_values(S1)[move] = 4 * move
        learner.choose(S0, 1)
        learner.learn(*GAME[0])
        played.add(move := learner.choose(S1, 1))
        assert learner.q_values(S0)[0] == move
        learner.learn(*GAME[2])
        assert learner.q_values(S2)[2] == 4
    assert len(played) > 3


def test_double_q_picks_with_one_table_and_values_with_the_other():
    results = set()
    for seed in range(10):
        learner = made("DoubleQ", seed)
        learner.q[S1.cells][1:3], learner.q2[S1.cells][1:3] = [40, 8], [4, 80]
        learner.learn(*GAME[0])
        results.add((learner.q[S0.cells][0], learner.q2[S0.cells][0], learner.q_values(S0)[0]))
    assert results == {(1, 0, 0.5), (0, 2, 1)}


def test_softmax_chooses_by_its_equation_and_does_not_overflow():
    learner, board = made("Softmax", temperature=2), Board.parse("XOX/XO./O..")
    for move, weight in {5: 1, 7: 6, 8: 3}.items():
        learner.q_values(board)[move] = 5000 + 2 * math.log(weight)
    moves = Counter(learner.choose(board, 1) for _ in range(10_000))
    assert moves == pytest.approx({5: 1000, 7: 6000, 8: 3000}, abs=150)


@pytest.mark.parametrize("kind", KINDS)
def test_each_learns_in_self_play(kind):
    learner = defined_in("learners")[kind]
    settings = ttt.Settings(learner=learner, opponent="self", epochs=2, episodes_per_epoch=3000)
    grade = ttt.grade(ttt.train(replace(settings, epsilon=0.3, initial_q=0)).agent)
    assert grade.as_x > 0.9 and grade.as_o > 0.7  # a random player has 0.65 and 0.35

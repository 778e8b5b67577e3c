"""A plain class as the learner: what it is told, where it works, and how its errors read."""

import json
import math
import os
import pickle
import re
import threading
import tomllib
from dataclasses import replace
from pathlib import Path

import joblib
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from learners import Arrays, Canonical, Plain, Softmax, variant

import ttt_core as ttt
from ttt_core import notebook as nb
from ttt_core.game.squares import boards
from ttt_lab.cli import main
from ttt_lab.play.lab_widget import LabWidget
from ttt_lab.play.match import Match
from ttt_lab.settings_file import to_toml

ROOT = Path(__file__).parents[2]
SHORT = {"epochs": 3, "episodes_per_epoch": 60}
FILE = """\
class Mine:
    def __init__(self, settings, rng, taste=1):
        self.rng, self.taste = rng, taste

    def choose(self, board, epsilon):
        return self.rng.choice(board.legal_moves)

    def learn(self, board, move, reward, next_board):
        pass

    def q_values(self, board):
        return [self.taste * square for square in range(9)]
"""


def calls_to_a_learner(**changes):
    calls = []

    class Noting(Plain):
        def choose(self, board, epsilon):
            calls.append((self, "choose", board, epsilon))
            return super().choose(board, epsilon)

        def learn(self, *step):
            calls.append((self, "learn", *step))

    return ttt.train(ttt.Settings(learner=Noting, **SHORT | changes)), calls


@pytest.mark.parametrize("opponent", ["random", "minimax", "self"])
def test_each_move_comes_back_at_that_seats_next_turn_or_the_end(opponent):
    run, calls = calls_to_a_learner(opponent=opponent, reward_win=5, reward_draw=2)
    rewards = (1, 0, -1) if opponent == "self" else (5, 2, -20)
    ends = []
    for learner in dict.fromkeys(call[0] for call in calls):
        own = [call[1:] for call in calls if call[0] is learner]
        for chosen, (kind, board, move, reward, after) in zip(own[::2], own[1::2], strict=True):
            assert chosen[:2] == ("choose", board) and kind == "learn"
            moved = board.play(move)
            assert after == moved if moved.is_over else after in map(moved.play, moved.legal_moves)
            outcome = {board.to_move: 0, None: 1}.get(after.winner, 2)
            assert reward == (rewards[outcome] if after.is_over else 0)
            ends += [(board.to_move, outcome)] if after.is_over else []
    assert len(ends) == run.settings.games * (2 if opponent == "self" else 1)
    assert opponent == "self" or [seat for seat, _ in ends[:4]] == list("XOXO")
    assert ("X", 2) in ends and (("O", 0) in ends) == (opponent != "minimax")


def test_epsilon_follows_the_schedule():
    _, calls = calls_to_a_learner(epsilon=0.5, epsilon_step=0.3, epsilon_every=1)
    assert list(dict.fromkeys(call[3] for call in calls if call[1] == "choose")) == [0.5, 0.2, 0]


@pytest.mark.parametrize("learner", [Plain, Arrays])
def test_every_epoch_is_graded_exactly_and_tests_change_nothing(learner):
    settings = ttt.Settings(learner=learner, **SHORT)
    run = ttt.train(settings)
    assert run.history.expected_score[0] == pytest.approx(0.5)
    for epoch in (1, 3):
        grade = ttt.grade(ttt.train(replace(settings, epochs=epoch, test_games=77)).agent)
        assert run.history.expected_score[epoch] == pytest.approx(grade.expected_score, abs=1e-12)
    assert not ttt.train(replace(settings, seed=1)).history.equals(run.history)


def test_the_shipped_learner_becomes_unbeatable(shipped_learner):
    name = f"{shipped_learner}:QLearner"
    run = ttt.train(ttt.Settings(learner=name))
    assert ttt.check(name).ok and ttt.grade(run.agent).unbeatable
    assert run.agent.size == 2096


def test_the_size_is_that_of_what_was_learned():
    sizes = [ttt.train(ttt.Settings(learner=x, **SHORT)).agent.size for x in (Plain, Canonical)]
    assert sizes == [16_167, 2096]


@given(st.sampled_from([board for board in boards() if not board.is_over]), st.data())
def test_equivalent_moves_lead_to_equivalent_boards(board, data):
    move = data.draw(st.sampled_from(board.legal_moves))
    pairs = board.equivalents(move)
    assert pairs[0] == (board, move) and len(set(pairs)) == len(pairs)
    images = set(zip(board.symmetries(), board.play(move).symmetries(), strict=True))
    assert {(image, image.play(square)) for image, square in pairs} == images
    assert pickle.loads(pickle.dumps(board)).legal_moves == board.legal_moves


def test_a_sweep_over_options_is_the_same_in_threads_and_processes(project):
    Path("mine.py").write_text(FILE)
    settings = ttt.Settings(learner="mine.py:Mine", **SHORT)
    swept = ttt.sweep(settings, seeds=range(2), taste=np.array([1, -1]))
    with joblib.parallel_config(backend="threading"):
        pd.testing.assert_frame_equal(swept, ttt.sweep(settings, seeds=range(2), taste=[1, -1]))
    alone = ttt.train(replace(settings, seed=1, options={"taste": -1})).history
    last = swept.query("taste == -1 and seed == 1")[alone.columns].reset_index(drop=True)
    pd.testing.assert_frame_equal(last, alone)
    assert swept.groupby("taste").test_score.apply(tuple).nunique() == 2
    with pytest.raises(ttt.InputError, match="no setting called tast"):
        ttt.sweep(settings, tast=[1])


def test_a_learner_that_takes_any_keyword_can_be_swept(project):
    Path("mine.py").write_text(FILE.replace("taste=1", "taste=1, **options"))
    settings = ttt.Settings(learner="mine.py", epochs=0)
    with joblib.parallel_config(backend="threading"):
        assert list(ttt.sweep(settings, warmth=[1, 2]).warmth) == [1, 2]
    with pytest.raises(ttt.InputError, match="Did you mean learning_rate"):
        ttt.sweep(settings, learning_rat=[1])


def test_a_class_that_cannot_be_sent_is_swept_here():
    lock = threading.Lock()

    class Locked(Softmax):
        def learn(self, *step):
            with lock:
                super().learn(*step)

    swept = ttt.sweep(ttt.Settings(learner=Locked, **SHORT), temperature=[0.1, 9])
    assert list(swept.temperature.unique()) == [0.1, 9]


def test_an_edit_is_never_hidden_by_a_cache(project):
    Path("settings.toml").write_text('[training]\nlearner = "mine.py"\nepochs = 1')
    Path("mine.py").write_text("from helper import SIGN\n" + FILE.replace("self.taste *", "SIGN *"))
    seen = []
    for sign in ("0", "1"):
        Path("helper.py").write_text(f"SIGN = {sign}")
        os.chdir(project / "notebooks")
        score = nb.compare({"mine": ttt.Settings.load()}, 6).estimate("mine", "score").value
        seen.append((score, Match(project).round.official.source_hash))
        os.chdir(project)
    assert seen[0][0] == pytest.approx(0.5) and seen[1][0] > 0.55 and seen[0][1] != seen[1][1]


def test_the_lab_and_the_board_use_it(project, finish):
    Path("mine.py").write_text(FILE)
    Path("settings.toml").write_text('[training]\nlearner = "mine.py"\nepochs = 1')
    lab = LabWidget(project, ttt.Settings.load())
    assert lab.run.agent.q_values(ttt.Board())[8] == 8 and lab.controls["discount"].disabled
    lab.show_toml.click()
    assert "mine.py" in lab.toml.value and not lab.errors.value
    finish(match := Match(project))
    assert len(match.ten) == 1 and match.ten[0].moves[1] == 8
    assert [path.read_text() for path in Path("report/agents").glob("*.py")] == [FILE]


def test_a_file_is_found_beside_the_settings_that_name_it(tmp_path):
    (tmp_path / "settings.toml").write_text(
        '[training]\nlearner = "mine.py:Mine"\nepochs = 0\n[training.options]\ntaste = -2'
    )
    (tmp_path / "mine.py").write_bytes(f"# η\n{FILE}".replace("\n", "\r\n").encode("utf-16"))
    settings = replace(ttt.Settings.load(tmp_path / "settings.toml"), seed=1)
    assert (settings.learner, settings.options) == ("mine.py:Mine", {"taste": -2})
    assert ttt.train(settings).agent.q_values(ttt.Board())[8] == -16
    file = nb.load_file(tmp_path / "settings.toml")
    assert (file.exploration.seeds, file.learning_rates.seeds, file.appendix.seeds) == (6, 6, 6)


SCALARS = st.integers(-(2**60), 2**60) | st.floats(-1e9, 1e9) | st.booleans()
WORDS = st.text(st.characters(codec="utf-8", exclude_characters="\x7f"))


@given(st.dictionaries(WORDS, SCALARS | WORDS | st.lists(SCALARS), max_size=3))
def test_settings_with_options_are_still_plain_values(options):
    settings = ttt.Settings(learner="a b/é.py:Mine", options=options)
    assert ttt.Settings(**tomllib.loads(to_toml(settings))["training"]) == settings
    assert {settings: 1}[pickle.loads(pickle.dumps(settings))] == 1


def test_a_saved_agent_names_its_learner_and_loads_without_it(project):
    Path("mine.py").write_text(f"open('ran', 'w').close()\n{FILE}")
    Path("settings.toml").write_text('[training]\nlearner = "mine.py:Mine"\noptions.taste = 2')
    run = ttt.train(replace(ttt.Settings.load(), epochs=0))
    run.agent.save("a.npz")
    Path("ran").unlink()
    ttt.load_agent("a.npz").save("b.npz")
    loaded = ttt.load_agent("b.npz")
    assert main(["grade", "b.npz"]) == 0 and not Path("ran").exists()
    assert (loaded.settings, loaded.source_hash) == (run.settings, run.agent.source_hash)
    assert ttt.grade(loaded) == ttt.grade(run.agent) and len(loaded.source_hash) == 64
    with np.load("b.npz") as new, np.load(ROOT / "tests/samples/agent-1.npz") as old:
        assert json.loads(str(new["settings"])).keys() == json.loads(str(old["settings"])).keys()


def test_a_sample_with_a_learner_opens():
    agent = ttt.load_agent(ROOT / "tests/samples/agent-own-1.npz")
    assert (agent.settings.learner, agent.settings.options) == ("Softmax", {"temperature": 0.25})
    assert agent.source_hash.startswith("9742eb48e94c")
    assert ttt.grade(agent).expected_score == pytest.approx(0.514818013)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("pass", "1 / (move - 4)", r"line 9: ZeroDivisionError.*\n +1 / \(move - 4\)\n.*game \d"),
        (
            "self.rng.choice(board.legal_moves)",
            "4",
            r"line 5: choose returned 4, but.*\n.*\n.*game 1,",
        ),
        ("return self.rng.choice", "self.rng.choice", r"line 5: choose returned None"),
        ("board.legal_moves)", "[])", r"line 6: IndexError"),
        (
            "range(9)",
            "range(8)",
            r"line 11: q_values returned \[0, 1.*not a dictionary",
        ),
        ("self.taste * square", "'high'", r"line 11: ValueError"),
        (
            "pass",
            "self.taste = float('nan') if next_board.winner == 'O' else self.taste",
            r"line 8: A value is not a finite number: learn has put nan.*\n.*\n.*in training",
        ),
    ],
)
def test_an_error_is_short_and_says_where(project, capsys, old, new, message):
    Path("mine.py").write_text(FILE.replace(old, new))
    Path("settings.toml").write_text('[training]\nlearner = "mine.py:Mine"')
    assert main(["train"]) == 1
    said = capsys.readouterr().err
    assert re.match(f"Error: mine.py, {message}", said), said
    assert re.search(r"game.*board [XO./]{11}", said) and len(said.splitlines()) == 3


@pytest.mark.parametrize(
    ("settings", "text", "message"),
    [
        ({"learner": "mine.py:Mien"}, FILE, "Did you mean Mine|Choose from: Mine"),
        ({"learner": "other.py:Mine"}, FILE, "Can't read .*other.py"),
        ({"learner": "mine.Mine"}, FILE, 'like "learner.py:QLearner"'),
        ({"learner": "mine.py"}, FILE.replace("q_values", "values"), "no method q_values"),
        ({"learner": "mine.py"}, FILE.replace("pass", "pass)"), "mine.py, line 9: SyntaxError"),
        ({"learner": "mine.py"}, f"import nothing\n{FILE}", "line 1: ModuleNotFoundError"),
        ({"learner": "mine.py"}, f"raise SystemExit(0)\n{FILE}", "line 1: SystemExit"),
        (
            {"learner": "mine.py"},
            f"{FILE}import ttt_core\nttt_core.check('mine.py')",
            "^mine.py, line 14: It uses itself",
        ),
        ({"learner": "mine.py", "options": {"tast": 1}}, FILE, "line 2: TypeError.*'tast'"),
        ({"learner": Plain(ttt.Settings(), None)}, FILE, "not an instance"),
        ({"learner": Plain, "options": {"rule": max}}, FILE, "An option is a number"),
        ({"options": {"taste": 1}}, FILE, "no learner is named"),
    ],
)
def test_a_learner_that_cannot_start_is_refused_with_the_reason(project, settings, text, message):
    Path("mine.py").write_text(text)
    with pytest.raises(ttt.InputError, match=message):
        ttt.train(ttt.Settings(**settings))


def test_an_error_in_a_worker_comes_back_as_it_was():
    broken = variant("Broken", future=lambda self, board: math.inf)
    with pytest.raises(
        ttt.InputError, match=r"(?s)not a finite number.*game 1,.*Broken, seed [34]"
    ):
        ttt.sweep(ttt.Settings(learner=broken, **SHORT), seeds=[3, 4])

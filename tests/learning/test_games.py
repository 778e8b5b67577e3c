"""Learning, checking and saving on games other than tic-tac-toe."""

import hashlib
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rules import Kalah, Table, tables

import ttt_core as ttt
from ttt_core.game.solver import move_results
from ttt_core.games import PAGES
from ttt_core.learning.aim import aim_of

ROOT = Path(__file__).parents[2]
LEARNER = f"{ROOT / 'learner.py'}:QLearner"
SMALL = ["nim(heaps=[2, 3, 4])", "hexapawn", "dots-and-boxes(rows=1)"]
PAGE = """
from pathlib import Path
from ttt_core.games.hexapawn import Hexapawn

Path("ran").touch()

class Mine(Hexapawn):
    pass
"""


@pytest.mark.parametrize(
    ("changes", "digest"),
    [
        ({}, "366ba0090256"),
        ({"algorithm": "sarsa", "symmetry": False}, "0a402e7ae13c"),
        ({"opponent": "self"}, "b92f0bed6b65"),
        ({"opponent": "minimax", "seed": 1}, "100e7fed7263"),
    ],
)
def test_tic_tac_toe_gives_the_agents_that_it_always_has(changes, digest):
    q = ttt.train(ttt.Settings(epochs=10, **changes)).agent._q
    assert hashlib.sha256(q.tobytes()).hexdigest()[:12] == digest


@pytest.mark.parametrize("name", PAGES)
def test_each_games_own_settings_aim_at_a_sound_agent_and_give_one(name):
    run = ttt.train(ttt.Settings.preset(name, seed=1234))
    grade, last = ttt.grade(run.agent), run.history.iloc[-1]
    assert aim_of(run.settings).sound and grade.sound and last.sound
    assert grade.expected_score == pytest.approx(last.expected_score, abs=1e-12)
    assert grade.expected_score > run.agent.game.ceiling.expected_score - 0.02
    assert run.history.test_score.tail(20).mean() == pytest.approx(grade.expected_score, abs=0.1)


@pytest.mark.parametrize(
    ("name", "changes", "is_sound"),
    [
        ("tic-tac-toe", {"reward_loss": -1, "discount": 1}, False),
        ("nim", {}, False),
        ("nim", {"discount": 1}, True),
        ("dots-and-boxes", {}, False),
        ("nim", {"opponent": "self", "discount": 0}, False),
        ("nim", {"opponent": "self", "discount": 1e-4}, True),
    ],
)
def test_the_solver_tells_what_the_rewards_aim_at(name, changes, is_sound):
    assert aim_of(ttt.Settings(game=name, **changes)).sound == is_sound


@settings(max_examples=40)
@given(tables())
def test_self_play_finds_the_exact_values_of_any_game(rules):
    """So the sign flips only where the mover changes, and a reward goes to whoever has won."""
    exploring = ttt.Settings.preset("self-play", game=rules, discount=1, epsilon=1, epochs=1)
    agent = ttt.train(replace(exploring, episodes_per_epoch=200_000)).agent
    assert agent._q.tolist() == (2 * move_results(agent.game) - 1).tolist()


@settings(max_examples=25)
@given(tables(), st.sampled_from(["random", "self"]))
def test_an_own_learner_is_told_of_each_move_at_its_next_turn(rules, opponent):
    told = []

    class Listener:
        def __init__(self, settings, rng):
            self.rng = rng

        def q_values(self, board):
            return dict.fromkeys(board.legal_moves, 0)

        def choose(self, board, epsilon):
            told.append(None)
            return self.rng.choice(board.legal_moves)

        def learn(self, board, move, reward, next_board):
            told.remove(None)
            reached = {board.play(move)}
            for _ in rules.boards:
                theirs = {x for x in reached if x.to_move != board.to_move and not x.is_over}
                reached = reached - theirs | {x.play(m) for x in theirs for m in x.legal_moves}
            assert next_board in reached
            assert reward == {board.to_move: 1, None: 0}.get(next_board.winner, -1)

    changes = {"opponent": opponent, "reward_loss": -1, "epochs": 1, "episodes_per_epoch": 30}
    ttt.train(ttt.Settings(game=rules, learner=Listener, **changes))
    assert told == []


@pytest.mark.parametrize("name", [*SMALL, "misere", Kalah()])
def test_the_shipped_learner_passes_the_check(name):
    assert ttt.check(LEARNER, game=name).findings == []


@pytest.mark.parametrize("name", SMALL)
def test_the_shipped_learner_learns_and_its_faults_are_found(name, project):
    run = ttt.train(ttt.Settings.preset("nim", game=name, learner=LEARNER, episodes_per_epoch=100))
    assert ttt.grade(run.agent).sound
    assert run.history.expected_score.iloc[-1] == pytest.approx(ttt.grade(run.agent).expected_score)
    source = (ROOT / "learner.py").read_text(encoding="utf-8")
    Path("faulty.py").write_text(source.replace("self.settings.discount * ", ""), encoding="utf-8")
    (finding,) = ttt.check("faulty.py", game=name).findings
    assert finding.startswith("It ignores γ")


@pytest.mark.parametrize("learner", ["", LEARNER])
def test_an_opponent_is_followed_with_its_own_chances(learner):
    """X has one move, and then wins if O takes the first of its two."""
    rules = Table([[(1, False)], [(2, False), (3, False)], "X", "draw"])
    run = ttt.train(
        ttt.Settings(
            game=rules,
            opponent=lambda board: {"way 0": 0.8, "way 1": 0.2} if board.state else "way 0",
            learner=learner,
            learning_rate=0.002,
            epochs=20,
        )
    )
    assert run.agent.q_values(run.agent.game.start)["way 0"] == pytest.approx(0.8, abs=0.04)


def test_an_opponent_from_a_file_is_that_agent(project, monkeypatch):
    short = ttt.Settings(game="hexapawn", epochs=1, episodes_per_epoch=10)
    rival = ttt.train(short).agent
    rival.save("rival.npz")
    Path("settings.toml").write_text('[training]\ngame = "hexapawn"\nopponent = "rival.npz"\n')
    loaded = replace(ttt.Settings.load(), epochs=2)
    monkeypatch.chdir("notebooks")
    histories = ttt.sweep(loaded, opponent=[loaded.opponent, rival, "win or block"])
    by_file, by_agent, scripted = histories.expected_score.to_numpy().reshape(3, -1).tolist()
    assert by_file == by_agent != scripted
    with pytest.raises(ttt.InputError, match="plays Hexapawn, not Nim"):
        ttt.train(replace(loaded, game="nim"))
    ttt.train(replace(loaded, opponent=rival)).agent.save("pupil.npz")
    with pytest.raises(ttt.InputError, match="Give it again"):
        ttt.train(ttt.load_agent("pupil.npz").settings)


def test_a_sweep_over_games_with_an_own_learner():
    short = ttt.Settings(learner=LEARNER, epochs=2, episodes_per_epoch=50)
    swept = ttt.sweep(short, game=["hexapawn", Kalah()])
    alone = ttt.train(replace(short, game=Kalah())).history
    assert swept[swept.game == "Kalah"].expected_score.tolist() == alone.expected_score.tolist()


@pytest.mark.parametrize("name", [*SMALL, Kalah(), Table([[(1, True)], "X"])])
def test_an_agent_of_any_game_is_saved_whole(name, tmp_path):
    agent = ttt.train(ttt.Settings(game=name, epochs=2)).agent
    agent.save(tmp_path / "agent.npz")
    loaded = ttt.load_agent(tmp_path / "agent.npz")
    assert (loaded.settings, loaded.game, loaded.size) == (agent.settings, agent.game, agent.size)
    assert ttt.grade(loaded) == ttt.grade(agent) and loaded._q.tolist() == agent._q.tolist()
    assert loaded.game.appearance == agent.game.appearance
    assert [str(x) for x in loaded.game.all_boards] == [str(x) for x in agent.game.all_boards]
    assert str(loaded.q_values(agent.game.start)) == str(agent.q_values(loaded.game.start))


def test_loading_and_grading_run_nobodys_rules(project):
    Path("game.py").write_text(PAGE)
    agent = ttt.train(ttt.Settings(game="game.py:Mine", epochs=2)).agent
    agent.save("agent.npz")
    Path("ran").unlink()
    Path("game.py").write_text(PAGE + "# edited\n")
    loaded = ttt.load_agent("agent.npz")
    assert ttt.grade(loaded) == ttt.grade(agent) and loaded.settings.game == "game.py:Mine"
    assert not Path("ran").exists()


def test_the_sample_of_format_2_opens():
    agent = ttt.load_agent(ROOT / "tests/samples/agent-2.npz")
    assert agent.game == ttt.load_game("hexapawn") and agent.settings.game == "hexapawn"
    assert ttt.grade(agent).sound and ttt.grade(agent).expected_score == 0.9375


@pytest.mark.parametrize("member", ["first", "child", "mover", "result", "label", "like", "q"])
def test_a_damaged_game_is_refused_before_compiled_code_reads_it(member, tmp_path):
    with np.load(ROOT / "tests/samples/agent-2.npz") as sample:
        arrays = dict(sample)
    good = arrays[member]
    damaged = [good[:-1], np.full_like(good, np.nan if member == "q" else 200)]
    for wrong in damaged if member == "q" else [*damaged, good[::-1], -good.astype(int) - 1]:
        np.savez(tmp_path / "agent.npz", **arrays | {member: wrong})
        with pytest.raises(ttt.InputError, match=r"damaged|not the one|missing"):
            ttt.load_agent(tmp_path / "agent.npz")


def test_an_agent_is_not_taken_for_one_of_another_game(tmp_path):
    agent = ttt.train(ttt.Settings(game="misere", epochs=1)).agent
    nim = ttt.train(ttt.Settings(game="nim", epochs=1)).agent
    for cause, use in {
        "plays misère tic-tac-toe, not tic-tac-toe": lambda: agent.q_values(ttt.Board()),
        "misère tic-tac-toe, not Nim": lambda: ttt.grade(agent, game="nim"),
        "plays Nim by other rules": lambda: ttt.grade(nim, game="nim(misere=true)"),
        "only for tic-tac-toe": lambda: ttt.export(agent, tmp_path / "table.csv"),
        "plays only tic-tac-toe": lambda: ttt.train_network(ttt.NetworkSettings(game="nim")),
    }.items():
        with pytest.raises(ttt.InputError, match=cause):
            use()

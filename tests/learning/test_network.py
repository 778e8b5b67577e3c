import subprocess
import sys
from dataclasses import fields, replace
from pathlib import Path

import joblib
import numpy as np
import pandas as pd
import pytest

import ttt_core as ttt
from ttt_core.game import solver
from ttt_core.game.squares import boards, by_square, entries, index, is_legal
from ttt_core.learning import q_network, sweeps
from ttt_core.learning.features import network_inputs
from ttt_core.learning.measures import overestimate
from ttt_core.neural.mlp import MLP
from ttt_core.support.streams import streams
from ttt_lab.grading.value_errors import PLAYED, value_errors

SHORT = ttt.NetworkSettings(epochs=4, episodes_per_epoch=90, epsilon_every=2, target_every=5)
SAMPLE = Path(__file__).parents[1] / "samples" / "network-1.npz"


def weights(settings):
    return ttt.train_network(settings).agent._weights


@pytest.fixture(scope="module")
def trained():
    return ttt.train_network(ttt.NetworkSettings(seed=7000))


def test_the_defaults_reach_their_targets():
    last = ttt.sweep(ttt.NetworkSettings(), seeds=range(7001, 7011)).groupby("seed").last()
    assert last.unbeatable.sum() >= 9
    assert last.expected_score.mean() >= 0.975


def test_the_history_is_like_part_ones(trained, run):
    history = trained.history
    assert list(history) == [*run.history, "loss", "overestimate"]
    assert history[["epoch", "games"]].equals(run.history[["epoch", "games"]])
    assert np.isfinite(history.to_numpy(float)).all()
    assert history.expected_score[0] == pytest.approx(0.5)
    assert history.expected_score.iloc[-1] == pytest.approx(ttt.grade(trained.agent).expected_score)
    assert history.loss.iloc[-1] < history.loss[0] / 2


def test_its_moves_get_values_near_the_exact_ones(trained):
    errors = value_errors(trained)
    played = errors[errors.kind == PLAYED]
    assert len(errors) == ttt.train(ttt.Settings(epochs=0)).agent.size
    assert played.error.mean() < 0.1 < errors.error.max()
    assert 3 < played.chance.sum() < 4.5  # its moves in an average game
    assert abs(trained.history.overestimate.iloc[-1]) < 0.1


def test_the_exact_values_can_be_checked_by_hand():
    exact = by_square(solver.exact_q(ttt.load_game(), (-7.0, 0.0, 1.0), 0.9), np.nan)
    row = exact[index()["XX.OO.XO."]]  # X wins on 2; after 5, O blocks half the time
    assert row[2] == 1 and row[5] == pytest.approx((0.9 * 1 + 0.9 * 0) / 2)
    assert row[8] == pytest.approx((-7 + 0.9 * 0) / 2)
    settings = replace(SHORT, discount=0.9, symmetry=False)
    too_high = np.nan_to_num(exact, nan=99).ravel() + 0.25
    assert overestimate(too_high, settings) == pytest.approx(0.25)


def test_the_features_are_from_the_movers_view():
    features = network_inputs(False).features[index()["XX..O...."]]
    own, other, *lines = (
        np.flatnonzero(x).tolist() for x in np.split(features, [9, 18, 26, 34, 42])
    )
    assert (own, other) == ([4], [0, 1])
    assert lines == [[1, 7], [], [3], [0]]  # O alone has one, O two, X one, X two
    assert len(features) == SHORT.layers[0]


@pytest.mark.parametrize("symmetry", [True, False])
def test_the_agent_answers_with_its_networks_outputs(symmetry):
    agent = ttt.train_network(replace(SHORT, symmetry=symmetry)).agent
    outputs = MLP(SHORT.layers, agent._weights)(network_inputs(symmetry).features).ravel()
    legal = is_legal()
    assert np.allclose(agent._q, outputs[entries(symmetry)][legal], atol=1e-5)
    board = ttt.Board.parse("XO./.../...")
    best = {np.nanmax(agent.q_values(image)) for image in board.symmetries()}
    assert (len(best) == 1) is symmetry


def test_the_remembered_steps_are_real_moves():
    settings = replace(SHORT, symmetry=False, reward_draw=0.25)
    steps = q_network.NetworkLearner(settings, streams(0)[0])._play(400, 1.0)

    def board(row):
        features = network_inputs(False).features[row]
        own, other = ("X", "O") if features[:9].sum() == features[9:18].sum() else ("O", "X")
        return "".join(own if a else other if b else "." for a, b in features[:18].reshape(2, 9).T)

    assert set(steps.reward) == {-12, 0, 0.25, 1}
    for state, action, reward, next_state, legal in zip(*steps, strict=True):
        before = ttt.Board(board(state))
        moved, after = before.play(int(action)), ttt.Board(board(next_state))
        assert after == moved if moved.is_over else after in map(moved.play, moved.legal_moves)
        assert tuple(np.flatnonzero(legal)) == after.legal_moves
        assert reward == after.is_over * {before.to_move: 1, None: 0.25}.get(after.winner, -12)


def test_neither_testing_nor_the_judge_affects_learning(monkeypatch):
    usual = weights(SHORT)
    monkeypatch.setattr(q_network, "overestimate", lambda *_: 0)
    monkeypatch.setattr(
        "ttt_core.learning.history.grade_greedy", lambda _, tables, *__: np.zeros((3, len(tables)))
    )
    assert np.array_equal(usual, weights(replace(SHORT, test_games=77)))


OTHER_VALUES = {
    "hidden": [5], "learning_rate": 0.02, "batch_size": 7, "games_per_update": 1000,
    "replay_size": 50, "target_every": 1, "double": False, "focus": 0,
    "discount": 0.5, "epsilon": 0.1,
    "epsilon_step": 0.3, "epsilon_every": 1, "epochs": 0, "episodes_per_epoch": 401,
    "reward_win": 2, "reward_draw": 0.5, "reward_loss": -1, "symmetry": False, "seed": 2**64,
}  # fmt: skip


NOT_FOR_IT = ("test_games", "game", "course_game", "opponent", "learner", "options")


@pytest.mark.parametrize("name", [f.name for f in fields(SHORT) if f.name not in NOT_FOR_IT])
def test_every_setting_changes_what_is_learned(name):
    assert not np.array_equal(weights(SHORT), weights(replace(SHORT, **{name: OTHER_VALUES[name]})))


def test_a_run_that_diverges_names_the_setting():
    with pytest.raises(ttt.InputError, match=r"diverged.*learning_rate = 1; try.*batch_size = 64"):
        ttt.train_network(ttt.NetworkSettings(learning_rate=1, batch_size=64))
    with pytest.raises(ttt.InputError, match="diverged by game 400 with seed 3"):
        ttt.sweep(ttt.NetworkSettings(), seeds=[3], learning_rate=[1])


def test_a_network_that_has_died_is_no_result():
    learner = q_network.NetworkLearner(replace(SHORT, hidden=[8, 8]), streams(0)[0])
    learner.run_epoch(0.5, lambda games: None)
    learner.dqn.online.layers[1][1][:] = -100  # as a step that is far too long leaves the biases
    with pytest.raises(ttt.InputError, match=r"same values.*learning_rate = .*hidden"):
        learner.run_epoch(0.5, lambda games: None)


def test_a_loss_of_nan_is_never_a_result(monkeypatch):
    monkeypatch.setattr(q_network.DQN, "update", lambda *_: np.nan)
    with pytest.raises(ttt.InputError, match="not a number"):
        ttt.train_network(SHORT)


def test_a_sweep_is_the_same_in_this_process_and_in_others(monkeypatch):
    grid = {"seeds": [1, 2], "hidden": [[8], (8, 8)]}
    swept = ttt.sweep(SHORT, **grid)
    alone = ttt.train_network(replace(SHORT, hidden=(8, 8), seed=2)).history
    assert swept.hidden.iloc[-1] == (8, 8)
    pd.testing.assert_frame_equal(swept.tail(5)[list(alone)].reset_index(drop=True), alone)
    monkeypatch.setattr(sweeps, "MIN_UPDATES_FOR_PROCESSES", 0)
    assert sweeps.workers_for([SHORT, SHORT]) == "processes"
    pd.testing.assert_frame_equal(ttt.sweep(SHORT, **grid), swept, check_exact=True)
    with joblib.parallel_config(backend="sequential"):
        pd.testing.assert_frame_equal(ttt.sweep(SHORT, **grid), swept, check_exact=True)


def test_a_saved_network_comes_back_whole(trained, tmp_path):
    trained.agent.save(tmp_path / "a.npz")
    loaded = ttt.load_agent(tmp_path / "a.npz")
    assert loaded.settings == trained.settings and loaded.size == 51 * 64 + 65 * 64 + 65 * 9
    assert np.array_equal(loaded._weights, trained.agent._weights)
    assert np.array_equal(loaded._q, trained.agent._q, equal_nan=True)


def test_the_first_format_opens(tmp_path):
    agent = ttt.load_agent(SAMPLE)
    steps = {"learning_rate": 0.003, "batch_size": 256, "games_per_update": 20, "target_every": 50}
    assert agent.settings == ttt.NetworkSettings(
        hidden=[8], epochs=20, epsilon=0.5, epsilon_step=0.02, **steps
    )
    assert round(ttt.grade(agent).expected_score, 6) == 0.827364
    outputs = MLP(agent.settings.layers, agent._weights)(network_inputs(True).features).ravel()
    assert np.allclose(agent.q_values(boards()[0]), outputs[entries(True)[0]], atol=1e-5)
    with np.load(SAMPLE) as stored:
        np.savez(tmp_path / "a.npz", **dict(stored) | {"weights": np.zeros(3)})
    with pytest.raises(ttt.InputError, match="weights don't fit"):
        ttt.load_agent(tmp_path / "a.npz")


def test_the_settings_file_shares_part_ones_epochs(project):
    text = (
        "[training]\nseed = 4\nepochs = 9\ndiscount = 0.1\n[Network]\nEpochs = 3\nhidden = [7, 7]"
    )
    Path("settings.toml").write_text(text)
    assert ttt.NetworkSettings.load() == ttt.NetworkSettings(seed=4, epochs=3, hidden=(7, 7))


@pytest.mark.parametrize("hidden", [64, [], [0], [1.5], "64", [10**6], [1] * 5])
def test_wrong_layers_are_refused(hidden):
    with pytest.raises(ttt.InputError, match="hidden must be a list"):
        ttt.NetworkSettings(hidden=hidden)


def test_each_trainer_refuses_the_others_settings():
    with pytest.raises(ttt.InputError, match="use train_network"):
        ttt.train(SHORT)
    with pytest.raises(ttt.InputError, match="NetworkSettings"):
        ttt.train_network(ttt.Settings())


def test_the_neural_package_knows_no_game():
    code = "import sys, ttt_core.neural.dqn; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "ttt_core.neural.replay" in loaded and "ttt_core.game" not in loaded

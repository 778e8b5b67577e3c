import _thread
import subprocess
import sys
import threading
from dataclasses import replace

import joblib
import numpy as np
import pandas as pd
import pytest

import ttt_core as ttt
from ttt_core.learning import training
from ttt_core.learning.settings import common_fields
from ttt_core.learning.training import train_compiled
from ttt_core.support.parallel import in_parallel

SHORT = ttt.Settings(epochs=12, episodes_per_epoch=51, epsilon_every=3)
UNSEEN = range(7000, 7100)  # not among those that the defaults were chosen on


def finals(settings, seeds):
    return ttt.sweep(settings, seeds=seeds).groupby("seed").last()


def test_the_defaults_reach_their_targets():
    last = finals(ttt.Settings(), UNSEEN)
    assert last.unbeatable.sum() >= 95
    assert last.expected_score.mean() >= 0.975


def test_the_default_curve_climbs(run):
    score = run.history.expected_score
    assert score[0] < score[1] < score[3] < 0.9 < score[20]


def test_the_optimal_preset_reaches_the_ceiling():
    last = finals(ttt.Settings.preset("optimal"), UNSEEN[:20])
    assert last.unbeatable.all()
    assert set(last.expected_score.round(6)) == {0.977798}


def test_self_play_is_unbeatable_within_ten_thousand_games():
    last = finals(ttt.Settings.preset("self-play"), UNSEEN)
    assert last.games.max() <= 10_000
    assert last.unbeatable.sum() >= 95


def test_the_history(run):
    history = run.history
    assert list(history) == [
        "epoch", "games", "current_epsilon", "test_score", "expected_score", "unbeatable", "sound",
    ]  # fmt: skip
    assert history.epoch.tolist() == list(range(251))
    assert (history.games == history.epoch * 400).all()
    assert set(history.test_score) <= {n / 20 for n in range(21)}


def test_test_games_sample_the_exact_score():
    history = ttt.train(replace(SHORT, test_games=20_000, epsilon=1)).history
    assert np.abs(history.test_score - history.expected_score).max() < 0.015


def test_the_epsilon_schedule():
    settings = replace(SHORT, epsilon=0.3, epsilon_step=0.1, epochs=14)
    expected = [0.3] * 4 + [0.2] * 3 + [0.1] * 3 + [0.0] * 5
    assert ttt.train(settings).history.current_epsilon.tolist() == expected


def test_each_epoch_trains_with_its_own_epsilon():
    steady, falling = (replace(SHORT, epsilon=1, epsilon_step=step) for step in (0, 1))
    for epochs, same in ((3, True), (4, False)):
        first, second = (train_compiled(replace(s, epochs=epochs))[0].q for s in (steady, falling))
        assert np.array_equal(first, second) is same


def test_testing_leaves_learning_alone():
    assert np.array_equal(
        train_compiled(SHORT)[0].q, train_compiled(replace(SHORT, test_games=77))[0].q
    )


def test_seats_alternate_from_x():
    for epochs, seats in ((1, {0}), (2, {0, 1})):
        learner = train_compiled(
            replace(SHORT, epochs=epochs, episodes_per_epoch=1, symmetry=False)
        )[0]
        game = ttt.load_game()
        assert set(game.graph.mover[game.parent[learner.visits > 0]]) == seats


def test_the_minimax_opponent_never_loses():
    settings = replace(SHORT, opponent="minimax", initial_q=0, epsilon=1)
    q = train_compiled(settings)[0].q
    assert q.min() < 0 == q.max()


OTHER_VALUES = {
    "learning_rate": 0.5, "learning_rate_decay": 0.5, "discount": 0.5, "epsilon": 0.5,
    "epsilon_step": 0.05, "epsilon_every": 1, "epochs": 5, "episodes_per_epoch": 9,
    "algorithm": "sarsa", "opponent": "self", "reward_win": 2, "reward_draw": 0.5,
    "reward_loss": -1, "initial_q": 0, "symmetry": False, "seed": 1,
}  # fmt: skip


@pytest.mark.parametrize("name", [name for name in common_fields(SHORT) if name != "test_games"])
def test_every_setting_changes_what_is_learned(name):
    changed = replace(SHORT, **{name: OTHER_VALUES[name]})
    assert not np.array_equal(train_compiled(SHORT)[0].q, train_compiled(changed)[0].q)


def test_the_size_of_a_batch_changes_nothing(monkeypatch):
    whole = ttt.train(SHORT).history
    monkeypatch.setattr(training, "GAMES_AT_ONCE", 37)
    pd.testing.assert_frame_equal(ttt.train(SHORT).history, whole)


def test_a_sweep_is_its_runs_stacked_however_it_is_run():
    grid = {"learning_rate": [0.1, 0.9], "algorithm": ["sarsa", "q-learning"]}
    swept = ttt.sweep(SHORT, seeds=iter([5, 3]), **grid)
    assert swept.groupby([*grid, "seed"]).ngroups == 8
    for (rate, algorithm, seed), rows in swept.groupby([*grid, "seed"]):
        alone = ttt.train(
            replace(SHORT, learning_rate=rate, algorithm=algorithm, seed=seed)
        ).history
        pd.testing.assert_frame_equal(rows[list(alone)].reset_index(drop=True), alone)
    with joblib.parallel_config(backend="sequential"):
        pd.testing.assert_frame_equal(ttt.sweep(SHORT, seeds=[5, 3], **grid), swept)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"learning_rat": [0.1]}, "Did you mean learning_rate"),
        ({"learning_rate": [0.1, 1.5]}, "from 0 to 1"),
        ({"learning_rate": 0.1}, "list"),
        ({"algorithm": "sarsa"}, "list"),
        ({"seeds": 100}, "range"),
        ({"seeds": []}, "empty"),
        ({"seed": [1]}, "seeds="),
        ({"seeds": range(10**12)}, "at most"),
        ({"seeds": range(100), "epochs": [10**6]}, "limit"),
    ],
)
def test_a_bad_sweep_is_refused_before_training(arguments, cause, monkeypatch):
    monkeypatch.setattr("ttt_core.learning.sweeps.train_compiled", None)
    with pytest.raises(ttt.InputError, match=cause):
        ttt.sweep(SHORT, **arguments)


def nested(settings):
    in_parallel(lambda seeds: ttt.sweep(settings, seeds), [[0, 1], [2, 3]], "sweeps")


@pytest.mark.parametrize("work", [ttt.train, lambda s: ttt.sweep(s, seeds=range(4)), nested])
def test_ctrl_c_stops_endless_training(work, run):
    before = set(threading.enumerate())
    threading.Timer(0.3, _thread.interrupt_main).start()
    with pytest.raises(KeyboardInterrupt):
        work(ttt.Settings(episodes_per_epoch=10**9))
    workers = [t for t in set(threading.enumerate()) - before if "worker" in t.name]
    for thread in workers:
        thread.join(30)
    assert not any(thread.is_alive() for thread in workers)


def test_training_loads_nothing_for_plots_or_reports():
    code = "import sys, ttt_core; ttt_core.train(); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "numba" in loaded
    assert not {"matplotlib", "ipywidgets", "nbconvert", "typst"} & set(loaded)

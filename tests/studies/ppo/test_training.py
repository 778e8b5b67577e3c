import copy
import json
import pickle
import signal
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from threadpoolctl import threadpool_limits

import ttt_core as ttt
from ttt_core import InputError
from ttt_studies import ppo
from ttt_studies.ppo.playing import Lanes

SAMPLES = Path(__file__).parents[2] / "samples"
SMALL = {"view": 3, "noise": 0.1}
BONUSES = [None, "icm", "deir", "deir-no-denominator", "deir-untrained", "noise"]


@pytest.fixture(scope="module", autouse=True)
def blas_limit():
    """None here, since a test checks that training sets its own."""


def share(run):
    return ppo.grade(run.task, run.policy) / ppo.optimum(run.task)


def test_ppo_solves_the_small_doorkey():
    run = ppo.train(ppo.load("doorkey-5x5"), seed=0, steps=150_000)
    assert share(run) == run.history.share_of_optimum.iloc[-1] >= 0.995
    assert run.history.steps.tolist() == list(range(0, 150_001, 10_000))
    assert run.history.expected_return[0] == pytest.approx(
        ppo.grade(run.task, ppo.train(run.task, steps=0).policy)
    )


def test_deir_solves_the_large_one():
    task = ppo.load("doorkey-8x8", **SMALL)
    assert share(ppo.train(task, 0, 300_000, bonus="deir", grade_every=300_000)) > 0.9


def test_curiosity_gets_the_predators_to_pounce():
    runs = (ppo.train(ppo.load("pounce"), 0, bonus=x, grade_every=10**6) for x in ("macde", None))
    assert [round(share(run), 1) for run in runs] == [1, 0]


def test_a_few_dungeons_are_learned_by_heart():
    run = ppo.train(ppo.load("dungeons", seeds=range(10)), 0, 100_000, grade_every=100_000)
    assert share(run) - ppo.grade(ppo.load("dungeons", seeds=range(10, 300)), run.policy) > 0.5


def test_a_second_baseline_helps_with_the_die():
    task = ppo.load("ledges", die=True)
    one, two = (
        [ppo.train(task, seed, advantage=x) for seed in range(6)] for x in ("h-ppo", "ha-ppo")
    )
    assert np.mean([*map(share, two)]) > np.mean([*map(share, one)]) + 0.01
    assert 0.2 < two[0].history.variance_explained[2:].mean() < 0.8


def test_a_code_is_learned_first_and_then_frozen():
    run = ppo.Training(ppo.load("dungeons"), 0, 60_000, code=8, grade_every=1)
    early = run.run(6000).policy
    assert ppo.train(run.task, 0, 2000, code=8).history.expected_return.nunique() == 2
    assert ppo.grade(run.task, early) == pytest.approx(ppo.grade(run.task))
    assert share(run.run()) > 2 * ppo.grade(run.task)
    assert np.array_equal(run.policy.encoder.parameters, early.encoder.parameters)


def test_each_setting_changes_the_run_and_nothing_else_does():
    def weights(**changes):
        run = ppo.train(ppo.load("dungeons"), **{"steps": 8000} | changes)
        return run.policy.network.parameters.tobytes()

    changes = {"seed": 1, "l2": 0.01, "entropy": 0.5, "gae": 0.5, "clip": 0.01, "discount": 0.5}
    changes |= {"epochs": 1, "batch_size": 99, "lanes": 7, "rollout": 3, "learning_rate": 0.1}
    found = [weights(bonus=x) for x in BONUSES] + [weights(**{k: v}) for k, v in changes.items()]
    found += [weights(bonus="deir", bonus_weight=0.5), weights(bonus="deir", bonus_steps=1)]
    assert len(set(found)) == len(found)
    assert weights(bonus="deir", bonus_weight=0) == weights(grade_every=1) == found[0]
    with threadpool_limits(2):
        assert weights(bonus="deir") == found[2]


@pytest.mark.parametrize("bonus", BONUSES[1:])
@pytest.mark.parametrize("name", ["pounce", "ledges"])
def test_a_bonus_takes_any_task_and_the_shortest_rollouts(name, bonus):
    task = ppo.load(name, **{"size": 3} if name == "pounce" else {})
    run = ppo.train(task, 0, 30, bonus=bonus, lanes=2, rollout=1)
    assert run.history.steps.tolist() == [0, 30] and np.isfinite(share(run))


def test_after_ctrl_c_a_run_goes_on_as_if_it_had_never_stopped(monkeypatch):
    task, play, calls = ppo.load("doorkey-5x5", **SMALL), Lanes.play, []
    whole = ppo.train(task, 3, 10_000, bonus="deir", grade_every=2000)

    def interrupted(*arguments):
        calls.append(1)
        if len(calls) == 2:
            signal.raise_signal(signal.SIGINT)
        return play(*arguments)

    monkeypatch.setattr(Lanes, "play", interrupted)
    with pytest.raises(KeyboardInterrupt) as stop:
        ppo.train(task, 3, 10_000, bonus="deir", grade_every=2000)
    run = stop.value.run
    assert run.policy.steps == run.history.steps.iloc[-1] == 4000
    for each in (pickle.loads(pickle.dumps(run)), copy.deepcopy(run), run):
        assert each.run().history.equals(whole.history)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"bonus": "rnd"}, 'None or "icm"'),
        ({"bonus": "macde"}, "for a team"),
        ({"advantage": "ha-ppo"}, "with a strength"),
        ({"lr": 0.1}, "no setting called lr"),
        ({"steps": -1}, "steps must be"),
        ({"steps": 50}, "fewer than the 100 lanes"),
        ({"lanes": 1, "rollout": 1}, "from 2 to"),
        ({"seed": 0.5}, "seed must be"),
        ({"steps": 10**9, "grade_every": 1}, "grade_every"),
        ({"lanes": 1024, "rollout": 1024, "steps": 10**7}, "rollout"),
        (
            {
                "learning_rate": 1,
                "hidden": [256] * 4,
                "bonus": "noise",
                "bonus_weight": 100,
                "task": "ledges",
            },
            "learning_rate",
        ),
    ],
)
def test_bad_settings_are_refused(options, message):
    with pytest.raises(InputError, match=message):
        ppo.train(ppo.load(options.pop("task", "doorkey-5x5")), **options)


def test_a_policy_takes_one_observation_or_many_and_only_its_own():
    task = ppo.load("doorkey-5x5")
    policy, image = ppo.train(task, steps=4000).policy, task.views[5]
    chances = policy.probabilities(image)
    assert chances.shape == (7,) and chances.sum() == pytest.approx(1, abs=1e-12)
    assert policy.probabilities(task.views)[5] == pytest.approx(chances, abs=1e-6)
    assert np.array_equal(policy.probabilities({"image": image.tolist()}), chances)
    assert policy.softened(2).probabilities(image) == pytest.approx(
        chances**0.5 / sum(chances**0.5), abs=1e-6
    )
    assert ppo.grade(task, policy.probabilities) == pytest.approx(ppo.grade(task, policy), abs=1e-6)
    for misuse, message in [
        (lambda: policy.probabilities(image[:3, :3]), r"shape \(3, 3, 3\)"),
        (lambda: policy.probabilities(image * np.nan), "finite"),
        (lambda: policy.probabilities((image, {})), "reset returns"),
        (lambda: policy.probabilities({"agent_0": image}), "one agent's"),
        (lambda: policy.strengths(image), "no strength"),
        (lambda: ppo.grade(ppo.load("ledges"), policy), "learned on doorkey-5x5"),
        (lambda: ppo.train("ledges"), "Give a task"),
    ]:
        with pytest.raises(InputError, match=message):
            misuse()


@settings(max_examples=10)
@given(
    st.sampled_from(["doorkey-5x5", "dungeons", "ledges"]),
    st.lists(st.integers(1, 9), min_size=1, max_size=4),
    st.integers(0, 3),
)
def test_a_saved_policy_is_the_same(tmp_path_factory, name, hidden, code):
    task, file = ppo.load(name), tmp_path_factory.mktemp("saved") / "my pölicy.npz"
    policy = ppo.train(task, 0, 2000, hidden=hidden, code=code).policy
    policy.save(file)
    assert ppo.grade(task, ppo.load_policy(file)) == ppo.grade(task, policy)
    assert repr(ppo.load_policy(file)) == f"<policy for {name}, learned in 2,000 steps>"


@pytest.mark.parametrize(("name", "grade"), [("dungeons", 0.33898), ("ledges", 0.52843)])
def test_files_of_format_1_still_open(name, grade):
    policy = ppo.load_policy(SAMPLES / f"ppo-{name}-1.npz")
    assert ppo.grade(ppo.load(name), policy) == pytest.approx(grade, abs=1e-4)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"format_version": 2}, "newer release"),
        ({"kinds": 5}, "doesn't fit its actions"),
        ({"centre": np.zeros(3)}, "its centre should be 51"),
        ({"spread": np.zeros(51)}, "above 0"),
        ({"network_sizes": [3, 5]}, "its network doesn't fit"),
        ({"encoder_weights": [np.nan]}, "finite numbers"),
        ({"shape": json.dumps([51])}, "damaged"),
    ],
)
def test_a_damaged_file_is_refused(changes, message, tmp_path):
    with np.load(SAMPLES / "ppo-dungeons-1.npz") as stored:
        np.savez(tmp_path / "bad.npz", **{**stored, **changes})
    with pytest.raises(InputError, match=message):
        ppo.load_policy(tmp_path / "bad.npz")


def test_a_file_for_another_function_says_so():
    with pytest.raises(InputError, match=r"blackjack\.load_policy"):
        ppo.load_policy(SAMPLES / "blackjack-1.npz")
    with pytest.raises(InputError, match="no agents of the kind 'ppo-policy'"):
        ttt.load_agent(SAMPLES / "ppo-ledges-1.npz")

"""The environments pass their libraries' tests, and DoorKey is MiniGrid's, step by step."""

import os
from collections import Counter

import numpy as np
import pytest

from ttt_core import InputError
from ttt_studies import ppo
from ttt_studies.ppo.tasks.doorkey import CARRIED, LOCKED, Scenes
from ttt_studies.ppo.tasks.task import Action

if not os.getenv("TTT_REQUIRE_EXTRAS"):
    for package in ("gymnasium", "pettingzoo", "minigrid"):
        pytest.importorskip(package, reason="the envs and dev extras; `make test` installs them")

import gymnasium
import minigrid  # noqa: F401  # which registers its environments
from gymnasium.utils.env_checker import check_env
from pettingzoo.test import api_test, parallel_api_test, parallel_seed_test
from pettingzoo.utils import parallel_to_aec

from ttt_studies.ppo.envs import gymnasium_env, pettingzoo_env
from ttt_studies.ppo.judges.mazes import shortest_paths

ALONE = [
    ("doorkey-5x5", {}),
    ("doorkey-6x6", {"view": 3, "noise": 0.1}),
    ("doorkey-5x5", {"view": 3, "lamps": 4}),
    ("dungeons", {}),
    ("ledges", {}),
    ("ledges", {"die": True}),
]


def first_state(task, theirs):
    cells = {thing.type: n for n, thing in enumerate(theirs.grid.grid) if thing}
    x, y = theirs.agent_pos
    parts = cells["door"], LOCKED, cells["key"], y * task.size + x, theirs.agent_dir
    return task.number(Scenes(*np.array(parts)[:, None]))


@pytest.mark.parametrize(("size", "view"), [(5, 7), (6, 5), (8, 3), (8, 7)])
def test_doorkey_agrees_with_minigrid(size, view):
    task, rng = ppo.load(f"doorkey-{size}x{size}", view=view), np.random.default_rng(0)
    theirs = gymnasium.make(f"MiniGrid-DoorKey-{size}x{size}-v0", agent_view_size=view).unwrapped
    away, met = np.where(task.is_goal, 0, 99), Counter()
    for _ in range(40):
        away = np.minimum(away, away[task.moves].min(axis=1) + 1)
    for seed in range(40):
        seen, over, time = theirs.reset(seed=seed)[0], False, 0
        state = first_state(task, theirs)
        assert state in task.starts
        while not over:
            assert np.array_equal(task.observe(state, rng)[0, 0], seen["image"])
            is_guided = seed and rng.random() < 0.25  # or few episodes would get past the door
            action = np.argmin(away[task.moves[state[0]]]) if is_guided else rng.integers(7)
            action = action if seed else action % 2  # the first runs out of time
            seen, reward, ended, timed_out, _ = theirs.step(action)
            choice = Action(np.array([[action]]), np.zeros((1, 1)))
            state, *ours = task.step(state, choice, np.array([time]), rng)
            time, over, scene = time + 1, ended or timed_out, task.scenes(state)
            assert (ours[0][0], bool(ours[1][0]), time == task.limit) == pytest.approx(
                (reward, ended, timed_out)
            )
            met.update([(scene.door[0], scene.key[0] == CARRIED), timed_out])
            met["won"] += ended
        assert np.array_equal(task.observe(state, rng)[0, 0], seen["image"])
    assert met["won"] and met[True] and sum(isinstance(each, tuple) for each in met) == 6


def test_minigrid_draws_its_starts_with_our_chances():
    task, theirs = ppo.load("doorkey-8x8", view=3), gymnasium.make("MiniGrid-DoorKey-8x8-v0")
    paths, found = dict(zip(task.starts, shortest_paths(task), strict=True)), []
    for seed in range(600):
        theirs.reset(seed=seed)
        found.append(first_state(task, theirs.unwrapped)[0])
    walls = task.scenes(np.array(found)).doorway % 8
    ours = np.bincount(task.scenes(task.starts).doorway % 8, task.start_chances)
    assert np.bincount(walls) / 600 == pytest.approx(ours, abs=0.06)
    assert np.mean([paths[state] for state in found]) == pytest.approx(16.77, abs=0.4)


def test_our_policy_wins_in_minigrid():
    policy = ppo.train(ppo.load("doorkey-5x5"), 0, 100_000).policy
    theirs, rng, rewards = gymnasium.make("MiniGrid-DoorKey-5x5-v0"), np.random.default_rng(0), []
    for seed in range(20):
        seen, ends = theirs.reset(seed=seed)[0], [False]
        while not any(ends):
            seen, reward, *ends, _ = theirs.step(
                rng.choice(7, p=policy.probabilities(seen["image"]))
            )
        rewards.append(reward)
    assert np.mean(rewards) > 0.94


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(("name", "options"), ALONE)
def test_gymnasium_accepts_it(name, options):
    check_env(env := gymnasium_env(ppo.load(name, **options), "rgb_array"))
    env.reset(seed=0)
    env.action_space.seed(0)
    ends = [False]
    while not any(ends):
        seen, _, *ends, _ = env.step(env.action_space.sample())
        assert seen in env.observation_space
    assert env.render().std() > 10
    with pytest.raises(InputError, match="Call reset"):
        env.step(env.action_space.sample())


def test_pettingzoo_accepts_the_team():
    task = ppo.load("pounce")
    parallel_api_test(pettingzoo_env(task), 200)
    parallel_seed_test(lambda: pettingzoo_env(task))
    api_test(parallel_to_aec(pettingzoo_env(task)), 200)
    env = pettingzoo_env(task, "rgb_array")
    env.reset(seed=0)
    for _ in range(task.limit):
        *_, timed_out, _ = env.step(dict.fromkeys(env.agents, 4))
    assert all(timed_out.values()) and not env.agents and env.render().std() > 10


def test_the_die_overrules_the_kind():
    env, landings = gymnasium_env(ppo.load("ledges", die=True)), set()
    for seed in range(30):
        env.reset(seed=seed)
        seen, *_, info = env.step((0, [-1, 1, 1]))
        landings.add((info["kind"], round(100 * seen[0] / 15)))
    assert landings == {(0, 0), (1, 1), (2, 2)}


@pytest.mark.parametrize(
    ("name", "action"),
    [
        ("dungeons", 4),
        ("dungeons", -1),
        ("dungeons", 1.5),
        ("dungeons", "up"),
        ("ledges", 1),
        ("ledges", (1, [np.nan] * 3)),
    ],
)
def test_a_bad_action_is_refused(name, action):
    env = gymnasium_env(ppo.load(name))
    env.reset()
    with pytest.raises(InputError, match="An action is a number from 0 to"):
        env.step(action)

"""The rules, and the judge: against known values, against its plainer form, and against play."""

import copy
import pickle
from itertools import count
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ttt_core import InputError
from ttt_studies import ppo
from ttt_studies.ppo.episodes import play
from ttt_studies.ppo.judges import doorkey, mazes
from ttt_studies.ppo.playing import Lanes
from ttt_studies.ppo.tasks.dungeons import QUARTER, SIZE, dungeon
from ttt_studies.ppo.tasks.pounce import POUNCE, STAY
from ttt_studies.ppo.tasks.task import Action

TURNS = count()


@pytest.mark.parametrize(
    ("name", "states", "starts", "path", "best", "random"),
    [
        ("doorkey-5x5", 520, 48, 9.83, 0.9646, 0.0338),
        ("doorkey-8x8", 158_560, 20_400, 16.77, 0.9764, 0.0091),
    ],
)
def test_doorkey_has_its_known_figures(name, states, starts, path, best, random):
    task = ppo.load(name, view=3)
    assert (np.sum(~task.is_goal), len(task.starts)) == (states, starts)
    assert task.start_chances @ mazes.shortest_paths(task) == pytest.approx(path, abs=0.005)
    assert (ppo.optimum(task), ppo.grade(task)) == pytest.approx((best, random), abs=5e-5)


@pytest.mark.parametrize(
    ("name", "options", "best"),
    [
        ("pounce", {}, 0.7687),
        ("pounce", {"shy": True}, 0.97**3),  # two steps and a pounce that brings the prey to them
        ("ledges", {}, 0.8966),
        ("ledges", {"die": True}, 0.4309),
        ("dungeons", {}, 1),
    ],
)
def test_the_other_optima(name, options, best):
    assert ppo.optimum(ppo.load(name, **options)) == pytest.approx(best, abs=5e-5)


def test_the_quick_judge_of_doorkey_agrees_with_the_plain_one():
    task = ppo.load("doorkey-6x6", view=3)
    chances = np.random.default_rng(0).dirichlet(np.ones(7), len(task.views))
    assert doorkey.returns(task, chances) == pytest.approx(mazes.returns(task, chances), abs=1e-13)


@pytest.mark.parametrize(
    ("name", "options", "steps"),
    [
        ("doorkey-5x5", {"view": 3}, 20_000),
        ("doorkey-5x5", {"view": 3, "noise": 0.5}, 20_000),
        ("doorkey-5x5", {"view": 3, "lamps": 1}, 20_000),
        ("dungeons", {"seeds": [7]}, 4000),
        ("pounce", {"size": 3, "shy": True}, 12_000),
        ("pounce", {"size": 3}, 12_000),
        ("ledges", {}, 5000),
        ("ledges", {"die": True}, 5000),
    ],
)
def test_the_grade_is_what_play_returns(name, options, steps):
    task = ppo.load(name, **options)
    policy = ppo.train(task, 1, steps).policy
    played = Lanes(task, 1000, np.random.default_rng(0)).play(policy, task.limit)
    first = np.cumsum(played.ended, axis=0) - played.ended == 0  # each lane's first episode
    returns = task.discount ** np.arange(task.limit) @ (played.rewards * first)
    if name == "dungeons":
        returns /= mazes.best_returns(task)
    error = returns.std() / len(returns) ** 0.5
    assert abs(ppo.grade(task, policy) - returns.mean()) < 3.5 * error < returns.mean() / 4


def test_a_shortest_way_through_a_dungeon_scores_one():
    task = ppo.load("dungeons", seeds=[3])
    away = {tuple(view): 0 for view in task.views[task.is_goal]}
    for _ in task.views:
        for view, moves in zip(task.views, task.moves, strict=True):
            nearest = min(away.get(tuple(task.views[to]), 99) for to in moves)
            away[tuple(view)] = min(away.get(tuple(view), 99), nearest + 1)
    states = {tuple(view): state for state, view in enumerate(task.views)}

    def shortest(view):
        ahead = task.views[task.moves[states[tuple(view)]]]
        return np.eye(4)[np.argmin([away[tuple(each)] for each in ahead])]

    assert ppo.grade(task, shortest) == pytest.approx(1)
    assert len(play(task, shortest, 0)[1]) == away[tuple(task.views[task.starts[0]])]


@given(st.integers(0, 2**64))
def test_every_dungeon_is_in_one_piece(seed):
    floor, start, stairs = dungeon(seed)
    reached = {start}
    for _ in floor:
        reached |= floor & {
            x for r, c in reached for x in [(r + 1, c), (r - 1, c), (r, c + 1), (r, c - 1)]
        }
    assert reached == floor and stairs in floor and 0 <= np.min([*floor]) <= np.max([*floor]) < SIZE
    assert [x // (QUARTER + 1) for x in start] != [x // (QUARTER + 1) for x in stairs]


def test_a_seed_keeps_its_dungeon():
    assert (len(dungeon(0).floor), dungeon(0).start, dungeon(0).stairs) == (53, (2, 6), (2, 0))


def test_dungeons_that_were_trained_on_are_left_out():
    left = ppo.load("dungeons", seeds=[39, 50, 3]).without(ppo.load("dungeons"))
    assert left.dungeons == [dungeon(50)]
    with pytest.raises(InputError, match="None of these"):
        ppo.load("dungeons").without(ppo.load("dungeons"))


@pytest.mark.parametrize(
    ("cells", "kinds", "reward"),
    [
        ((23, 24, 24), (POUNCE, POUNCE), 1),
        ((23, 24, 24), (POUNCE, STAY), -0.02),
        ((23, 16, 24), (POUNCE, POUNCE), -0.02),  # the second is a diagonal away
        ((0, 6, 24), (POUNCE, POUNCE), 0),
    ],
)
def test_only_a_joint_pounce_pays(cells, kinds, reward):
    task, rng = ppo.load("pounce"), np.random.default_rng(0)
    outcome = task.step(
        task.joined(*cells)[None],
        Action(np.array([kinds]), np.zeros((1, 2))),
        np.zeros(1, int),
        rng,
    )
    assert (outcome.rewards[0], outcome.ended[0]) == (reward, reward == 1)
    assert np.ravel(task.parted(outcome.states))[:2].tolist() == list(cells[:2])


@pytest.mark.parametrize(
    ("cells", "kinds", "prey"),
    [
        ((0, 6, 45), (STAY, STAY), 45),
        ((0, 6, 45), (STAY, POUNCE), 3),  # however far away
        ((2, 4, 3), (POUNCE, STAY), 45),
        ((2, 4, 3), (POUNCE, POUNCE), 3),  # caught
    ],
)
def test_shy_prey_flees_from_a_pounce_that_fails(cells, kinds, prey):
    task, rng = ppo.load("pounce", shy=True), np.random.default_rng(0)
    action = Action(np.array([kinds]), np.zeros((1, 2)))
    outcome = task.step(task.joined(*cells)[None], action, np.zeros(1, int), rng)
    assert task.parted(outcome.states)[2] == prey


def test_lamps_flicker_and_leave_the_room_as_it_was():
    lit, plain = (ppo.load("doorkey-5x5", view=3, lamps=lamps) for lamps in (4, 0))
    states, rng = np.repeat(lit.starts[:1], 10_000), np.random.default_rng(0)
    seen = lit.observe(states, rng)
    assert np.array_equal(seen[..., :3], plain.observe(states, rng))
    assert set(np.unique(seen[..., 3])) == {-4, 4}
    assert len(np.unique(seen[..., 3].reshape(-1, 9), axis=0)) == 2**9


def test_the_judge_counts_every_pattern_of_the_lamps():
    def by_the_lamps(seen):
        """It may go forward only if all nine are on, which is one time in 512."""
        return np.full(7, 1 / 7) if seen[..., 3].min() > 0 else np.eye(7)[0]

    lit, plain = (ppo.load("doorkey-5x5", view=3, lamps=lamps) for lamps in (4, 0))
    mixture = np.full(7, 1 / 7) / 512 + np.eye(7)[0] * 511 / 512
    expected = ppo.grade(plain, lambda _: mixture)
    assert 0 < ppo.grade(lit, by_the_lamps) == pytest.approx(expected, rel=1e-6, abs=0)


def test_a_policy_without_spread_can_be_graded():
    def runs_into_the_first_gap(_):
        return [1, 0, 0], [1, 0, 0], [0, 0, 0]

    assert 0 < ppo.grade(ppo.load("ledges"), runs_into_the_first_gap) < 0.01


def test_an_object_with_a_policys_methods_gets_its_grade():
    task = ppo.load("ledges")
    ours = ppo.train(task, steps=2000).policy
    theirs = SimpleNamespace(probabilities=ours.probabilities, strengths=ours.strengths)
    assert ppo.grade(task, theirs) == pytest.approx(ppo.grade(task, ours), abs=1e-6)


def test_a_task_that_others_share_cannot_be_changed():
    with pytest.raises(InputError, match="can't be changed"):
        ppo.load("doorkey-5x5").noise = 0.3
    with pytest.raises(ValueError, match="read-only"):
        ppo.load("pounce", size=3).views[0] = 0


def test_a_task_travels_as_its_name():
    task = ppo.load(" DoorKey-5×5", view=3.0, noise=0.1)
    assert len(pickle.dumps(task)) < 300
    assert pickle.loads(pickle.dumps(task)) is copy.deepcopy(task) is task


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("dorkey-8x8", {}, "Did you mean doorkey-8x8"),
        (None, {}, "a task's name"),
        ("doorkey-5x5", {"view": 4}, "3, 5 or 7"),
        ("doorkey-5x5", {"noise": float("nan")}, "noise must be"),
        ("doorkey-5x5", {"nosie": 1}, "Did you mean noise"),
        ("doorkey-5x5", {"lamps": 1}, "need view=3"),
        ("doorkey-5x5", {"lamps": 1, "view": 3, "noise": 0.1}, "and noise=0"),
        ("dungeons", {"seeds": 40}, r"range\(40\)"),
        ("dungeons", {"seeds": []}, "from 1 to 20,000"),
        ("dungeons", {"seeds": range(10**12)}, "from 1 to 20,000"),
        ("dungeons", {"seeds": [-1]}, "A dungeon's seed"),
        ("pounce", {"size": 30}, "from 3 to 9"),
    ],
)
def test_a_bad_task_is_refused(name, options, message):
    with pytest.raises(InputError, match=message):
        ppo.load(name, **options)


@pytest.mark.parametrize(
    ("policy", "message"),
    [
        (lambda _: 2, "must return 7 chances"),
        (lambda _: "left", "must return 7 chances"),
        (lambda _: [np.nan] * 7, "must return 7 chances"),
        (lambda _: [1] * 7, "softmax"),
        (lambda _: [2, -1, 0, 0, 0, 0, 0], "negative"),
        (lambda _: np.eye(7)[next(TURNS) % 7], "not a draw"),
        ("mine.npz", "Give a policy"),
    ],
)
def test_a_bad_policy_is_refused(policy, message):
    with pytest.raises(InputError, match=message):
        ppo.grade(ppo.load("doorkey-5x5"), policy)

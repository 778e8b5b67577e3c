import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from threadpoolctl import threadpool_info, threadpool_limits

from ttt_core.neural.adam import Adam
from ttt_core.neural.dqn import DQN, good_move_weights, loss_and_gradient
from ttt_core.neural.lookup import Lookup
from ttt_core.neural.mlp import MLP, parameter_count
from ttt_core.neural.replay import ReplayBuffer, Transitions
from ttt_core.support.threads import one_blas_thread


def constant(*values):
    """A network whose outputs are just its biases."""
    return MLP((1, len(values)), np.array([0.0] * len(values) + list(values)))


def step(reward, *legal, action=0):
    one = np.zeros((1, 1))
    return Transitions(one, np.array([action]), np.array([reward]), one, np.array([legal], bool))


@settings(max_examples=25)
@given(st.lists(st.integers(1, 5), min_size=2, max_size=5), st.integers(1, 6), st.integers(0, 999))
def test_the_gradient_agrees_with_finite_differences(sizes, examples, seed):
    rng = np.random.default_rng(seed)
    network = MLP(sizes, rng.normal(size=parameter_count(sizes)))
    state, action = rng.normal(size=(examples, sizes[0])), rng.integers(sizes[-1], size=examples)
    batch, targets = Transitions(state, action, None, None, None), rng.normal(size=examples)

    weights = rng.uniform(0.1, 1, examples)

    def both(parameters):
        return loss_and_gradient(MLP(sizes, parameters), batch, targets, lambda _: weights)

    def loss(parameters):
        return both(parameters)[0]

    nudges = 1e-6 * np.eye(len(network.parameters))
    slopes = [(loss(network.parameters + h) - loss(network.parameters - h)) / 2e-6 for h in nudges]
    assert both(network.parameters)[1] == pytest.approx(slopes, 1e-5, 1e-5)


def test_a_forward_pass_by_hand():
    network = MLP((1, 2, 1), np.array([1.0, -1, 0, 0, 2, 3, -10]))
    assert network(np.array([[4], [-1]])).tolist() == [[-2], [-7]]


@pytest.mark.parametrize("focus", [0, 3])
def test_the_weights_leave_the_mean_as_the_aim(focus):
    """Move 0 is worth -2 on average, though one target is far off; move 1 is 1 too high."""
    batch = Transitions(np.zeros((4, 1)), np.array([0, 0, 0, 1]), None, None, None)
    targets, weigh = np.array([1.0, 1, -8, 4]), good_move_weights(1, focus)
    loss, gradient = loss_and_gradient(constant(-2, 5), batch, targets, weigh)
    bad = 1 / (1 + 3 * focus) ** 2
    assert loss == pytest.approx((54 * bad + 1) / (3 * bad + 1))
    assert gradient[2:] == pytest.approx([0, 2 / (3 * bad + 1)])


def plain_and_lookup(rng):
    sizes, inputs = (4, 6, 5, 3), rng.normal(size=(10, 4))
    plain = MLP(sizes, rng.normal(size=parameter_count(sizes)))
    return plain, Lookup(sizes, plain.parameters, inputs).copy(), inputs


@given(st.lists(st.integers(0, 9), max_size=30), st.integers(0, 999))
def test_a_lookup_is_the_same_network(rows, seed):
    rng, rows = np.random.default_rng(seed), np.array(rows, np.uint32)
    (plain, lookup, inputs), delta = plain_and_lookup(rng), rng.normal(size=(len(rows), 3))
    assert lookup(rows) == pytest.approx(plain(inputs[rows]))
    expected = plain.backward(plain.forward(inputs[rows]), delta)
    assert lookup.backward(lookup.forward(rows), delta) == pytest.approx(expected)


@given(st.lists(st.lists(st.integers(0, 9), max_size=8), max_size=5))
def test_a_frozen_lookup_keeps_its_answers_while_the_network_learns(batches):
    plain, lookup, inputs = plain_and_lookup(np.random.default_rng(0))
    frozen = lookup.frozen()
    for rows in (np.array(batch, int) for batch in batches):
        lookup.parameters += 1
        assert frozen(rows) == pytest.approx(plain(inputs[rows]))


def test_adam_leaves_no_subnormal_numbers_behind_an_idle_weight():
    adam = Adam(np.zeros(1, np.float32))
    for gradient in [1e-3] + [0] * 800:
        adam.step(np.array([gradient], np.float32), 0.1)
    assert adam._mean == 0


def test_adam_by_hand():
    parameters = np.zeros(2)
    adam = Adam(parameters)
    adam.step(np.array([2.0, -300]), 0.1)
    assert parameters == pytest.approx([-0.1, 0.1])
    adam.step(np.array([0.0, -300]), 0.1)
    second = (0.9 * 0.2 / 0.19) / (0.999 * 0.004 / (1 - 0.999**2)) ** 0.5
    assert parameters == pytest.approx([-0.1 - 0.1 * second, 0.2])


@pytest.mark.parametrize(("double", "next_value"), [(False, 30), (True, 20)])
def test_targets_use_legal_moves_and_stop_with_the_game(double, next_value):
    dqn = DQN(constant(1e9, 5, 4), discount=0.5, target_every=9, double=double)
    dqn.target = constant(1e9, 20, 30)
    assert dqn.targets(step(1.0, 0, 1, 1)) == [1 + 0.5 * next_value]
    assert dqn.targets(step(-7.0, 0, 0, 0)) == [-7]


def test_an_update_moves_the_played_value_and_the_target_network_lags():
    dqn, seen = DQN(constant(0, 0), discount=1, target_every=3, double=True), []
    for _ in range(4):
        dqn.update(step(100.0, 0, 0, action=1), 0.1)
        seen.append(dqn.target.parameters[-1])
    assert dqn.online.parameters == pytest.approx([0, 0, 0, 0.4], abs=1e-3)
    assert seen == pytest.approx([0, 0, 0.3, 0.3], abs=1e-3)


@given(st.integers(1, 9), st.lists(st.integers(0, 20), min_size=1).filter(any))
def test_replay_keeps_the_latest_steps_whole(capacity, sizes):
    replay, total = ReplayBuffer(capacity), 0
    for size in sizes:
        numbers = np.arange(total, total := total + size)
        replay.add(Transitions(*(numbers * n for n in range(1, 6))))
    batch = replay.sample(500, np.random.default_rng(0))
    assert set(batch.state) == set(range(total)[-capacity:])
    assert len(replay) == min(total, capacity) and (batch.next_legal == 5 * batch.state).all()


def test_the_thread_limit_lasts_until_the_last_run_ends():
    def threads():
        return [pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"]

    with threadpool_limits(2, "blas"):
        before, first, second = threads(), one_blas_thread(), one_blas_thread()
        first.__enter__(), second.__enter__(), first.__exit__(None, None, None)
        assert threads() == [1] * len(before)
        second.__exit__(None, None, None)
        assert threads() == before

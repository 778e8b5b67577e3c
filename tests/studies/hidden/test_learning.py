import signal

import numpy as np
import pytest

from ttt_core import InputError
from ttt_core.neural.mlp import MLP
from ttt_studies import hidden
from ttt_studies.hidden import games, training
from ttt_studies.hidden.networks import greedily, revive, softmax
from ttt_studies.hidden.playing import choose, play
from ttt_studies.hidden.supervised import Moves, Reservoir, cross_entropy

SMALL = {"games": 3000, "games_at_once": 500, "batch_size": 64}


def noisy(sizes, rng):
    network = MLP.random(sizes, rng, np.float64)
    network.parameters += rng.normal(0, 0.3, network.parameters.shape)
    return network


def self_play(game, count):
    rng, seating = np.random.default_rng(0), np.zeros((count, 2), int)
    return play(game, game.deal(count, rng), [hidden.uniform(game)], seating, rng)


def test_nfsp_gets_below_what_any_greedy_policy_can(kuhn):
    quick = {"games": 200_000, "batch_size": 512, "moves_per_update": 300}
    assert hidden.exploitability(kuhn, hidden.nfsp(kuhn, seed=5, **quick)) < 0.08
    assert hidden.exploitability(kuhn, hidden.dqn(kuhn, seed=5, **SMALL)) >= 1 / 6 - 1e-9


def test_against_a_fixed_opponent_dqn_finds_the_best_response_in_both_seats(kuhn):
    fixed = hidden.uniform(kuhn)
    learned = hidden.dqn(kuhn, opponent=fixed, games=40_000, batch_size=512, moves_per_update=200)
    won = (hidden.value(kuhn, learned, fixed) - hidden.value(kuhn, fixed, learned)) / 2
    assert won == pytest.approx(11 / 24, abs=1e-9)


def test_dqn_learns_the_duel(standard):
    policy = hidden.dqn(standard, seed=3, games=3000)
    assert hidden.match(standard, policy, hidden.uniform(standard), 400).low > 0.85


@pytest.mark.parametrize("anticipation", [0.001, 0.25, 1])
def test_the_reservoir_takes_only_the_best_responses_moves(kuhn, anticipation):
    run = hidden.Training(kuhn, anticipation=anticipation, **SMALL).run()
    assert len(run._replay) == run.moves
    assert len(run._reservoir) / run.moves == pytest.approx(anticipation, abs=0.03)


def test_experiments_stay_out_of_the_reservoir(kuhn):
    run = hidden.Training(kuhn, epsilon=1, anticipation=1, learning_rate=0, **SMALL)
    run._dqn.online.layers[-1][1][:] = [0, 1, 0]  # always call
    assert set(run.run()._reservoir.sample(500, np.random.default_rng(0)).action) == {1}


def test_the_same_seed_gives_the_same_run_even_after_ctrl_c(kuhn, monkeypatch):
    whole, other = (hidden.nfsp(kuhn, seed, **SMALL).mlp.parameters for seed in (1, 2))
    run, learn = hidden.Training(kuhn, seed=1, **SMALL), training.Training._learn

    def interrupted(self, *arguments):
        signal.raise_signal(signal.SIGINT)
        learn(self, *arguments)

    early = run.run(700).policy
    kept = early.mlp.parameters.copy()
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(training.Training, "_learn", interrupted)
        run.run()
    assert (early.games, run.games) == (1000, 1500)
    assert (run.run().policy.mlp.parameters == whole).all() and (whole != other).any()
    assert (early.mlp.parameters == kept).all()


def test_learning_the_duel_needs_no_tree(standard, monkeypatch):
    monkeypatch.setattr(games, "build", None)
    assert hidden.nfsp(standard, games=50).games == 50


def test_training_uses_the_shaping_double_dqn_and_reviving(standard, monkeypatch):
    monkeypatch.setattr(training, "REVIVE_EVERY", 2)
    for shaping in (0, 1):
        run = hidden.Training(standard, games=50, shaping=shaping)
        networks = run._dqn.online, run._average
        for network in networks:
            network.layers[0][1][0] = -1000
        rewards = run.run()._replay.sample(300, np.random.default_rng(0)).reward
        assert (set(rewards) <= {-1, 0, 1}) == (not shaping) and run._dqn._double
        assert all(network.layers[0][1][0] > -1 for network in networks)


def test_steps_join_each_players_own_decisions(standard):
    trace = self_play(standard, 30)
    rows = np.arange(len(trace.action))
    plain, shaped = (training.steps_of(standard, trace, rows, weight) for weight in (0, 2))
    start = 0
    for game, seat in np.ndindex(30, 2):
        own = rows[(trace.game == game) & (trace.seat == seat)]
        steps = slice(start, start := start + len(own))
        result = trace.payoffs[game] * (1 - 2 * seat)
        assert plain.reward[steps].tolist() == [0] * (len(own) - 1) + [result]
        assert (plain.action[steps] == trace.action[own]).all()
        assert (plain.next_state[steps][:-1] == trace.seen.features[own[1:]]).all()
        assert (plain.next_legal[steps][:-1] == trace.seen.legal[own[1:]]).all()
        assert not plain.next_legal[steps][-1].any()
        lead = np.append(standard.leads(trace.seen.views[own]), 0)
        assert shaped.reward[steps] - plain.reward[steps] == pytest.approx(
            2 * np.diff(lead), abs=1e-5
        )


def test_the_lead_is_the_movers(standard):
    trace = self_play(standard, 300)
    results = trace.payoffs[trace.game] * (1 - 2 * trace.seat)
    for own in (trace.seat == 0, trace.seat == 1):
        assert np.corrcoef(standard.leads(trace.seen.views[own]), results[own])[0, 1] > 0.3


def test_masks_and_ties():
    outputs = np.array([[1e9, 2, 2, 1], [0, np.log(3), 50, -1e9]], np.float32)
    legal = np.array([[0, 1, 1, 1], [1, 1, 0, 0]], bool)
    expected = np.array([[0, 0.45, 0.45, 0.1], [0.15, 0.85, 0, 0]])
    assert greedily(outputs.copy(), legal, 0.3) == pytest.approx(expected)
    assert softmax(outputs, legal)[1] == pytest.approx([0.25, 0.75, 0, 0])
    drawn = choose(np.tile([0, 0.2, 0, 0.7, 0], (20_000, 1)), np.random.default_rng(0))
    assert np.bincount(drawn) / 20_000 == pytest.approx([0, 0.2, 0, 0.8], abs=0.01)


def test_the_gradient_of_the_masked_and_weighted_cross_entropy():
    rng = np.random.default_rng(0)
    network, legal, made = noisy((3, 5, 4), rng), rng.random((9, 4)) < 0.6, rng.integers(4, size=9)
    legal[range(9), made] = True
    batch, weights = Moves(rng.normal(size=(9, 3)), legal, made), rng.random(9)
    loss, gradient = cross_entropy(network, batch, weights)
    odds = np.exp(network(batch.features)) * legal
    assert loss == pytest.approx(
        np.average(-np.log(odds[range(9), made] / odds.sum(1)), 0, weights)
    )
    for index, slope in enumerate(gradient):
        moved = network.copy()
        moved.parameters[index] += 1e-6
        assert (cross_entropy(moved, batch, weights)[0] - loss) / 1e-6 == pytest.approx(
            slope, abs=1e-4
        )


def test_reviving_wakes_silent_units_and_changes_no_output():
    rng = np.random.default_rng(0)
    network, inputs = noisy((4, 8, 8, 3), rng), rng.normal(size=(200, 4))
    network.layers[0][1][:3] = network.layers[1][1][:2] = -1000
    before = network(inputs)
    revive(network, inputs, rng)
    assert network(inputs) == pytest.approx(before)
    _, first, second, _ = network.forward(inputs)
    assert first[:, :3].any(axis=0).all() and second[:, :2].any(axis=0).all()


def test_the_reservoir_remembers_all_times_alike():
    rng, reservoir = np.random.default_rng(0), Reservoir(4000)
    for era in range(10):
        for _ in range(3):
            reservoir.add(Moves(np.zeros(1500), np.zeros(1500), np.full(1500, era)), rng)
    shares = np.bincount(reservoir.sample(100_000, rng).action) / 100_000
    assert len(reservoir) == 4000 and shares == pytest.approx([0.1] * 10, abs=0.02)


def test_imitation_and_nfsp_from_it(standard):
    rules, chance = hidden.rule_based(standard), hidden.uniform(standard)
    games = hidden.record(standard, rules, rules, 600)
    plain, even = (hidden.imitate(games, balance=balance, updates=400) for balance in (0, 1))
    assert plain.accuracy > max(0.85, even.accuracy) and plain.policy.games == 480
    assert even.balanced_accuracy > plain.balanced_accuracy
    unfading = {"games": 500, "recency": 0, "reservoir_size": 200_000, "anticipation": 0.5}
    warm, cold = (hidden.nfsp(standard, start=start, **unfading) for start in (plain.policy, None))
    scores = [hidden.match(standard, policy, chance, 200).value for policy in (warm, cold)]
    assert scores[0] > 0.9 > scores[1]


def test_accuracy_is_measured_on_games_that_were_not_learned(standard):
    chance = hidden.uniform(standard)
    assert hidden.imitate(hidden.record(standard, chance, chance, 10), updates=200).accuracy < 0.6


def test_bad_input(kuhn, standard):
    chance = hidden.uniform(standard)
    for call, message in (
        (lambda: hidden.nfsp(kuhn, gmaes=1), "Did you mean games"),
        (lambda: hidden.nfsp(kuhn, anticipation=2), "anticipation must be"),
        (lambda: hidden.Training(kuhn, "cfr"), "method must be"),
        (lambda: hidden.Training(kuhn).run(10**9), "until must be"),
        (lambda: hidden.nfsp(kuhn, shaping=1), "no setting called shaping"),
        (lambda: chance.save("x.npz"), "Only a network"),
        (lambda: hidden.nfsp(standard, opponent=chance), "Only Double DQN"),
        (lambda: hidden.nfsp(standard, start=chance), "start must be a network"),
        (lambda: hidden.dqn(kuhn, opponent=chance), "for the game 'standard'"),
        (lambda: hidden.imitate(hidden.record(standard, chance, chance, 4)), "at least 5 games"),
        (lambda: hidden.imitate([]), "Give a recording"),
        (lambda: hidden.rule_based(kuhn), "Give a duel"),
        (lambda: hidden.match(standard, chance, chance, 30), "multiple of 4"),
    ):
        with pytest.raises(InputError, match=message):
            call()
    run = hidden.Training(kuhn, **SMALL)
    run._dqn.online.parameters[0] = np.inf
    with pytest.raises(InputError, match="no longer finite"):
        run.run()

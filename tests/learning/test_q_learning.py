"""The mistakes that people keep making in tabular Q-learning, each with its test."""

from functools import cache

import numpy as np
import pytest

import ttt_core as ttt
from ttt_core.game.listing import O, X
from ttt_core.game.squares import SYMMETRIES, boards
from ttt_core.learning.q_learning import epsilon_greedy, learn_from_game, opponent_with
from ttt_core.learning.training import new_learner, train_compiled
from ttt_core.learning.update import update
from ttt_core.support.streams import random, random_below, streams

GAME = ttt.load_game()
PLAIN = {"symmetry": False, "initial_q": 0, "learning_rate": 1}


def stream(seed=0):
    return np.array([seed], np.uint64)


def scripted(moves, **changes):
    """A learner and an opponent that will play this game, and the entry of each of its moves."""
    learner, allowed = new_learner(ttt.Settings(**PLAIN | changes)), np.ones(len(GAME.parent), bool)
    edges = [board.edge(move) for board, move in zip(GAME.line(moves), moves, strict=False)]
    allowed[np.isin(GAME.parent, GAME.parent[edges])] = False
    allowed[edges] = True
    pairs = learner.entry[edges].tolist()
    learner.q[pairs] = 0.5
    return learner, opponent_with(GAME, GAME.even_policy(allowed)), pairs


def test_the_update_by_hand():
    assert update(0.5, 0.0, 1.0, 0.2, 0.9) == pytest.approx(0.58)
    assert update(0.5, -10.0, 0.0, 0.2, 0.9) == pytest.approx(-1.6)


@pytest.mark.parametrize(
    ("moves", "seat", "reward"),
    [
        ((0, 3, 1, 4, 8, 5), X, -7),
        ((0, 3, 1, 4, 2), O, -7),
        ((0, 3, 1, 4, 2), X, 3),
        ((0, 3, 1, 4, 8, 5), O, 3),
        ((0, 1, 2, 4, 3, 5, 7, 6, 8), X, 2),
        ((0, 1, 2, 4, 3, 5, 7, 6, 8), O, 2),
    ],
)
def test_the_last_move_gets_its_own_reward_and_nothing_more(moves, seat, reward):
    learner, opponent, pairs = scripted(moves, reward_win=3, reward_draw=2, reward_loss=-7)
    on_the_way = [board.position for board in GAME.line(moves)]
    learner.q[~np.isin(GAME.parent, on_the_way)] = 1e9  # no other row may be read
    learn_from_game(learner, GAME.graph, opponent, seat, 0.0, stream())
    *earlier, last = learner.q[pairs[seat::2]]
    assert last == reward
    assert earlier == pytest.approx([0.95 * 0.5] * len(earlier))
    assert (learner.q[pairs[1 - seat :: 2]] == 0.5).all()


def test_self_play_is_zero_sum_and_ignores_the_rewards():
    learner, opponent, pairs = scripted((0, 3, 1, 4, 2), opponent="self", reward_win=50)
    learn_from_game(learner, GAME.graph, opponent, O, 0.0, stream())
    assert learner.q[pairs] == pytest.approx([-0.95 * 0.5] * 4 + [1])


def test_the_step_decays_with_visits_counting_this_one():
    learner, opponent, pairs = scripted((0, 3, 1, 4, 2), learning_rate=0.5, learning_rate_decay=1)
    for expected in (0.75, 0.75 + 0.25 * 0.25):
        learn_from_game(learner, GAME.graph, opponent, X, 0.0, stream())
        assert learner.q[pairs[-1]] == expected


@pytest.mark.parametrize(("algorithm", "follow"), [("q-learning", max), ("sarsa", np.mean)])
def test_values_approach_the_solved_ones(algorithm, follow):
    """Playing at random, Q-learning finds the best policy's values; SARSA, the random one's."""

    @cache
    def solved(board, move):
        after, values = board.play(move), []
        for state in [after.play(reply) for reply in after.legal_moves] or [after]:
            if state.is_over:
                values.append({board.to_move: 1, None: 0}.get(state.winner, -1))
            else:
                values.append(0.9 * follow([solved(state, m) for m in state.legal_moves]))
        return np.mean(values)

    settings = ttt.Settings(
        algorithm=algorithm, learning_rate=1, learning_rate_decay=0.8, discount=0.9, epsilon=1,
        epsilon_step=0, reward_loss=-1, epochs=1, episodes_per_epoch=1_000_000,
    )  # fmt: skip
    learner = train_compiled(settings)[0]
    errors = [
        learner.q[learner.entry[edge]] - solved(boards()[GAME.parent[edge]], int(GAME.label[edge]))
        for edge in np.flatnonzero(learner.visits[learner.entry] > 3000)
    ]
    assert len(errors) > 500
    assert np.abs(errors).max() < 0.07


def test_an_untrained_agent_is_the_random_one():
    run = ttt.train(ttt.Settings(epochs=0))
    assert ttt.grade(run.agent) == GAME.floor
    assert run.history.expected_score.tolist() == pytest.approx([0.5], abs=1e-14)


@pytest.mark.parametrize("epsilon", [0.0, 0.45])
def test_choices_share_ties_and_explore_evenly(epsilon):
    learner, rng = new_learner(ttt.Settings(**PLAIN)), stream()
    learner.q[[1, 5, 8]] = 1
    picks = [
        epsilon_greedy(learner.q, learner.entry, GAME.graph.first, 0, epsilon, rng)[0]
        for _ in range(9000)
    ]
    expected = epsilon / 9 + (1 - epsilon) * learner.q[:9] / 3
    assert np.bincount(picks) / 9000 == pytest.approx(expected, abs=0.015)


def test_the_generator_is_uniform_and_unrelated_to_its_last_number():
    rng = stream()
    draws = np.array([random(rng) for _ in range(20_000)])
    assert np.histogram(draws, 10, (0, 1))[0] == pytest.approx(2000, abs=150)
    assert abs(np.corrcoef(draws[:-1], draws[1:])[0, 1]) < 0.03


def test_turning_the_board_turns_the_probabilities(run):
    for board in (board for board in boards()[::7] if not board.is_over):
        for image, symmetry in zip(board.symmetries(), SYMMETRIES, strict=True):
            turned = run.agent.probabilities(board)[list(symmetry)]
            assert np.array_equal(run.agent.probabilities(image), turned)


@pytest.mark.parametrize("limit", [1, 2, 7, 9, 10_000])
def test_a_whole_number_is_drawn_as_from_a_fraction(limit):
    """Saved runs are retrained from their seeds, so the two ways have to agree."""
    one, other = streams(limit)[0], streams(limit)[0]
    for _ in range(2000):
        assert random_below(limit, one) == int(random(other) * limit)

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from ttt_studies.search import curves, players, ratings, voting
from ttt_studies.search.batches import random_positions
from ttt_studies.search.engine import rules_of
from ttt_studies.search.evaluation import Evaluation, evaluate, plain_weights
from ttt_studies.search.league import play_league

RULES, INF, NAN = rules_of(4, 4, 4), np.inf, np.nan


def test_a_score_of_75_percent_is_191_points():
    assert ratings.ratings(np.array([[0, 1.0], [3, 0]]), 0) == pytest.approx([0, 190.85], abs=0.01)


def test_ratings_are_recovered_from_their_own_expected_scores():
    truth = np.array([-900.0, 0, 35, 1400])
    points = 10 * ratings.expected_scores(truth) * (1 - np.eye(4))
    assert ratings.ratings(points, 1) == pytest.approx(truth, abs=0.01)


def test_unbeaten_winless_and_unconnected_players():
    points = np.zeros((6, 6))
    points[0, 1] = points[1, 0] = points[4, 5] = points[5, 4] = 1  # two groups that never meet
    points[2, 1] = points[0, 3] = 4
    assert np.array_equal(ratings.ratings(points, 0), [0, 0, INF, -INF, NAN, NAN], equal_nan=True)
    assert np.array_equal(ratings.ratings(points, 2)[:4], [-INF, -INF, 0, -INF])
    samples = np.array([[1, INF, NAN]] * 10 + [[2, 5, 7]] * 90)
    assert ratings.interval(samples).tolist() == [[1, 5, -INF], [2, INF, INF]]


@given(arrays(float, (5, 5), elements=st.sampled_from([0, 0, 0.5, 1, 7, 5000]), fill=st.nothing()))
def test_each_rated_player_is_expected_to_score_what_it_did(points):
    np.fill_diagonal(points, 0)
    rating = ratings.ratings(points, 0)
    among = np.ix_(*[np.flatnonzero(np.isfinite(rating))] * 2)
    expected = ((points + points.T) * ratings.expected_scores(rating))[among]
    assert expected.sum(axis=1) == pytest.approx(points[among].sum(axis=1), abs=1e-3)


def test_the_bootstrap_interval_usually_covers_the_truth():
    rng, covered = np.random.default_rng(0), 0
    for _ in range(200):
        wins = rng.binomial(2, 0.75, 100).astype(float)
        low, high = ratings.interval(ratings.resampled(wins, rng, 400))
        covered += low <= 150 <= high
    assert 180 <= covered <= 198


def test_a_league_credits_each_game_to_the_right_side():
    rules, rng = rules_of(3, 3, 3), np.random.default_rng(0)
    entrants = [players.perfect_player, players.random_player, players.perfect_player]
    results = play_league(rules, entrants, np.zeros((2000, 2), np.int64), rng)
    scores = results.points.mean(axis=0) / 2
    assert scores[0, 1] == pytest.approx(0.936324, abs=0.01) and scores[0, 2] == 0.5
    assert (results.points + results.points.transpose(0, 2, 1) == 2 - 2 * np.eye(3)).all()
    assert results.blunders[0] == 0 < results.blunders[1]
    first = results.scores[(results.positions == 0).all(axis=1)]
    assert first.mean() == pytest.approx((2 * 153017 / 155520 + 2 * 757 / 6804 + 1) / 6, abs=0.01)
    assert results.scores.mean() > 0.5  # the winner has the last move


@pytest.mark.parametrize("correlation", [0, 0.5, 0.9, 1])
def test_the_voters_errors_are_as_large_and_as_alike_as_asked(correlation):
    voters = voting.noisy_copies(np.zeros(6), 3.0, correlation, 2, seed=0)
    errors = [[evaluate(RULES, voter, own, 0) for own in range(5000)] for voter in voters]
    assert np.std(errors, axis=1) == pytest.approx(3, abs=0.1)
    assert np.corrcoef(errors)[0, 1] == pytest.approx(correlation, abs=0.04)


def test_each_voter_has_one_vote():
    opinions = [np.array([ratings]) for ratings in ([9, 0, NAN], [0, 1, NAN], [0.9, 1, NAN])]
    votes = voting.tallies(opinions, np.random.default_rng(0))
    assert votes[:, 0].tolist() == [[1, 0, 0], [1, 1, 0], [1, 2, 0]]


def test_the_lone_searcher_goes_as_deep_as_its_budget_allows():
    batch = random_positions(RULES, np.full(30, 7), np.random.default_rng(0))
    evaluation = Evaluation(plain_weights(4))
    passes = [players.look_ahead(RULES, batch, evaluation, depth) for depth in range(2, 10)]
    spent = np.cumsum([each.seen for each in passes], axis=0)
    for budget, found in zip(
        (1, 15), voting.deepened(RULES, batch, evaluation, 2, (1, 15)), strict=True
    ):
        deepest = (spent <= budget * spent[0]).sum(axis=0) - 1
        wanted = [passes[depth].values[row] for row, depth in enumerate(deepest)]
        assert np.array_equal(found, wanted, equal_nan=True) and deepest.any() == (budget > 1)


def test_curves_part_when_the_evaluation_is_blind_to_what_matters():
    seen, hidden = np.indices((4, 2)).reshape(2, -1).repeat(10, axis=1)
    scores, splits, rounds = 0.1 * seen + 0.4 * hidden, hidden[:, None] == 1, np.arange(80) % 5

    def measures(values):
        sums = curves.bin_positions(values, scores, splits, rounds).sums.sum(axis=0)
        return curves.fall(sums), curves.gaps(sums)[0]

    assert measures(scores) == pytest.approx((0, 0))
    assert measures(1.0 * seen) == pytest.approx((0, 0.2))
    assert measures(-scores) == pytest.approx((0.7, 0))

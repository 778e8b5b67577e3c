"""What the notebooks' cells measure with."""

import math

import numpy as np
import pytest

import ttt_core as ttt
from ttt_core.game.board import tic_tac_toe
from ttt_core.game.solver import optimal_moves
from ttt_core.game.squares import boards, by_square
from ttt_studies.search import Position, alpha_beta, curves, prove, solve
from ttt_studies.search import notebook as study
from ttt_studies.search.engine import rules_of
from ttt_studies.search.players import blunder_chances
from ttt_studies.search.searcher import _all_positions
from ttt_studies.search.settings import SearchStudy
from ttt_studies.search.solver import exact_values

SMALL = SearchStudy(positions=2000, openings=20)


class SmallTable(study.QTable):
    _game = (3, 3, 3)


def test_the_matrix_blunders_only_out_of_its_reach():
    found = study.exam_3x3(ttt.train(ttt.Settings(seed=70_000)).agent)
    assert found["in reach"] == 0 < found["anywhere"] and 0.1 < found["reach"] < 0.3


def test_a_random_player_has_every_position_in_reach():
    found = study.exam_3x3(lambda board: [(x == ".") / board.cells.count(".") for x in board.cells])
    wrong = [
        1 - good.sum() / board.cells.count(".")
        for board, good in zip(boards(), by_square(optimal_moves(tic_tac_toe())), strict=True)
        if not board.is_over
    ]
    assert found["reach"] == 1 and not found["unbeatable"]
    assert [found["anywhere"], found["in reach"]] == pytest.approx([10_000 * np.mean(wrong)] * 2)


def test_self_play_learns_the_exact_results_of_a_small_game():
    table = SmallTable(learning_rate=1, discount=1, epsilon=1, self_play=True).train(40_000)
    rules, batch = rules_of(3, 3, 3), _all_positions()
    assert table.positions == len(batch) == solve(3, 3, 3)._unfinished
    np.testing.assert_array_equal(table._rate(rules, batch, 0), exact_values(rules, batch))


def test_the_price_of_a_loss_teaches_a_table_to_block():
    rules, threatened = rules_of(3, 3, 3), np.array([[0b000010000, 0b000000011]])
    for reward_loss, expected in ((-20, 0), (20, 1)):
        table = SmallTable(epsilon=1, learning_rate=0.05, reward_loss=reward_loss).train(40_000)
        ratings = table._rate(rules, threatened, 0)
        assert blunder_chances(ratings, exact_values(rules, threatened)) == expected


def test_a_table_improves_and_does_not_mind_how_its_games_are_portioned():
    untrained = study.exam_4x4(study.QTable(), SMALL, 0)
    whole, parts = study.QTable().train(100_001), study.QTable().train(1).train(100_000)
    found = study.exam_4x4(whole, SMALL, 0)
    assert found == study.exam_4x4(parts, SMALL, 0) and parts.games == 100_001
    assert whole.positions != study.QTable(seed=1).train(100_001).positions
    assert untrained["met"] == 0 and 0.1 < found["met"] < 0.3
    assert untrained["score"] < 0.6 and found["score"] > 0.75 and found["lost"] > 0.3
    searching = study.exam_4x4("MMTO", SMALL, 0)
    assert 20 * searching["held out"] < found["held out"] and searching["lost"] == 0


def test_sound_weights_beat_their_opposite():
    weights = np.array([1, 3, 9, -1, -3, -9])
    assert study.match_4x4(weights, -weights, SMALL) > 0.6
    assert study.match_4x4(-weights, weights, SMALL) < 0.4


@pytest.mark.parametrize("method", ["df-pn", "alpha-beta"])
@pytest.mark.parametrize(("marks", "value"), [(6, 0), (9, 1)])
def test_a_proof_is_settled_exactly_if_its_looks_fit_the_limit(method, marks, value):
    position = study.quiet_position(4, marks, 0, value)
    assert len(position.moves) == marks and np.isfinite(np.nanmax(alpha_beta(position, 2)))
    cost = study.proof_cost(position, method)
    assert (cost["value"], cost["nodes"]) == (value, prove(position, method).nodes)
    assert cost["looks"] > cost["nodes"] and cost["seconds"] > 0
    assert study.proof_cost(position, method, limit=cost["looks"])["settled"]
    for limit in (cost["looks"] - 1, 1):
        short = study.proof_cost(position, method, limit=limit)
        assert not short["settled"] and math.isnan(short["value"]) and short["looks"] == limit


def test_df_pn_is_charged_for_every_child():
    position = ttt.Board.parse("XX./OO./...")
    assert study.proof_cost(position, "df-pn")["looks"] == 1 + 5
    assert study.proof_cost(position, "alpha-beta")["looks"] == 1


def test_a_rate_prints_as_0_only_if_it_is():
    assert list(map(study.rate, (0, 0.004, 0.04, 4, 4000))) == [
        "0",
        "0.004",
        "0.04",
        "4.0",
        "4,000",
    ]


def test_rank_correlations():
    x = np.arange(40.0)
    assert study.rank_correlation(x, np.exp(x)) == pytest.approx((1, 1, 1))
    assert study.rank_correlation(range(6), [1, 0, 3, 2, 5, 4]).value == pytest.approx(1 - 36 / 210)
    unrelated = study.rank_correlation(x, np.random.default_rng(0).random(40))
    assert -0.6 < unrelated.low < 0 < unrelated.high < 0.6
    assert study.rank_correlation(x, np.ones(40)) == (0, -1, 1)


@pytest.mark.parametrize("chances", [(0.5, 0.5, 0.5, 0.5), (0.2, 0.6, 0.4, 0.8)])
def test_the_interval_of_a_fall_holds_the_true_one(chances):
    rng, truth, held = np.random.default_rng(0), np.maximum(-np.diff(chances), 0).sum(), 0
    for _ in range(100):
        real = rng.binomial(1000, chances)
        sums = np.zeros((301, 1, 2, 4, 2))
        sums[:, 0, 0, :, curves.COUNT] = 1000
        sums[:, 0, 0, :, curves.POINTS] = [real, *rng.binomial(1000, real / 1000, (300, 4))]
        _, low, high = curves.fall_estimate(sums)
        held += low <= truth <= high < truth + 0.25 and low > truth - 0.12
    assert held >= 92


def test_a_rate_of_0_is_drawn():
    axes = study.plot_blunders([1, 100], {"a": [(50, 40, 60), (0, 0, 0)]}, "Playouts").axes[0]
    (triangle,) = (line for line in axes.lines if line.get_marker() == "v")
    assert axes.get_yscale() == "log"
    assert triangle.get_xydata().tolist() == [[100, axes.get_ylim()[0]]]


@pytest.mark.parametrize(
    "call",
    [
        lambda: study.QTable(epsilon=2),
        lambda: study.QTable().train(-1),
        lambda: study.exam_4x4("best", SMALL, 0),
        lambda: study.match_4x4([1], [1], SMALL),
        lambda: study.quiet_position(5, 8, 0, 1),
        lambda: study.quiet_position(4, 0, 0, 1),
        lambda: study.proof_cost(Position(4, 4, 4), table=False),
        lambda: study.rank_correlation([1, 2], [1, 2]),
        lambda: study.rank_correlation([1, 2, 3, 4, 5, np.nan], range(6)),
    ],
)
def test_bad_input_is_refused(call):
    with pytest.raises(ttt.InputError):
        call()

"""Evaluation curves of UCT and alpha-beta."""

import numpy as np
import pytest

import ttt_core as ttt
from ttt_studies.search import notebook as study

PLAIN = [1, 3, 9, -1, -3, -9]


def sample_of(player, openings):
    league = study.round_robin({"a": player, "b": player}, openings, np.random.default_rng(0))
    return study.SearchCurves(league, 600)


@pytest.fixture(scope="module")
def sample():
    return sample_of(study.random_player, 60)


def test_the_solver_explains_perfect_games_but_not_random_ones(sample):
    perfect = sample_of(study.perfect_player, 20).of_solver()
    assert perfect.explained("games").value == pytest.approx(100)
    solver = sample.of_solver()
    assert solver.explained("solver").value == pytest.approx(100)
    assert solver.explained("games").high < 60 and solver.blunder_rate().high == 0


def test_what_alpha_beta_decides_has_its_own_bin_and_is_true(sample):
    values, shares = sample.of_alpha_beta(PLAIN, 3).points("solver")
    assert values == sorted(values) and values[-1] == np.inf and np.isfinite(values[1:-1]).all()
    assert shares[-1] == (1, 1, 1)


def test_more_playouts_come_nearer_to_the_truth(sample):
    few, many = sample.of_uct(5), sample.of_uct(300)
    assert many.explained("solver", beyond=few).low > 0
    assert many.blunder_rate().high < few.blunder_rate().low
    values, shares = many.points("solver")
    assert 14 / 15 < values[-1] <= 1 and shares[-1].value > 0.98
    figure = study.plot_search_curves({"300": many}, {"1": sample.of_alpha_beta(PLAIN, 1)})
    assert figure.axes[3].get_xticklabels()[-1].get_text() == "won"


def test_an_unknown_judge_is_named(sample):
    with pytest.raises(ttt.InputError, match="solver"):
        sample.of_solver().explained("solvr")

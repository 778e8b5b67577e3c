"""The experiments on small budgets: their verdicts have to follow their results."""

from dataclasses import replace

import joblib
import numpy as np
import pytest

import ttt_core as ttt
from ttt_core.learning.measures import Estimate
from ttt_core.learning.study_settings import SearchStudy
from ttt_studies.search import Position, Tree, alpha_beta, solve
from ttt_studies.search import notebook as study
from ttt_studies.search.experiments import common, league, proofs
from ttt_studies.search.position import position_of

SMALL = SearchStudy(playouts=10, positions=2000, proofs=6, openings=20)


def labels(figure):
    return [text.get_text() for axes in figure.axes for text in axes.texts]


def test_a_weak_searcher_is_not_called_unbeatable():
    strength = study.Strength(SMALL, ttt.Settings())
    assert "At 10, there are still" in strength.explain_plot()
    assert "clearly below the Q-matrix's" in strength.verdict()
    assert "UCT is so on 0 at that budget" in strength.verdict()
    assert "never does" not in strength.summary()
    assert list(strength.table()["A move"]) == ["0", "10"]
    assert list(strength.plot().axes[0].lines[0].get_xdata()) == [3, 10]


def test_a_wrong_proof_would_be_reported(monkeypatch):
    monkeypatch.setattr(proofs, "LIMIT", 3000)
    result = study.Proofs(SMALL)
    assert "**none of them differed" in result.verdict()
    assert "> 3,000" in result.table().to_string()
    assert "4×4" in result.summary() and len(result.plot().legends[0].texts) == 4
    result._answers[-1] = 5
    assert "**3 of them differed" in result.verdict()


def test_the_example_is_a_blunder_that_learning_cures():
    weights = study.Weights(replace(SMALL, positions=4000))
    position, judge = weights.example(), solve(4, 4, 4)
    plain, ours = (alpha_beta(position, 2, weights.values[name]) for name in ("plain", "MMTO"))
    results = [-judge.value_of(position.play(np.nanargmax(values))) for values in (plain, ours)]
    assert results[0] < results[1] == judge.value_of(position)
    assert "MMTO cuts the held-out blunders" in weights.verdict()
    assert list(weights.table()["Plain"][:3]) == ["1.00", "3.00", "9.00"]
    assert len(weights.plot().axes[1].lines) == 3


def test_openings_are_different_and_worth_what_was_asked():
    for won in (False, True):
        batch = common.quiet_positions(100, won, np.random.default_rng(0))
        openings = {position_of(common.RULES, *bits) for bits in batch}
        assert len(openings) == 100 and {solve(4, 4, 4).value_of(p) for p in openings} == {won}
        assert all(np.isfinite(np.nanmax(alpha_beta(opening, 2))) for opening in openings)


def test_the_league_and_its_curves_are_the_same_on_one_core():
    result = study.League(SMALL)
    with joblib.parallel_config(n_jobs=1):
        assert study.League(SMALL).table().equals(result.table())
    table = result.table().set_index("Player")
    assert table.index[-1] == "random" and list(table.loc["perfect"])[1:] == ["0", "0"]
    assert "1,120 games" in result.method() and "(random)" in result.verdict()
    cross = result.cross_table().iloc[:, 1:].replace("–", "50").to_numpy(float)
    assert cross + cross.T == pytest.approx(100, abs=0.11)
    assert labels(result.plot()) == []
    evaluations = study.Evaluations(result)
    assert "Without the own 3s, it clearly grows" in evaluations.explain_plot()
    assert "lowest rated is *no own 3s*" in evaluations.verdict()
    assert len(evaluations.table()) == 9 and len(evaluations.plot().axes) == 4


def test_a_player_without_a_point_has_no_finite_rating(monkeypatch):
    def rigged(*arguments):
        results = play(*arguments)
        results.points[:, 1, :], results.points[:, [0, *range(2, 8)], 1] = 0, 2
        return results

    play = league.play_league
    monkeypatch.setattr(league, "play_league", rigged)
    result = study.League(replace(SMALL, openings=6))
    assert list(result.table().iloc[-1])[:3] == ["random", "0.0%", "−∞"]
    assert "from −∞ (random)" in result.verdict() and "−∞" in labels(result.plot())


def test_voters_with_the_same_errors_gain_nothing():
    votes = study.Votes(SMALL)
    table = votes.table().set_index("Decided by")
    assert table.loc["vote, ρ = 1"].nunique() == 1
    assert table.loc["vote, ρ = 1"].iloc[0] == table.loc["one deeper search"].iloc[0]
    assert "one larger tree clearly beats the vote" in votes.verdict()
    assert "clearly beats" in votes.summary() and len(votes.plot().axes[0].lines) == 5


def test_wording_claims_only_clear_differences():
    low, wide, high = Estimate(1, 0, 2), Estimate(3, 1, 5), Estimate(6, 5.5, 7)
    assert [common.versus(x, wide, "<", "=", ">") for x in (low, high)] == ["=", ">"]
    assert common.versus(low, high, "<", "=", ">") == "<"
    assert [league.elo(x) for x in (0.3, 19.6, -1200, np.nan)] == ["0", "+20", "−1,200", "unknown"]


def test_the_drawings_show_what_they_are_given():
    assert sum(bool(axes.lines) for axes in study.draw_replies().axes) == 3 + 12
    assert len(study.draw_normalised(0).axes) >= 10
    tree = Tree(ttt.Board()).grow(300)
    drawn = labels(study.draw_tree(tree))
    assert all(f"{node.wins:g}/{node.visits}" in drawn for node in tree.line())
    figure = study.draw_ratings(Position(1, 4, 2, [0]), {"$5 a $": [7, np.inf, -2.25, np.nan]})
    assert labels(figure) == ["win", "−2.2"]
    with pytest.raises(ttt.InputError, match="each of the 4 squares"):
        study.draw_ratings(Position(1, 4, 2), {"short": [1]})
    with pytest.raises(ttt.InputError, match="search_study"):
        study.League(ttt.Settings())

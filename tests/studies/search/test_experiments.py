"""The experiments on small budgets: their verdicts have to follow their results."""

from dataclasses import replace

import joblib
import numpy as np
import pytest

import ttt_core as ttt
from ttt_core.support.estimates import Estimate
from ttt_studies.search import Position, Tree, alpha_beta, batches, solve
from ttt_studies.search import notebook as study
from ttt_studies.search.experiments import common, league, proofs
from ttt_studies.search.experiments import votes as votes_module
from ttt_studies.search.position import position_of
from ttt_studies.search.settings import SearchStudy

SMALL = SearchStudy(playouts=10, positions=2000, proofs=6, openings=20)


def exactly(value):
    return Estimate(value, value, value)


def labels(figure):
    return [text.get_text() for axes in figure.axes for text in axes.texts]


def test_a_weak_searcher_is_not_called_unbeatable():
    strength = study.Strength(SMALL, ttt.Settings())
    assert "With 10 playouts, " in strength.explain()
    assert "clearly below the Q-matrix's" in strength.verdict()
    assert "and UCT on 0. **So this budget is too small" in strength.verdict()
    assert "its blunder rate is clearly higher" in strength.verdict()
    assert "never does" not in strength.summary()
    assert list(strength.table()["Player"]) == ["Q-matrix, 100,000 games", "UCT, 10 playouts"]
    good, bad = strength._matrix, strength._merged[10]
    strength._matrix, strength._merged, strength._apart = bad, {3: bad, 10: good}, {3: bad, 10: bad}
    assert (
        "lowers the rate at 1 of the 2 budgets, and clearly raises it at none" in strength.explain()
    )
    assert "clearly above the Q-matrix's" in strength.verdict()
    assert "rate is clearly lower" in strength.verdict()
    assert list(strength.plot().axes[0].lines[0].get_xdata()) == [3, 10]


def test_a_wrong_proof_would_be_reported(monkeypatch):
    monkeypatch.setattr(proofs, "LIMIT", 3000)
    result = study.Proofs(SMALL)
    assert "**none of them differed" in result.verdict()
    assert "> 3,000" in result.table().to_string()
    assert "4×4" in result.summary() and len(result.plot().legends[0].texts) == 4
    result._answers[-1] = 5
    assert "**3 of them differed" in result.verdict()
    for kind, nodes in zip(result._found, ([9, 1], [1, 1], [1, 20], [1, np.inf]), strict=True):
        result._found[kind][:, :2, proofs.NODES] = nodes
    assert list(result.table()["Ratio"]) == ["0.11", "1.0", "20", "3,000"]
    assert "On drawn 4×4 positions, df-pn needs clearly more" in result.summary()
    assert "On random 5×5 and random 6×6 positions, df-pn needs clearly fewer" in result.summary()


def test_the_example_is_a_blunder_that_learning_cures():
    weights = study.Weights(replace(SMALL, positions=4000))
    position, judge = weights.example(), solve(4, 4, 4)
    plain, ours = (alpha_beta(position, 2, weights.values[name]) for name in ("plain", "MMTO"))
    results = [-judge.value_of(position.play(np.nanargmax(values))) for values in (plain, ours)]
    assert results[0] < results[1] == judge.value_of(position)
    assert "MMTO cuts the held-out blunders" in weights.verdict()
    assert list(weights.table()["Plain"][:3]) == ["1.00", "3.00", "9.00"]
    assert len(weights.plot().axes[1].lines) == 3
    for name, rate in (("plain", 1), ("MMTO", 2), ("fitted", 3)):
        weights._blunders[name] = dict.fromkeys((1, 2, 3, 4), exactly(rate))
    assert "MMTO raises" in weights.summary() and "3.0, which is clearly worse" in weights.summary()
    assert "plain weights, MMTO's are clearly worse at depths 1, 3 and 4" in weights.verdict()
    assert "fitted weights, MMTO's are clearly better" in weights.verdict()


def test_openings_are_different_and_worth_what_was_asked():
    for won, marks in enumerate((common.DRAWN, common.WON)):
        batch = common.quiet_positions(common.RULES, 100, marks, np.random.default_rng(0), won)
        openings = {position_of(common.RULES, *bits) for bits in batch}
        assert {len(opening.moves) for opening in openings} == set(marks)
        assert len(openings) == 100 and {solve(4, 4, 4).value_of(p) for p in openings} == {won}
        assert all(np.isfinite(np.nanmax(alpha_beta(opening, 2))) for opening in openings)


def test_the_league_and_its_curves_are_the_same_on_one_core(monkeypatch):
    monkeypatch.setattr(batches, "NODES_AT_ONCE", 30_000)
    result = study.League(SMALL)
    with joblib.parallel_config(n_jobs=1):
        assert study.League(SMALL).table().equals(result.table())
    table = result.table().set_index("Player")
    assert table.index[-1] == "random" and list(table.loc["perfect"])[1:] == ["0", "0"]
    assert "1,120 games" in result.explain() and "(random)" in result.verdict()
    cross = result.cross_table().iloc[:, 1:].replace("–", "50").to_numpy(float)
    assert cross + cross.T == pytest.approx(100, abs=0.11)
    assert labels(result.plot()) == []
    evaluations = study.Evaluations(result)
    assert "Without the own 3s, the gap for that split clearly grows" in evaluations.explain()
    assert "lowest rated is *blind to own 3s*" in evaluations.verdict()
    assert "clearly larger in none" in evaluations.verdict()
    evaluations._gap = lambda name, split=None: exactly(-name.count("blind to own 3s"))
    assert (
        "do not reliably" in evaluations.summary()
        and "clearly smaller in 0 " in evaluations.verdict()
    )
    assert len(evaluations.table()) == 9 and len(evaluations.plot().axes) == 4


@pytest.mark.parametrize("sign", [1, -1])
def test_the_league_says_who_leads_whom(sign):
    result = study.League(replace(SMALL, openings=6))
    standings = result._standings
    standings.ratings = sign * np.array([0.0, -300, -10, 40, -200, -100, -50, -20])
    standings.samples = standings.ratings + np.zeros((100, 1))
    assert f"weights are worth {league.elo(50 * sign)} points" in result.verdict()
    assert ("MMTO alpha-beta" in result.summary()) == (sign == 1) != ("random" in result.summary())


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


def test_voters_with_the_same_errors_gain_nothing(monkeypatch):
    budgets, real = [], votes_module.uct_player
    monkeypatch.setattr(votes_module, "uct_player", lambda n, c: budgets.append(n) or real(n, c))
    votes = study.Votes(SMALL)
    assert budgets[:23] == [30] * 15 + list(range(30, 451, 60))
    table = votes.table().set_index("Decided by")
    assert table.loc["vote, ρ = 1"].nunique() == 1
    assert table.loc["vote, ρ = 1"].iloc[0] == table.loc["one deeper search"].iloc[0]
    assert "one larger tree clearly beats the vote" in votes.verdict()
    assert "clearly beats" in votes.summary() and len(votes.plot().axes[0].lines) == 5
    for name, last in (("vote, ρ = 0", 2), ("vote, ρ = 0.9", 5), ("one deeper search", 3)):
        votes._rates[name] = [exactly(9), exactly(last)]
    for phrase in ("blunder clearly less", "rate is clearly higher", "budget clearly loses to"):
        assert phrase in votes.verdict()


def test_ratings_are_spelled_with_their_sign():
    assert [league.elo(x) for x in (0.3, 19.6, -1200, np.nan)] == ["0", "+20", "−1,200", "unknown"]


def test_the_drawings_show_what_they_are_given():
    assert sum(bool(axes.lines) for axes in study.draw_replies().axes) == 3 + 12
    assert len(study.draw_normalised(0).axes) >= 10
    tree = Tree(ttt.Board()).grow(300)
    drawn = labels(study.draw_tree(tree))
    assert all(f"{node.wins:g}/{node.visits}" in drawn for node in tree.line())
    figure = study.draw_move_values(Position(1, 4, 2, [0]), {"$5 a $": [7, np.inf, -2.25, np.nan]})
    assert labels(figure) == ["win", "−2.2"]
    with pytest.raises(ttt.InputError, match="each of the 4 squares"):
        study.draw_move_values(Position(1, 4, 2), {"short": [1]})
    with pytest.raises(ttt.InputError, match="search_study"):
        study.League(ttt.Settings())

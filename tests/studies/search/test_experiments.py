"""The experiments on small budgets: their verdicts have to follow their results."""

import re
from dataclasses import replace

import joblib
import numpy as np
import pytest

import ttt_core as ttt
from ttt_lab.support.estimates import Estimate
from ttt_studies.search import Position, Tree, alpha_beta, batches, solve
from ttt_studies.search import notebook as study
from ttt_studies.search.experiments import (
    common,
    evaluations,
    league,
    proofs,
    strength,
    votes,
    weights,
)
from ttt_studies.search.position import position_of
from ttt_studies.search.settings import SearchStudy

SMALL = SearchStudy(playouts=10, positions=2000, proofs=6, openings=20)


def exactly(value):
    return Estimate(value, value, value)


def labels(figure):
    return [text.get_text() for axes in figure.axes for text in axes.texts]


def test_a_weak_searcher_is_not_called_unbeatable():
    result = study.Strength(SMALL, ttt.Settings())
    assert (
        "With 10 playouts, " in result.explain()
        and "search does so in none" not in result.summary()
    )
    assert "blunders in none of the positions that its own play can lead to" in result.summary()
    assert "clearly below the Q-matrix's" in result.verdict()
    assert "and UCT on 0. **So this budget is too small" in result.verdict()
    assert "its blunder rate is clearly higher" in result.verdict()
    assert list(result.table()["Player"]) == ["Q-matrix, 100,000 games", "UCT, 10 playouts"]
    assert list(result.plot().axes[0].lines[0].get_xdata()) == [3, 10]


def test_the_verdict_on_a_strong_searcher():
    good = strength.Graded(exactly(0), exactly(0.97), unbeatable=6, moves=4, in_reach=0)
    bad = strength.Graded(exactly(50), exactly(0.9), unbeatable=1, moves=4, in_reach=9)
    text = strength.explanation({3: bad, 10: good}, {3: bad, 10: bad})
    assert "lowers the rate at 1 of the 2 budgets, and clearly raises it at none" in text
    text = strength.verdict(bad, {3: bad, 10: good}, seeds=6, games=1000)
    assert "clearly above the Q-matrix's" in text and "rate is clearly lower" in text
    assert "the rates are 0 and 9.0" in text
    assert "all of them from 10 playouts" in text and "about 40 playouts, and 25 real" in text


def test_a_wrong_proof_would_be_reported(monkeypatch):
    monkeypatch.setattr(proofs, "LIMIT", 3000)
    result = study.Proofs(SMALL)
    assert "**none of them differed" in result.verdict()
    assert "> 3,000" in result.table().to_string()
    assert "4×4" in result.summary() and len(result.plot().legends[0].texts) == 4
    answers = np.array([[1, 1], [0, -1], [np.nan, 1]])
    text = proofs.verdict(answers, np.array([1, 0, -1]), answers)
    assert "5 answers within the limit, and **2 of" in text and "positions, and agreed on 1" in text
    nodes = {"a": (9, 1), "b": (1, 20), "c": (1, np.inf)}
    ratios = {k: proofs.ratio(np.array([[[0, n] for n in pair]] * 6)) for k, pair in nodes.items()}
    assert [ratio.value for ratio in ratios.values()] == [1 / 9, 20, 3000]
    assert "On a positions, df-pn needs clearly more" in proofs.summary(ratios)
    assert "On b and c positions, df-pn needs clearly fewer" in proofs.summary(ratios)
    assert "The counts flatter df-pn" in proofs.summary(ratios)


def test_the_example_is_a_blunder_that_learning_cures():
    result = study.Weights(replace(SMALL, positions=4000))
    position, judge = result.example(), solve(4, 4, 4)
    plain, ours = (alpha_beta(position, 2, result.values[name]) for name in ("plain", "MMTO"))
    results = [-judge.value_of(position.play(np.nanargmax(values))) for values in (plain, ours)]
    assert results[0] < results[1] == judge.value_of(position)
    assert "MMTO cuts the held-out blunders" in result.verdict()
    assert list(result.table()["Plain"][:3]) == ["1.00", "3.00", "9.00"]
    assert len(result.plot().axes[1].lines) == 3


def test_the_verdict_on_weights_that_do_harm():
    rates = {"plain": 1, "MMTO": 2, "fitted": 3}
    rates = {name: dict.fromkeys((1, 2, 3, 4), exactly(rate)) for name, rate in rates.items()}
    assert re.search(r"MMTO raises.*clearly higher \(3.0 against 2.0", weights.summary(rates, 2))
    assert "plain weights, MMTO's are clearly worse at depths 1, 3 and 4" in weights.transfer(
        rates, 2
    )
    assert "fitted weights, MMTO's are clearly better" in weights.transfer(rates, 2)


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
    curves = study.Evaluations(result)
    assert "Without the own 3s, the gap for that split clearly grows" in curves.explain()
    assert "lowest rated is *blind to own 3s*" in curves.verdict()
    assert "cannot say how well records" in curves.summary()
    blind = curves.table().set_index("Weights").loc["blind to own 3s"]
    faults = curves.faults(curves.weights["blind to own 3s"])
    assert blind.Fall.startswith(f"{faults['fall']:.1f} (")
    assert blind.Gap.startswith(f"{faults['gap']:.1f} (")
    assert len(curves.table()) == 9 and len(curves.plot().axes) == 4


@pytest.mark.parametrize("sign", [1, -1])
def test_the_verdicts_say_who_leads_whom(sign):
    names = ["perfect", "plain alpha-beta", "MMTO alpha-beta"]
    ratings = sign * np.array([0, -10, 40])
    standings = league.Standings(names, ratings, ratings + np.zeros((100, 1)))
    assert f"are worth {league.elo(50 * sign)} points" in league.verdict(standings, np.eye(3))
    assert f"clearly below {names[2 if sign == 1 else 1]}, as" in league.summary(standings)
    gaps = dict(zip(names, map(exactly, (2, 3, 1)), strict=True))
    text = evaluations.verdict(standings, gaps)
    assert ("it also has" if sign == 1 else "*plain alpha-beta* has") in text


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
    budgets, real = [], votes.uct_player
    monkeypatch.setattr(votes, "uct_player", lambda n, c: budgets.append(n) or real(n, c))
    result = study.Votes(SMALL)
    assert budgets[:23] == [30] * 15 + list(range(30, 451, 60))
    table = result.table().set_index("Decided by")
    assert table.loc["vote, ρ = 1"].nunique() == 1
    assert table.loc["vote, ρ = 1"].iloc[0] == table.loc["one deeper search"].iloc[0]
    assert "one larger tree is clearly lower" in result.verdict()
    assert "clearly beats" in result.summary() and len(result.plot().axes[0].lines) == 5
    ends = dict(zip(table.index, (2, 9, 5, 9, 3, 9, 9), strict=True))
    text = votes.verdict({name: [exactly(9), exactly(end)] for name, end in ends.items()})
    for phrase in ("errors is clearly lower", "0.9 is clearly higher", "budget is clearly higher"):
        assert phrase in text


def test_ratings_are_spelled_with_their_sign():
    assert [league.elo(x) for x in (0.3, 19.6, -1200, np.nan)] == ["0", "+20", "−1,200", "unknown"]


def test_the_drawings_show_what_they_are_given():
    assert sum(bool(axes.lines) for axes in study.draw_replies().axes) == 3 + 12
    boards = [[x.get_xydata().tolist() for x in a.lines] for a in study.draw_normalised(0).axes]
    played, normal = boards[: len(boards) // 2], boards[len(boards) // 2 :]
    assert len(played) >= 5 and played != normal and [*map(len, played)] == [*map(len, normal)]
    tree = Tree(ttt.Board()).grow(300)
    drawn = labels(study.draw_tree(tree))
    assert all(f"{node.wins:g}/{node.visits}" in drawn for node in tree.line())
    figure = study.draw_move_values(Position(1, 4, 2, [0]), {"$5 a $": [7, np.inf, -2.25, np.nan]})
    assert labels(figure) == ["win", "−2.2"]
    with pytest.raises(ttt.InputError, match="each of the 4 squares"):
        study.draw_move_values(Position(1, 4, 2), {"short": [1]})
    with pytest.raises(ttt.InputError, match="search_study"):
        study.League(ttt.Settings())

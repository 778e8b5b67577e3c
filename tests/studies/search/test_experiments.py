"""The notebooks' experiments on small budgets: their verdicts have to follow their results."""

import re
from functools import partial

import joblib
import numpy as np
import pytest

import ttt_core as ttt
from ttt_core import notebook as nb
from ttt_studies.search import Position, Tree, alpha_beta, batches, solve
from ttt_studies.search import notebook as study
from ttt_studies.search.measures import deciders, round_robin, testbed
from ttt_studies.search.position import position_of
from ttt_studies.search.settings import SearchStudy

SMALL = "[search_study]\npositions = 4000\nopenings = 20"
PAIR = {"perfect": study.perfect_player, "random": study.random_player}
WEIGHTS = [1, 3, 9, -1, -3, -9]


def labels(figure):
    return [text.get_text() for axes in figure.axes for text in axes.texts]


def given_rates(rates):
    """A comparison in which every seed of a set-up has this line of blunder rates."""
    with pytest.warns(UserWarning, match="Every seed gave the same"):
        return nb.over_seeds(lambda line, _: {"blunders": line}, rates, 6, workers="serial")


def test_learning_cuts_blunders_and_the_example_is_one_that_it_cures(cells):
    bigger, judge = cells(3, SMALL), solve(4, 4, 4)
    assert re.search(r"makes about \d\d?% of the blunders", bigger.run(9, 25, 10, judge=judge))
    assert list(bigger.tables["weights"]["Plain"][:3]) == ["1.00", "3.00", "9.00"]
    assert len(bigger.figures["mmto-curves"].axes[1].get_legend().texts) == 3
    position, weights = bigger.names["position"], bigger.names["weights"]
    plain, ours = (alpha_beta(position, 2, weights[name]) for name in ("plain", "MMTO"))
    results = [-judge.value_of(position.play(np.nanargmax(values))) for values in (plain, ours)]
    assert results[0] < results[1] == judge.value_of(position)

    text = bigger.run(25, tried=given_rates({"plain": [1] * 4, "MMTO": [2] * 4, "fitted": [3] * 4}))
    assert "blunders more than one with the plain" in text and "does worse than MMTO" in text
    assert list(bigger.tables["weights"].iloc[-1])[1:] == ["−1.0", "–", "1.0"]


def test_openings_are_different_and_worth_what_was_asked():
    for won, marks in enumerate((testbed.DRAWN, testbed.WON)):
        batch = testbed.quiet_positions(testbed.RULES, 100, marks, np.random.default_rng(0), won)
        openings = {position_of(testbed.RULES, *bits) for bits in batch}
        assert {len(opening.moves) for opening in openings} == set(marks)
        assert len(openings) == 100 and {solve(4, 4, 4).value_of(p) for p in openings} == {won}
        assert all(np.isfinite(np.nanmax(alpha_beta(opening, 2))) for opening in openings)


def test_a_round_robin_is_the_same_on_one_core(monkeypatch):
    monkeypatch.setattr(batches, "NODES_AT_ONCE", 3000)
    players = PAIR | {"search": study.alpha_beta_player(WEIGHTS, 2), "UCT": study.uct_player(100)}
    league = study.round_robin(players, 20, np.random.default_rng(0))
    with joblib.parallel_config(n_jobs=1):
        again = study.round_robin(players, 20, np.random.default_rng(0))
    assert np.array_equal(league.results.points, again.results.points)
    assert repr(league) == repr(again) and "perfect: 0" in repr(league)


def test_the_league_and_its_curves(cells):
    stronger = cells(4, SMALL)
    text = stronger.run(3, 23, 5)
    assert "1,120 games" in text
    table = stronger.tables["ratings"].set_index("Player")
    assert table.index[-1] == "random" and list(table.loc["perfect"])[1:] == ["0", "0"]
    cross = stronger.tables["cross-table"].iloc[:, 1:].replace("–", "50").to_numpy(float)
    assert cross + cross.T == pytest.approx(100, abs=0.11)
    assert labels(stronger.figures["league-ratings"]) == []

    text = stronger.run(26, 9)
    assert "the own 3s. Without it, the two subsets' curves come apart" in text
    assert "lowest rated is *blind to own 3s*, and it also has" in text
    table = stronger.tables["evaluations"].set_index("Weights")
    faults = stronger.names["curves"]["blind to own 3s"].faults()
    assert table.Fall["blind to own 3s"].startswith(f"{faults['fall']:.1f} (")
    assert table.Gap["blind to own 3s"].startswith(f"{faults['gap']:.1f} (")
    assert len(table) == 9 and len(stronger.figures["evaluation-curves"].axes) == 4
    sizes = stronger.names["curves"]["MMTO"].sizes("own 3s")[1]
    legend = stronger.figures["evaluation-curves"].axes[0].get_legend().texts
    assert sizes.sum() == pytest.approx(100) and sizes[1].sum() < 25
    assert legend[2].get_text() == f"1 or more ({sizes[1].sum():.0f}%)"

    text = stronger.run(42, 43)
    assert "to 1,000, both the games and the solver show a gain" in text
    assert stronger.tables["searches"].set_index("Search")["Solver, %"]["solver"] == "100.0"
    backwards = dict(reversed(stronger.names["by_playouts"].items()))
    assert "the solver show a loss" in stronger.run(43, by_playouts=backwards)

    own = stronger.names["own_league"]
    upside_down = round_robin.RoundRobin(own.names, own.results, -own.fitted, -own.resampled)
    assert "and *blind to own 3s* has the largest gap" in stronger.run(9, own_league=upside_down)


@pytest.mark.parametrize(("sign", "above"), [(1, "MMTO alpha-beta"), (-1, "plain alpha-beta")])
def test_the_verdicts_say_who_leads_whom(cells, sign, above):
    players = dict.fromkeys(["perfect", "plain alpha-beta", "MMTO alpha-beta"], study.random_player)
    games = study.round_robin(players, 6, np.random.default_rng(0)).results
    ratings = sign * np.array([0, -10, 40])
    league = round_robin.RoundRobin(list(players), games, ratings, ratings + np.zeros((100, 1)))
    text = cells(4).run(5, league=league, players=players)
    assert f"Perfect play is rated below {above}." in text


def test_a_player_without_a_point_has_no_finite_rating(cells, monkeypatch):
    def rigged(*arguments):
        results = play(*arguments)
        results.points[:, 1, :], results.points[:, [0, *range(2, 8)], 1] = 0, 2
        return results

    play = round_robin.play_league
    monkeypatch.setattr(round_robin, "play_league", rigged)
    stronger = cells(4, SMALL)
    stronger.run(3, 5)
    assert list(stronger.tables["ratings"].iloc[-1])[:3] == ["random", "0.0%", "−∞"]
    assert "−∞" in labels(stronger.figures["league-ratings"])


def test_voters_with_the_same_errors_gain_nothing(cells, monkeypatch):
    budgets, real = set(), deciders.uct_player
    monkeypatch.setattr(deciders, "uct_player", lambda n, c: budgets.add(n) or real(n, c))
    stronger = cells(4, SMALL)
    assert "one larger tree less often than the UCT voters" in stronger.run(3, 5, 7, 25, 24)
    assert budgets == set(range(30, 451, 60))
    table = stronger.tables["voting-table"].set_index("Decided by")
    rates = stronger.names["rates"]
    assert len(set(rates["vote, ρ = 1"])) == 1
    assert rates["vote, ρ = 1"][0] == rates["one deeper search"][0]
    assert len(stronger.figures["voting"].axes[0].lines) == 5
    answer = stronger.run(22, told=str, by_depth_gain=(0, 0))
    assert "one large UCT tree less often than a vote of 15 small trees" in answer

    ends = zip(table.index, (2, 9, 5, 9, 3, 9, 9), strict=True)
    text = stronger.run(24, 22, votes=given_rates({name: [9] * 7 + [end] for name, end in ends}))
    for phrase in (
        "voters blunder less often than one",
        "0.9, they blunder more often than",
        "One deeper search blunders more often than",
        "search blunders more often than a vote of 15 shallow ones",
    ):
        assert phrase in text


def test_each_uct_voter_searches_for_itself():
    rng = np.random.default_rng(0)
    sample = study.random_sample(200, rng)
    one, fifteen = study.uct_vote(sample.positions, [1, 15], rng, playouts=30)
    assert (one.sum(axis=1) == 1).all() and (fifteen.sum(axis=1) == 15).all()
    assert np.mean(fifteen.max(axis=1) < 15) > 0.2


def test_bad_input_to_the_measures_is_refused():
    rng = np.random.default_rng(0)
    league, sample = study.round_robin(PAIR, 6, rng), study.random_sample(50, rng)
    vote = partial(study.alpha_beta_vote, sample.positions, rng=rng, weights=WEIGHTS, depth=2)
    for call, cause in (
        (lambda: study.learn_weights(ttt.Settings(), 0), "search_study"),
        (lambda: study.learn_weights(SearchStudy(), -1), "seed"),
        (lambda: study.stream(0, "leage"), "league"),
        (lambda: study.alpha_beta_player([1], 2), "6 numbers"),
        (lambda: study.alpha_beta_player(WEIGHTS, 0), "depth"),
        (lambda: study.uct_player(0), "playouts"),
        (lambda: study.round_robin({"alone": study.random_player}, 6, rng), "two players"),
        (lambda: study.round_robin(PAIR, 0, rng), "openings"),
        (lambda: study.round_robin(PAIR, 6, 0), "random generator"),
        (lambda: league.rating("perfekt"), "Did you mean perfect"),
        (lambda: study.EvaluationCurve(league, WEIGHTS).gap("own 4s"), "no feature"),
        (lambda: study.EvaluationCurve(PAIR, WEIGHTS), "round_robin"),
        (lambda: sample.blunder_rate(np.zeros(16)), "shape"),
        (lambda: vote(15, noise=1, correlation=0), "list of numbers"),
        (lambda: vote([15], noise=1, correlation=2), "correlation"),
    ):
        with pytest.raises(ttt.InputError, match=cause):
            call()


def test_ratings_are_spelled_with_their_sign():
    assert [study.elo(x) for x in (0.3, 19.6, -1200, np.nan)] == ["0", "+20", "−1,200", "unknown"]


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

"""The experiments on tiny budgets, and their verdicts as functions of given estimates."""

from dataclasses import replace

import numpy as np
import pytest
from joblib import parallel_config

from ttt_core import InputError
from ttt_core import notebook as nb
from ttt_lab.support.estimates import Estimate
from ttt_studies import hidden
from ttt_studies.hidden import notebook as study
from ttt_studies.hidden.experiments import (
    bluffs,
    copying,
    generations,
    league,
    methods,
    rewards,
    runs,
)
from ttt_studies.hidden.experiments import pocket as pocket_deck
from ttt_studies.hidden.experiments.methods import Course
from ttt_studies.hidden.settings import BluffingSettings, BluffingStudy, DuelSettings, DuelStudy

POKER = BluffingSettings(games=200, games_at_once=50, hidden=(8,), batch_size=16)
DUEL = DuelSettings(games=80, games_at_once=20, hidden=(8,), batch_size=16)
BLUFFING = BluffingStudy(games=100, iterations=10)
MATCHES = DuelStudy(games=100, pocket_games=100, recorded_games=10, match_games=24)


def about(value):
    return Estimate(value, value - 0.01, value + 0.01)


def texts(figure):
    return [[text.get_text() for text in axes.texts] for axes in figure.axes]


@pytest.fixture(autouse=True)
def in_this_process():
    with parallel_config(n_jobs=1):
        yield


def test_runs_are_the_same_in_other_processes(kuhn):
    job = runs.Job(kuhn, "nfsp", replace(POKER, seed=9), 2000, stages=3)
    with parallel_config(n_jobs=2):
        second = nb.over_seeds(runs.Job.history, {"a": job}, 6).histories("a")[1]
    assert [policy.games for policy in second.policy] == list(second.games) == [500, 1000, 2000]
    alone = hidden.nfsp(kuhn, 10, games=2000, games_at_once=50, hidden=[8], batch_size=16)
    assert second.policy[2].probabilities("K") == alone.probabilities("K")


def test_methods(monkeypatch):
    monkeypatch.setitem(methods.GAMES, "phantom tic-tac-toe", "phantom X4 O0 X1 O7")
    result = study.Methods(POKER, BLUFFING)
    kuhn = hidden.load("kuhn")
    expected = runs.small(hidden.exploitability(kuhn, hidden.cfr_plus(kuhn, 10)))
    assert result.table().set_index("Method").loc["CFR+", "Kuhn"] == expected
    assert len(result.plot().axes) == 3 and "33 of the longer" in result.explain()
    final = runs.small(result.final("Double DQN", "Kuhn poker").value)
    assert result.table().Kuhn[0].startswith(final)
    assert final == "0.46" and "is the same (0.46)" in result.verdict()  # too short to learn
    assert result.table().iloc[-1].tolist() == ["Random play", "0.46", "2.37", "0.64"]
    with pytest.raises(InputError, match="Kuhn poker"):
        result.final("NFSP", "Kuhn")


def test_the_verdict_on_the_methods():
    courses = {
        "Double DQN": Course([1, 2], [about(0.2), about(0.5)]),
        "NFSP": Course([10, 5000], [about(0.9), about(0.1)]),
        "CFR+": Course([10, 1000], [about(1), about(0.01)]),
        "Monte Carlo CFR": Course([10, 70], [about(1), about(0.2)]),
    }
    assert methods.verdict({"Kuhn": courses}, {"Kuhn": 0.4}).endswith(
        "final exploitability is clearly higher (0.50 against 0.40). NFSP goes from 0.90 to "
        "0.10, in 5,000 visits. CFR+ gets that low in about 100, and Monte Carlo CFR does not get "
        "that low in its 70."
    )
    assert "less exploitable than Double DQN in Kuhn (0.10 " in methods.summary({"Kuhn": courses})
    courses["Double DQN"] = Course([1, 2], [about(0.9), Estimate(0.35, 0.2, 0.5)])
    fallen = methods.verdict({"Kuhn": courses}, {"Kuhn": 0.4})  # but not clearly below random play
    assert "from 0.20 lower to 0.10 higher" in fallen.replace("0.100", "0.10")
    assert "clearly" not in fallen


def test_bluffs(kuhn, leduc):
    result = study.Bluffs(POKER, BluffingStudy())
    assert result.table().iloc[0, 2] == "33%" and "CFR+ 33%" in result.summary()

    def bluffer(knowledge, actions):  # with the jack alone, and never when it has a pair
        bold = knowledge[0] == "J" and knowledge.count("J") == 1 and "raise" in actions
        return "raise" if bold else "call"

    for name, game in (("kuhn", kuhn), ("leduc", leduc)):
        result.policies[name]["Double DQN"] = hidden.policies.as_policy(game, bluffer)
    for chance, habit in ((1, "always bluffs"), (0, "never bluffs"), (0.5, "is still undecided")):
        chances = {"CFR+": 0.3, "NFSP": 0.4, "Double DQN": chance}
        assert f"NFSP with 40%. Double DQN {habit}" in bluffs.verdict(chances, chances)
    assert texts(result.plot_leduc())[2] == ["0%", "100%", "100%", *["0%"] * 6]
    bars = [bar.get_height() for bar in result.plot().axes[1].containers[2]]
    assert bars == [1, 0, 0] and "200 hands" in result.explain()
    assert study.least_pure_exploitability() == pytest.approx(1 / 6)


def test_the_guess():
    dark = hidden.load("phantom X4 O0 X8")
    figure = study.draw_guess(hidden.cfr_plus(dark, 300))
    assert texts(figure)[0] == ["50%", "50%"] and texts(figure)[1] == texts(figure)[2]
    shaded = [p.get_xy() for p in figure.axes[1].patches if hasattr(p, "get_xy")]
    assert shaded == [(1, 0), (2, 0)]
    openings = ("X4 O0 X8", "X4 O1", "X4 O1 X0", "X1 O0 X3 O4 X2 O6 X5")
    assert [study.open_value(hidden.load(f"phantom {x}")) for x in openings] == [0, 1, 1, -1]
    row = study.game_table({"K": hidden.load("kuhn")}).iloc[0].tolist()
    assert row == ["K", "58", "6 + 6", "−0.056", "0.46"]


def test_copying_and_rewards(standard):
    result = study.Copying(standard, DUEL, MATCHES)
    assert result.table().shape == (3, 4) and "ending the turn" in result.explain()
    plain, usual, _ = (cell.split()[0] for cell in result.table().Accuracy)
    assert f"makes {plain} of" in result.verdict() and f"makes {usual} of" in result.summary()
    result = study.Rewards(standard, DUEL, MATCHES)
    assert result.plot().axes[0].get_xticks().tolist() == [20, 40, 60, 100]
    _, unshaped, shaped = (list(line.get_ydata()) for line in result.plot().axes[0].lines)
    assert unshaped != shaped and "lambda = 1" in result.explain()


def test_the_verdicts_on_copying_and_rewards():
    rows = (0.9, 0.5, 0.4), (0.9, 0.7, 0.3), (0.8, 0.7, 0.2)
    text = copying.verdict(*(list(map(about, row)) for row in rows))
    assert "root, the accuracy is anywhere from 1.6 points lower to 1.6 points higher" in text
    assert "the balanced accuracy is clearly higher (70.0% against 50.0%)" in text
    assert "alike, the accuracy is clearly lower (80.0% against 90.0%)" in text
    text = rewards.verdict([20, 40], [about(0.3)] * 2, [about(0.4), about(0.2)])
    assert "20 games the score with the shaped reward is clearly higher" in text
    assert "40 games the score with the shaped reward is clearly lower" in text


def test_the_league_and_its_generations(standard):
    start = hidden.nfsp(standard, games=0, hidden=[8])
    start.mlp.layers[-1][1][0] = 5
    result = study.League(standard, DUEL, MATCHES, start)
    biases = [result.agents[name].mlp.layers[-1][1][0] for name in ("NFSP", "NFSP from imitation")]
    assert biases == pytest.approx([0, 5], abs=0.5)
    cells = result.table().set_index("Agent")
    won, lost = (float(x.split()[0]) for x in (cells.loc["2. Rule-based", "1"], cells.iloc[0, 1]))
    assert won > 80 and won + lost == pytest.approx(100) and "80 games" in result.explain()
    assert f"scores {won}% against random" in result.verdict()
    stages, older = result.generations["Double DQN"], study.Generations(result)
    scores = [hidden.match(standard, stages[2], early, 24).value for early in stages[:2]]
    assert texts(older.plot())[0][1:] == [f"{100 * score:.0f}" for score in scores]
    assert "20, 40 and 80" in older.explain() and "of 9 pairings" in older.summary()


def test_the_verdicts_on_a_league():
    rivals = zip(league.LEARNED, (0.2, 0.5, 0.7, 0.6), strict=True)
    scores = {(name, "Rule-based"): about(score) for name, score in rivals}
    scores |= {("Rule-based", "Random"): about(0.9), (league.WARM, "NFSP"): about(0.4)}
    for phrase in (
        "imitation network (20.0%) is clearly behind",
        "Double DQN (50.0%) is not clearly ahead or behind",
        "NFSP (70.0%) and NFSP from imitation (60.0%) are clearly ahead",
        "clearly ahead after 20 games (80.0%), and clearly behind at the end (40.0%)",
    ):
        assert phrase in league.verdict(scores, about(0.8), 20)
    assert "70.0%, by NFSP. Each was trained only once" in league.summary(scores)
    pairings = {"NFSP": {(1, 0): about(0.6), (2, 0): about(0.2), (2, 1): about(0.3)}}
    assert "in 1 of 3 pairings, and clearly lose in 2" in generations.summary(pairings)
    assert "only 1 training run, and so are not independent" in generations.summary(pairings)
    assert "The last scores 30.0%" in generations.verdict(pairings)
    assert "too short" in generations.verdict({"NFSP": {}})


def test_the_pocket_deck(pocket):
    result = study.Pocket(pocket, DUEL, MATCHES)
    rows = result.table().set_index("Agent")
    assert rows.loc["Random", "Against random"] == rows.loc["CFR+", "Against CFR+"] == "50.0%"
    assert "**higher** than" in result.verdict() and "74,209 histories" in result.explain()
    assert len(result.plot().axes[0].lines) == 2
    rows = {"NFSP": (0.5, 0.99), "Double DQN": (0.2, 0.6), "CFR+": (0.02, 0.7)}
    grades = {name: list(map(about, row)) for name, row in rows.items()}
    assert "NFSP is clearly more exploitable" in pocket_deck.summary(grades)
    assert "NFSP takes the most from random play on average, while CFR+" in pocket_deck.answer(
        grades
    )


def test_the_deck_in_print(standard):
    assert study.card_table(standard).iloc[0].tolist() == ["Squire", 3, 1, "1/2 soldier"]
    assert "hand of 4 (6 for the second player)" in study.describe_deck(standard)
    rules = hidden.rule_based(standard)
    whole, seen = texts(study.draw_position(hidden.record(standard, rules, rules)))
    differing = {text for text, truth in zip(seen, whole, strict=True) if text != truth}
    assert differing == {"?"} and "?" not in whole


def test_numbers_and_bad_input(kuhn, standard):
    spelled = list(map(runs.small, [0, 1e-8, 8.7e-5, 0.0095, 0.167, 2.374]))
    assert spelled == ["0", "<0.000001", "0.000087", "0.0095", "0.17", "2.37"]
    for call in (
        lambda: study.Methods(BLUFFING, POKER),
        lambda: study.Rewards(standard, POKER, MATCHES),
        lambda: study.Generations(np.zeros(1)),
        lambda: study.draw_guess(hidden.uniform(kuhn)),
        lambda: study.draw_guess(kuhn),
        lambda: study.draw_position(standard),
    ):
        with pytest.raises(InputError):
            call()

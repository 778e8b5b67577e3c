"""The experiments on tiny budgets, and their verdicts on results that are put in by hand."""

from dataclasses import replace

import numpy as np
import pytest
from joblib import parallel_config

from ttt_core import InputError
from ttt_core.support.estimates import Estimate
from ttt_studies import hidden
from ttt_studies.hidden import notebook as study
from ttt_studies.hidden.experiments import methods, runs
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
    jobs = runs.repeated(runs.Job(kuhn, "nfsp", replace(POKER, seed=9), stages=3), 2, 2000)
    with parallel_config(n_jobs=2):
        trained = runs.train_all(jobs)
    assert [stage.policy.games for stage in trained[1]] == [500, 1000, 2000]
    alone = hidden.nfsp(kuhn, 10, games=2000, games_at_once=50, hidden=[8], batch_size=16)
    assert trained[1][-1].policy.probabilities("K") == alone.probabilities("K")


def test_methods(monkeypatch):
    monkeypatch.setitem(methods.GAMES, "phantom tic-tac-toe", "phantom X4 O0 X1 O7")
    result = study.Methods(POKER, BLUFFING)
    kuhn = hidden.load("kuhn")
    expected = runs.small(hidden.exploitability(kuhn, hidden.cfr_plus(kuhn, 10)))
    assert result.table().set_index("Method").loc["CFR+", "Kuhn"] == expected
    assert len(result.plot().axes) == 3 and "33 of the longer" in result.explain()
    result.courses = {
        "Kuhn poker": {
            "Double DQN": Course([1, 2], [about(0.2), about(0.5)]),
            "NFSP": Course([10, 5000], [about(0.9), about(0.1)]),
            "CFR+": Course([10, 1000], [about(1), about(0.01)]),
            "Monte Carlo CFR": Course([10, 70], [about(1), about(0.2)]),
        }
    }
    assert result.verdict().endswith(
        "ends at 0.50, which is clearly above the 0.20 of its first stage. NFSP goes from 0.90 to "
        "0.10, in 5,000 visits. CFR+ gets that low in about 100, and Monte Carlo CFR does not get "
        "that low in its 70."
    )
    assert (
        "clearly less exploitable than Double DQN in Kuhn poker (0.10 against" in result.summary()
    )


def test_bluffs(kuhn, leduc):
    result = study.Bluffs(POKER, BluffingStudy())
    assert result.table().iloc[0, 2] == "33%" and "CFR+ 33%" in result.summary()

    def bluffer(knowledge, actions):  # with the jack alone, and never when it has a pair
        bold = knowledge[0] == "J" and knowledge.count("J") == 1 and "raise" in actions
        return "raise" if bold else "call"

    for name, game in (("kuhn", kuhn), ("leduc", leduc)):
        result.policies[name]["Double DQN"] = hidden.policies.as_policy(game, bluffer)
    assert "Double DQN always bluffs there" in result.verdict()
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
    copying = study.Copying(standard, DUEL, MATCHES)
    assert copying.table().shape == (3, 4) and "ending the turn" in copying.explain()
    copying._results = {
        0.0: [about(0.9), about(0.5), about(0.4)],
        0.5: [about(0.9), about(0.7), about(0.3)],
        1.0: [about(0.8), about(0.7), about(0.2)],
    }
    assert "root clearly raises the balanced accuracy (70.0%), and does not" in copying.verdict()
    assert (
        "clearly lowers the accuracy (80.0%)" in copying.verdict() and "90.0%" in copying.summary()
    )
    rewards = study.Rewards(standard, DUEL, MATCHES)
    assert rewards.plot().axes[0].get_xticks().tolist() == [20, 40, 60, 100]
    assert len(rewards.plot().axes[0].lines) == 3 and "lambda = 1" in rewards.explain()
    rewards._scores = {"Win or loss": [about(0.3)] * 4, "Shaped": [about(0.4)] * 3 + [about(0.2)]}
    assert "20 games the shaped reward is clearly ahead of" in rewards.verdict()
    assert rewards.summary() == "A shaped reward ends clearly behind the plain one."


def test_the_league_and_its_generations(standard):
    start = hidden.nfsp(standard, games=0, hidden=[8])
    start.mlp.layers[-1][1][0] = 5
    league = study.League(standard, DUEL, MATCHES, start)
    biases = [league.agents[name].mlp.layers[-1][1][0] for name in ("NFSP", "NFSP from imitation")]
    assert biases == pytest.approx([0, 5], abs=0.5)
    cells = league.table().set_index("Agent")
    won, lost = (float(x.split()[0]) for x in (cells.loc["2. Rule-based", "1"], cells.iloc[0, 1]))
    assert won > 80 and won + lost == pytest.approx(100) and "80 games" in league.explain()
    for name, score in zip(("Imitation", *league.generations), (0.2, 0.5, 0.7, 0.6), strict=True):
        league._scores[name, "Rule-based"] = about(score)
    assert "imitation network (20.0%) is clearly behind" in league.verdict()
    assert "Double DQN (50.0%) is not clearly ahead or behind" in league.verdict()
    assert "NFSP (70.0%) and NFSP from imitation (60.0%) are clearly ahead" in league.verdict()
    assert league.summary().endswith("70.0% (69.0%–71.0%), by NFSP.")
    league.scores = lambda pairs: [about(0.3 if late.games == 80 else 0.6) for late, _ in pairs]
    generations = study.Generations(league)
    assert "in 3 of 9 pairings, and clearly lose in 6" in generations.summary()
    assert (
        "The last scores 30.0%" in generations.verdict()
        and "20, 40 and 80" in generations.explain()
    )
    assert texts(generations.plot())[0] == ["60", "30", "30"]


def test_the_pocket_deck(pocket):
    result = study.Pocket(pocket, DUEL, MATCHES)
    rows = result.table().set_index("Agent")
    assert rows.loc["Random", "Against random"] == rows.loc["CFR+", "Against CFR+"] == "50.0%"
    assert "**higher** than" in result.verdict() and "74,209 histories" in result.explain()
    assert len(result.plot().axes[0].lines) == 2
    result._grades["NFSP"][:2], result._grades["Double DQN"][0] = (
        (about(0.5), about(0.99)),
        about(0.2),
    )
    assert "NFSP is clearly more exploitable" in result.summary()
    assert "NFSP takes the most from random play on average, while CFR+ is" in result.answer()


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

"""The notebooks' experiments on tiny budgets, and their verdicts on results that we give them."""

import shutil
from functools import partial
from types import SimpleNamespace

import pandas as pd
import pytest
from joblib import parallel_config

from ttt_core import InputError
from ttt_core import notebook as nb
from ttt_studies import hidden
from ttt_studies.hidden import notebook as study
from ttt_studies.hidden.duel.series import Series

POKER = """
[bluffing]
games = 200
games_at_once = 50
hidden = [8]
batch_size = 16
[bluffing_study]
games = 100
iterations = 10
"""
DUEL = """
[duel]
games = 80
games_at_once = 20
hidden = [8]
batch_size = 16
[duel_study]
games = 100
pocket_games = 100
recorded_games = 10
match_games = 24
"""


def given(histories, measures=None):
    """A comparison in which each set-up has this history, give or take a little luck."""

    def run(columns, seed):
        luck = 1 + 0.001 * (seed - 2.5)
        return pd.DataFrame(columns).apply(lambda x: x * luck if x.dtype == float else x)

    return nb.over_seeds(run, histories, 6, measures, workers="serial")


def texts(figure):
    return [[text.get_text() for text in axes.texts] for axes in figure.axes]


def test_runs_are_the_same_in_other_processes(kuhn):
    small = {"games": 2000, "games_at_once": 50, "hidden": [8], "batch_size": 16}

    def learn(game, seed):
        stages = hidden.Training(game, seed=seed, **small).stages(3)
        return pd.DataFrame({"games": each.games, "policy": each} for each in stages)

    with parallel_config(n_jobs=2):
        second = nb.over_seeds(learn, {"a": kuhn}, range(9, 15)).histories("a")[1]
    assert list(second.games) == [500, 1000, 2000]
    assert second.policy[2].probabilities("K") == hidden.nfsp(kuhn, 10, **small).probabilities("K")


@pytest.mark.parametrize(("games", "stages"), [(0, [0]), (100, [50, 100])])
def test_a_short_run_repeats_no_stage(kuhn, games, stages):
    run = hidden.Training(kuhn, games=games, games_at_once=50)
    assert [policy.games for policy in run.stages(8)] == stages


def test_four_methods(cells, kuhn, leduc):
    bluffing, phantom = cells(6, POKER), hidden.load("phantom X4 O0 X1 O7")
    games = {"Kuhn poker": kuhn, "Leduc poker": leduc, "Phantom, X4 O0 X8": phantom}
    text = bluffing.run(12, 21, 22, 23, 5, games=games)
    table = bluffing.tables["hidden-final"].set_index("Method")
    assert table.Kuhn["CFR+"] == study.small(hidden.exploitability(kuhn, hidden.cfr_plus(kuhn, 10)))
    assert len(bluffing.figures["hidden-work"].axes) == 3
    assert table.Kuhn["Double DQN"] == "0.46"  # too short to learn
    assert table.loc["Random play"].tolist() == ["0.46", "2.37", "0.64"]
    assert "than Double DQN in none of the games" in text


def test_the_verdict_on_the_methods(cells, kuhn):
    def curve(visits, *grades):
        return {"visits": visits, "exploitability": grades}

    bluffing = cells(6)
    bluffing.run(12, games=dict.fromkeys(["Kuhn poker", "Leduc poker", "Phantom, X4 O0 X8"], kuhn))
    learned = {
        "Double DQN on Kuhn poker": curve([1, 2], 0.2, 0.5),
        "NFSP on Kuhn poker": curve([10, 5000], 0.9, 0.1),
    }
    text = bluffing.run(
        22,
        5,
        titled={"Kuhn poker": kuhn},
        learned=given(learned),
        sampled=given({"Kuhn poker": curve([10, 70], 1.0, 0.2)}),
        swept={"Kuhn poker": pd.DataFrame(curve([10, 1000], 1.0, 0.01))},
    )
    assert "than Double DQN in Kuhn poker**" in text and "less work in none of the games" in text
    assert bluffing.tables["hidden-final"].Kuhn.iloc[-1] == "0.40"
    learned["Double DQN on Kuhn poker"] = curve([1, 2], 0.2, 0.05)
    quick = given({"Kuhn poker": curve([10, 70], 1.0, 0.01)})
    text = bluffing.run(5, learned=given(learned), sampled=quick)
    assert "than Double DQN in none of the games" in text and "less work in Kuhn poker" in text


def test_bluffs(cells, kuhn, leduc):
    def bluffer(knowledge, actions):  # with the jack alone, and never when it has a pair
        bold = knowledge[0] == "J" and knowledge.count("J") == 1 and "raise" in actions
        return "raise" if bold else "call"

    bluffing = cells(6, POKER.replace("iterations = 10", ""))
    trained = pd.DataFrame({"policy": [hidden.policies.as_policy(leduc, bluffer)]})
    chase = SimpleNamespace(histories=lambda _: [trained])
    bluffing.run(17, games={"Kuhn poker": kuhn}, leduc=leduc, chase=chase)
    bluffing.names["on_kuhn"]["Double DQN"] = hidden.policies.as_policy(kuhn, bluffer)
    assert "close to that one time in three" in bluffing.run(7)
    assert bluffing.tables["bluff-table"].iloc[0, 2] == "33%"
    assert texts(bluffing.figures["leduc-bluffs"])[2] == ["0%", "100%", "100%", *["0%"] * 6]
    bars = bluffing.figures["kuhn-bluffs"].axes[1].containers[2]
    assert [bar.get_height() for bar in bars] == [1, 0, 0]
    for chance, habit in ((1, "always bluffs"), (0, "never bluffs"), (0.5, "is still undecided")):
        chances = {"CFR+": 0.3, "NFSP": 0.4, "Double DQN": chance}
        text = bluffing.run(7, kuhn_bluffs=chances)
        assert text.startswith("CFR+ comes close") and f"Double DQN {habit}" in text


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


@pytest.fixture
def duel(cells, project, samples, monkeypatch):
    (project / "notebooks/studies").mkdir()
    shutil.copy(samples / "cards-1.toml", project / "notebooks/studies/cards.toml")
    monkeypatch.setattr(hidden, "imitate", partial(hidden.imitate, updates=20))
    duel = cells(7, DUEL)
    duel.run(17, 18)
    return duel


def test_copying(duel):
    duel.run(28, 5)
    table, runs = duel.tables["duel-imitation"], duel.names["copying"]
    assert table.shape == (3, 4)
    _, held_out = duel.figures["duel-copying"].axes[1].lines
    assert f"{held_out.get_ydata()[-1]:.1%}" == table.Accuracy[1].split()[0]

    def results(accuracy, balanced, score):
        ends = {"held-out accuracy": accuracy, "balanced": balanced, "score": score}
        return runs.histories("all moves alike")[0].drop(columns="policy").assign(**ends)

    ends = [results(0.9, 0.5, 0.4), results(0.9, 0.7, 0.3), results(0.8, 0.7, 0.2)]
    copying = given(dict(zip(table.Weights, ends, strict=True)), duel.names["measures"])
    text = duel.run(5, copying=copying)
    assert "lowers the accuracy, and it raises the balanced" in text and "is weaker than" in text


def test_the_curves_of_imitation(standard):
    rules = hidden.rule_based(standard)
    pupil = hidden.imitate(hidden.record(standard, rules, rules, 20), updates=100)
    first, last = pupil.history.iloc[0], pupil.history.iloc[-1]
    assert (first["updates"], last["updates"]) == (1, 100)
    assert last["held-out accuracy"] == pupil.accuracy
    assert last["training loss"] < first["training loss"] / 4
    assert last["training loss"] < last["held-out loss"]  # it has learned so few games by heart
    assert last["training accuracy"] > last["held-out accuracy"] > first["held-out accuracy"]


def test_rewards(duel):
    duel.run(19, 7, percent="{:.1%}".format)
    table = duel.tables["duel-rewards"]
    assert table["Training games"].tolist() == ["20", "40", "60", "100", "mean of these"]
    assert table["Shaped"].tolist() != table["Win or loss"].tolist()
    for shaped, effect in (
        ([0.5, 0.2], "speeds learning up"),
        ([0.35, 0.1], "slows learning down"),
    ):
        scores = {"Win or loss": [0.3, 0.3], "Shaped": shaped}
        runs = {label: {"games": [20, 40], "score": line} for label, line in scores.items()}
        assert effect in duel.run(7, rewards=given(runs, duel.names["overall"]))


def test_a_head_start_is_the_pupil_of_the_same_seed(duel, standard):
    duel.run(20, short=24)
    pupils = [hidden.dqn(standard, seed, games=0, hidden=[8]) for seed in range(6)]
    start = duel.names["compete"](("nfsp", {}, pupils), 2).policy[0]
    assert (start.mlp.parameters == pupils[2].mlp.parameters).all()


def test_the_table_of_a_person_is_empty_until_someone_plays(duel, project, standard):
    assert "Nobody has saved a game" in duel.run(32)
    rules = hidden.rule_based(standard)
    hidden.record(standard, rules, rules).save(project / "notebooks/studies/duels.npz")
    (project / "notebooks/studies/duels 2.npz").write_text("damaged")
    assert "Nobody has saved a game" in duel.run(32)
    assert duel.tables["duel-left-out"].File.tolist() == ["duels 2.npz"]


def test_a_persons_games_count_once_and_from_their_side(standard, pocket, tmp_path):
    def lose(series):
        while not series.sitting.is_over:
            series.act(0)
        series.begin("Rules")

    series = Series(standard, {"Rules": hidden.rule_based(standard)}, seed=0)
    for name in ("first", "both"):  # one game in each seat, and the first is saved twice
        lose(series)
        series.recording().save(tmp_path / f"{name}.npz")
    files = sorted(tmp_path.glob("*.npz"))
    duels = study.persons_duels(standard, files)
    assert duels.table.to_numpy().tolist() == [["Rules", 2, 0, 0, 2, "0%"]] and not duels.left_out
    with_other_cards = study.persons_duels(pocket, files)
    assert with_other_cards.table.empty and len(with_other_cards.left_out) == 2


def test_the_deck_in_print(standard):
    assert study.card_table(standard).iloc[0].tolist() == ["Squire", 3, 1, "1/2 soldier"]
    assert "hand of 4 (6 for the second player)" in study.describe_deck(standard)
    rules = hidden.rule_based(standard)
    whole, seen = texts(study.draw_position(hidden.record(standard, rules, rules)))
    differing = {text for text, truth in zip(seen, whole, strict=True) if text != truth}
    assert differing == {"?"} and "?" not in whole


def test_numbers_and_bad_input(kuhn, standard):
    spelled = list(map(study.small, [0, 1e-8, 8.7e-5, 0.0095, 0.167, 2.374]))
    assert spelled == ["0", "<0.000001", "0.000087", "0.0095", "0.17", "2.37"]
    for call in (
        lambda: study.bluffing_rate(hidden.uniform(standard)),
        lambda: study.plot_kuhn({"Leduc": hidden.uniform(hidden.load("leduc"))}),
        lambda: study.plot_leduc({"Kuhn": hidden.uniform(kuhn)}, hidden.uniform(kuhn)),
        lambda: study.work_curve([pd.DataFrame({"visits": [1]})]),
        lambda: study.CFRPlus(kuhn).run(-1),
        lambda: next(hidden.Training(kuhn).stages(0)),
        lambda: study.draw_guess(hidden.uniform(kuhn)),
        lambda: study.draw_guess(kuhn),
        lambda: study.draw_position(standard),
    ):
        with pytest.raises(InputError):
            call()

import math
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import ttt_core as ttt
from ttt_core import notebook as nb
from ttt_studies.blackjack import Settings, grade, load_policy, solve, train
from ttt_studies.blackjack import notebook as study
from ttt_studies.blackjack.exact import best_q
from ttt_studies.blackjack.policy import Strategy
from ttt_studies.blackjack.rules import place_of, rules_of, situations
from ttt_studies.blackjack.sarsa import softmax
from ttt_studies.blackjack.training import BlackjackTraining

SAMPLE = Path(__file__).parents[2] / "samples" / "blackjack-1.npz"
RANDOM = Settings(epsilon=1, epsilon_step=0, epochs=1, episodes_per_epoch=2_000_000)


def values(policy):
    return [policy.q_values(*situation) for situation in situations()]


def test_the_default_run_comes_close_to_the_optimum():
    run = train()
    assert run.settings.algorithm == "sarsa"
    assert grade(run.policy).expected_return > grade(solve()).expected_return - 0.0005
    assert run.history["expected_return"].iloc[-1] == pytest.approx(
        grade(run.policy).expected_return
    )


def test_test_hands_are_greedy_and_training_hands_explore():
    last = train(replace(RANDOM, episodes_per_epoch=100_000, test_games=100_000)).history.iloc[-1]
    assert last["test_wins"] == pytest.approx(last["expected_wins"], abs=0.006)
    assert last["training_wins"] < 0.3 < 0.4 < last["test_wins"]


def test_an_untrained_agent_grades_as_the_random_one():
    run = train(Settings(epochs=0))
    assert grade(run.policy) == grade(lambda *_: 0.5) and len(run.history) == 1


def test_q_learning_finds_the_best_values_and_sarsa_those_of_its_own_play():
    aim = {"discount": 0.8, "reward_win": 2, "reward_loss": -0.5, "dealer_stands": 15}
    exact = best_q(rules_of(15, False), np.array([-0.5, 0, 2]), 0.8)
    off, on = (train(replace(RANDOM, algorithm=a, **aim)).policy for a in ("q-learning", "sarsa"))
    for total in (10, 13, 20):
        assert off.q_values(total, 10, False) == pytest.approx(exact[total, 9], abs=0.06)
    assert on.q_values(10, 10, False)[1] < exact[10, 9, 1] - 0.2
    assert on.q_values(21, 10, False)[1] == off.q_values(21, 10, False)[1] == -0.5


@pytest.mark.parametrize("natural", [False, True])
def test_sampled_hands_agree_with_the_judge(natural):
    fixed = replace(RANDOM, learning_rate=0, natural_wins=natural, test_games=100_000)
    last = train(replace(fixed, episodes_per_epoch=4_000_000)).history.iloc[-1]
    assert last["expected_wins"] == grade(lambda *_: 0.5, natural_wins=natural).win
    for kind, tolerance in (("training", 0.0008), ("test", 0.008)):
        assert last[f"{kind}_wins"] == pytest.approx(last["expected_wins"], abs=tolerance)
        assert last[f"{kind}_return"] == pytest.approx(last["expected_return"], abs=2 * tolerance)


@settings(max_examples=10)
@given(
    st.lists(st.integers(1, 400), min_size=1, max_size=4),
    st.sampled_from(["softmax", "epsilon-greedy"]),
)
def test_pauses_and_test_hands_change_nothing_that_is_learned(pieces, choice):
    setup = Settings(epochs=6, episodes_per_epoch=70, epsilon_every=2, choice=choice)
    training, whole = BlackjackTraining(setup), train(setup)
    while not training.is_over:
        for hands in pieces:
            training.advance(hands)
    assert training.run().history.equals(whole.history)
    assert values(train(replace(setup, test_games=7)).policy) == values(whole.policy)
    assert values(train(replace(setup, seed=1)).policy) != values(whole.policy)


def test_only_the_chosen_way_of_exploring_falls_in_steps():
    setup = Settings(epochs=5, episodes_per_epoch=1, epsilon_every=2, epsilon_step=0.06)
    assert list(train(setup).history["current_epsilon"]) == [0.1, 0.1, 0.1, 0.04, 0.04, 0]
    history = train(replace(setup, choice="softmax", temperature_step=0.15)).history
    assert list(history["current_temperature"]) == [0.2, 0.2, 0.2, 0.05, 0.05, 0]
    assert not history["current_epsilon"].any()


def test_softmax_follows_its_formula_and_never_overflows(short):
    assert softmax(0.2, -0.1, 0.5) == pytest.approx(
        math.exp(-0.2) / (math.exp(0.4) + math.exp(-0.2))
    )
    assert [softmax(*q, 5e-324) for q in ((-1e6, 1e6), (1e6, -1e6), (3.0, 3.0))] == [1, 0, 0.5]
    for temperature, low, high in ((1e-300, -0.25, -0.04), (1e6, -0.41, -0.38)):
        setup = replace(short, choice="softmax", temperature=temperature, temperature_step=0)
        assert low < train(setup).history["training_return"].mean() < high


@pytest.mark.parametrize(
    ("given_", "message"),
    [
        ({"alpha": 0.1}, "Did you mean learning_rate"),
        ({"epsilon": 1.5}, "epsilon must be a number from 0 to 1, not 1.5"),
        ({"temperature": -1}, "temperature must be"),
        ({"choice": "greedy"}, '"epsilon-greedy" or "softmax"'),
    ],
)
def test_wrong_settings_get_the_errors_of_the_core(given_, message):
    with pytest.raises(ttt.InputError, match=message):
        Settings(**given_)


def test_settings_come_from_their_own_table(project):
    (project / "settings.toml").write_text("[Blackjack]\nepsilon = 0,3\n[training]\nseed = 4")
    assert Settings.load() == Settings(epsilon=0.3)
    with pytest.raises(ttt.InputError, match=r"Give a blackjack\.Settings, not Settings"):
        train(ttt.Settings())


@settings(max_examples=10)
@given(st.integers(0, 2**32), st.sampled_from([None, Settings(seed=2**64, choice="softmax")]))
def test_a_strategy_survives_its_file(tmp_path_factory, seed, setup):
    policy = Strategy(np.random.default_rng(seed).normal(size=(34, 10, 2)), setup, seed)
    policy.save(path := tmp_path_factory.mktemp("saved") / "stratégie.npz")
    loaded = load_policy(path)
    assert (values(loaded), loaded.settings, loaded.hands) == (values(policy), setup, seed)


def test_the_sample_of_format_1_still_opens():
    policy = load_policy(SAMPLE)
    assert (policy.settings.dealer_stands, policy.hands) == (16, 100_000)
    assert grade(policy, 16).expected_return == pytest.approx(-0.0286765863, abs=1e-9)


def test_rows_are_keyed_by_situation_and_wrong_files_are_named(policy, run, tmp_path):
    path = tmp_path / "a.npz"
    policy.save(path)
    with pytest.raises(ttt.InputError, match="no agents of the kind 'blackjack'"):
        ttt.load_agent(path)
    good = dict(np.load(path))
    np.savez(path, **good | {name: good[name][::-1] for name in ("q", "situations")})
    assert values(load_policy(path)) == values(policy)
    for change, message in (
        ({"q": good["q"][1:]}, "one pair of values for each situation"),
        ({"situations": good["situations"] * 0}, "one pair of values"),
        ({"q": good["q"] * np.nan}, "not finite"),
        ({"format_version": 2}, "a newer release"),
        ({"settings": "{"}, "damaged"),
    ):
        np.savez(path, **good | change)
        with pytest.raises(ttt.InputError, match=message):
            load_policy(path)
    run.agent.save(path)
    with pytest.raises(ttt.InputError, match="it is a tic-tac-toe agent"):
        load_policy(path)


def compare(setups, seeds):
    return nb.over_seeds(study.history, setups, seeds, study.MEASURES, workers="threads")


def test_a_comparison_says_who_is_behind(short):
    setups = {"good": short, "same": short, "idle": replace(short, learning_rate=0)}
    result = compare(setups, 6)
    assert "cannot tell that from its value with same" in result.standings("good", "shortfall")
    assert "clearly higher with idle (34,934)" in result.standings("good", "shortfall")
    assert "clearly lower with idle (28.06%)" in result.standings("good", "wins")
    assert list(result.table("return", "shortfall").iloc[-1]) == ["idle", "−0.3959", "34,934"]
    assert len(study.plot_shortfalls(result).axes[0].lines) == 3
    for call in (lambda: result.standings("god", "wins"), lambda: result.table("win")):
        with pytest.raises(ttt.InputError, match="Did you mean"):
            call()


def test_a_comparison_measures_each_seed_against_its_own_rules(short):
    setup = replace(short, dealer_stands=16, seed=3)
    runs = [train(replace(setup, seed=seed)) for seed in range(3, 9)]
    final = np.mean([grade(run.policy, 16).expected_return for run in runs])
    paid = np.mean([run.history["training_return"].mean() for run in runs])
    result = compare({f"copy {n}": setup for n in range(9)}, 6)
    shortfall, training = result.table("shortfall", "training return").iloc[0, 1:]
    assert shortfall.startswith(f"{1e5 * (grade(solve(16), 16).expected_return - final):,.0f} (")
    assert (
        training.startswith(f"−{-paid:.4f} (")
        and len(study.plot_shortfalls(result).axes[0].lines) == 9
    )


def test_the_chart_and_the_text_mark_exactly_the_mistakes():
    q = best_q(rules_of(17, False))
    assert "optimal choice in every" in study.explain_mistakes(Strategy(q), Settings())
    q[place_of(20, 8, False)] = (0, 1)
    shortfall = 1e5 * (grade(solve()).expected_return - grade(Strategy(q)).expected_return)
    text = study.explain_mistakes(Strategy(q), Settings())
    assert f"in 1 of the 280 situations, for a shortfall of {shortfall:,.0f}." in text
    assert "It will hit hard 20 against an 8, where it should stand" in text
    assert "Worst of all, it may" in study.explain_mistakes(lambda *_: 0.3, Settings())
    assert len(study.draw_strategies({"any": lambda *_: 0.3}, Settings()).axes) == 2
    best, ours = study.draw_strategies({"mine": Strategy(q)}, Settings()).axes
    pairs = zip(best.texts, ours.texts, strict=True)
    differing = [(b.get_position(), b.get_text()) for a, b in pairs if a.get_text() != b.get_text()]
    assert differing == [((6.5, 16.5), f"{shortfall:.0f}")]


def test_the_other_figures_and_tables():
    for epochs in (0, 1, 30):
        run = train(Settings(epochs=epochs, episodes_per_epoch=10))
        assert len(study.plot_learning(run).axes[0].lines[0].get_xdata()) == epochs
    own, unchanged = (line.get_ydata() for line in study.plot_dealers(Settings()).axes[0].lines[1:])
    assert np.delete(own > unchanged, 5).all() and own[5] == unchanged[5] == own.min()
    players = {"best": grade(solve()), "random": grade(lambda *_: 0.5)}
    assert list(study.grades(players)["Wins"]) == ["42.95%", "28.06%"]
    assert list(study.telling_apart(players["best"], players)["Hands each"]) == ["no number", "110"]

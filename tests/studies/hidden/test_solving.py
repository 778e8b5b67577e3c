"""The listed games, their judge and the two solvers."""

from dataclasses import astuple, dataclass

import numpy as np
import pytest

from ttt_core import InputError
from ttt_studies import hidden
from ttt_studies.hidden import tree
from ttt_studies.hidden.cfr import CFRPlus
from ttt_studies.hidden.games import ListedGame
from ttt_studies.hidden.playing import play
from ttt_studies.hidden.poker import KUHN, Poker
from ttt_studies.hidden.walks import history_values, set_chances


@pytest.mark.parametrize(
    ("name", "sets", "worth"),
    [
        ("kuhn", [6, 6], -1 / 18),
        ("leduc", [468, 468], -0.085606),
        ("phantom X4 O0 X8", [2915, 687], -0.5),
        (" Phantom 4, 0, 1, o7", [286, 147], 0.5),
    ],
)
def test_sizes_and_values(name, sets, worth):
    game = hidden.load(name)
    assert np.bincount(game.tree.sequences.owner).tolist() == sets
    policy = hidden.cfr_plus(game, 1000)
    assert hidden.value(game, policy) == pytest.approx(worth, abs=1e-4)
    assert hidden.exploitability(game, policy) < (1e-3 if "8" in name else 3e-4)


def test_uniform_play(kuhn, leduc):
    assert hidden.exploitability(kuhn, hidden.uniform(kuhn)) == pytest.approx(11 / 24)
    for policy in (hidden.uniform(leduc), hidden.cfr_plus(leduc, 0), hidden.nfsp(leduc, games=0)):
        assert hidden.exploitability(leduc, policy) == pytest.approx(2.373611, abs=1e-6)


@pytest.mark.parametrize("bluff", [0, 0.2, 1 / 3, 0.4])
def test_kuhns_equilibria_are_those_that_bluff_up_to_a_third(kuhn, bluff):
    bold = {"J": bluff, "K": min(1, 3 * bluff), "Q cr": bluff + 1 / 3, "K cr": 1}
    bold |= {"J c": 1 / 3, "K c": 1, "Q r": 1 / 3, "K r": 1}
    found = hidden.exploitability(kuhn, lambda s, _: [1 - bold.get(s, 0), bold.get(s, 0)])
    assert (found < 1e-12) == (bluff <= 1 / 3)


def test_a_best_response_wins_the_exploitability(leduc):
    policy = hidden.cfr_plus(leduc, 5)
    reply = hidden.best_response(leduc, policy)
    won = (hidden.value(leduc, reply, policy) - hidden.value(leduc, policy, reply)) / 2
    assert won == pytest.approx(hidden.exploitability(leduc, policy)) and won > 0.1


def test_played_games_and_walks_agree_with_the_judge(leduc):
    policy, rng, count = hidden.cfr_plus(leduc, 3), np.random.default_rng(0), 40_000
    players = [policy, hidden.uniform(leduc)]
    trace = play(leduc, leduc.deal(count, rng), players, np.tile([0, 1], (count, 1)), rng)
    error = trace.payoffs.std() / count**0.5
    assert trace.payoffs.mean() == pytest.approx(hidden.value(leduc, *players), abs=4 * error)
    assert history_values(leduc, policy)[0] == pytest.approx(hidden.value(leduc, policy))
    reach = dict(zip(leduc.information_sets, set_chances(leduc, policy), strict=True))
    bets = np.mean([policy.probabilities(card)["raise"] for card in ["Js", "Jh", "Qs", "Qh", "Kh"]])
    assert reach["Ks"] == pytest.approx(1 / 6) and reach["Ks r"] == pytest.approx(bets / 6)


def test_monte_carlo_cfr_converges_and_follows_its_seed(leduc):
    short, again, other, long = (
        hidden.exploitability(leduc, hidden.mccfr(leduc, iterations, seed))
        for iterations, seed in ((3000, 1), (3000, 1), (3000, 2), (300_000, 1))
    )
    assert short == again != other and long < 0.06 < short


def test_pauses_change_nothing_in_a_solver(leduc):
    solver = CFRPlus(leduc)
    for stop in (1, 7, 30):
        solver.run(stop)
    assert hidden.value(leduc, solver.policy) == hidden.value(leduc, hidden.cfr_plus(leduc, 30))
    assert solver.visits == 2 * 30 * leduc.tree.size


def test_features_follow_from_knowledge_alone(leduc):
    for rules in (leduc.rules, hidden.load("phantom X4 O0 X1 O7").rules):
        waiting, found = [rules.start()], {}
        while waiting:
            state = waiting.pop()
            if (turn := rules.turn(state)) < 2:
                features = rules.features(state)
                assert found.setdefault(rules.knowledge(state), features) == features
                waiting += rules.moves(state).values()
            elif turn == 2:
                waiting += rules.luck(state)
        assert len(set(map(tuple, found.values()))) == {936: 288, 433: 433}[len(found)]


@pytest.mark.parametrize(
    "answer", ["call", {"call": 1}, {"call": 1.0, "fold": 0.0}, lambda a: [x == "call" for x in a]]
)
def test_a_function_can_answer_in_three_ways(kuhn, answer):
    def calling(_, actions):
        if callable(answer):
            return answer(actions)
        return {k: v for k, v in answer.items() if k in actions} if answer != "call" else answer

    assert hidden.exploitability(kuhn, calling) == pytest.approx(1 / 3)


@pytest.mark.parametrize("answer", ["fold", [0.5, 0.6], [1], None, [np.nan, 1], [-1, 2], {"x": 1}])
def test_a_bad_answer_names_its_set(kuhn, answer):
    with pytest.raises(InputError, match="In 'J' the policy returned"):
        hidden.value(kuhn, lambda *_: answer)


def test_bad_input(kuhn, leduc):
    for call, message in (
        (lambda: hidden.load("ludec"), "Did you mean leduc"),
        (lambda: hidden.load(3), "game's name"),
        (lambda: hidden.load("phantom O4"), "Move 1 is 'O4'"),
        (lambda: hidden.load("phantom X4 O4"), "taken"),
        (lambda: hidden.load("phantom 0 3 1 4 2"), "already ends"),
        (lambda: hidden.cfr_plus("kuhn", 10), "Give a game"),
        (lambda: hidden.cfr_plus(kuhn, -1), "iterations must be"),
        (lambda: hidden.mccfr(kuhn, 1, seed=0.5), "seed must be"),
        (lambda: hidden.value(kuhn, hidden.uniform(leduc)), "for the game 'leduc', not 'kuhn'"),
        (lambda: hidden.exploitability(kuhn, {}), "policy or a function"),
        (lambda: hidden.uniform(kuhn).probabilities("A"), "such as 'J'"),
    ):
        with pytest.raises(InputError, match=message):
            call()


def test_big_games_are_refused_before_anything_is_built(standard, monkeypatch):
    monkeypatch.setattr(tree, "_Sets", None)
    for game in (hidden.load("phantom"), hidden.load("phantom X4 O0"), standard):
        with pytest.raises(InputError, match=f"'{game.name}' is too big"):
            hidden.cfr_plus(game, 1)


def test_a_game_that_is_bigger_than_it_looked_is_refused_too(monkeypatch):
    monkeypatch.setattr(tree, "MOST_HISTORIES", 57)
    with pytest.raises(InputError, match="limit is 57 histories, and it has more"):
        tree.build(Poker("another", *astuple(KUHN)[1:]))


def test_rules_in_which_a_player_forgets_are_refused():
    @dataclass(frozen=True)
    class Forgetful(Poker):
        def knowledge(self, hand):
            return hand.cards[self.turn(hand)]

    with pytest.raises(InputError, match="forgotten"):
        hidden.cfr_plus(ListedGame(Forgetful(*astuple(KUHN))), 1)

import os
from dataclasses import astuple
from functools import reduce

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import ttt_core as ttt
from ttt_studies.blackjack import grade, solve
from ttt_studies.blackjack.exact import mistake_costs
from ttt_studies.blackjack.judge import hit_chances
from ttt_studies.blackjack.rules import BUST, EMPTY, rules_of, total_of
from ttt_studies.blackjack.sample_size import hands_needed, share_told_apart


def described(*cards):
    after = rules_of(17, False).after
    hand = reduce(lambda hand, card: int(after[hand, card - 1]), cards, EMPTY)
    return "bust" if hand == BUST else (total_of(hand), hand > BUST)


def test_a_second_ace_does_not_bust_the_hand():
    assert described(1, 1) == (12, True)
    assert described(1, 10) == (21, True) and described(1, 10, 1) == (12, False)


@given(st.lists(st.integers(1, 10), max_size=12))
def test_a_hand_counts_as_much_as_it_can_without_going_over(cards):
    fitting = [sum(cards) + 10 * n for n in range(cards.count(1) + 1) if sum(cards) + 10 * n <= 21]
    assert described(*cards) == ((max(fitting), len(fitting) > 1) if fitting else "bust")


@pytest.mark.parametrize(
    ("player", "dealer", "expected"),
    [
        (solve(), 17, (-0.046556, 0.429457, 0.094530, 0.476013)),
        (solve().hits, 17, (-0.046556, 0.429457, 0.094530, 0.476013)),
        (lambda *_: 0.5, 17, (-0.395896, 0.280611, 0.042881, 0.676507)),
        (solve(dealer_stands=16), 16, (-0.025764, 0.435827, 0.102583, 0.461590)),
        (lambda *_: True, 17, (-1, 0, 0, 1)),
    ],
)
def test_known_grades(player, dealer, expected):
    assert astuple(grade(player, dealer_stands=dealer)) == pytest.approx(expected, abs=1e-6)


def test_the_strategy_where_a_two_card_21_wins():
    best = solve()
    assert grade(best, natural_wins=True).expected_return == pytest.approx(-0.04311, abs=5e-6)
    stands_from = {
        False: [17, 13, 13, 12, 12, 12, 17, 17, 17, 17],
        True: [19, 18, 18, 18, 18, 18, 18, 18, 19, 19],
    }
    for soft, limits in stands_from.items():
        for card, limit in enumerate(limits, 1):
            totals = range(12 if soft else 4, 22)
            assert [best.hits(n, card, soft) for n in totals] == [n < limit for n in totals]


@settings(max_examples=30)
@given(st.integers(12, 21), st.booleans(), st.integers(0, 1000))
def test_the_mistakes_add_up_to_the_shortfall(dealer, natural, seed):
    rng = np.random.default_rng(seed)
    answers = rng.choice([0, 0.3, 1], (22, 11, 2))

    def player(total, card, soft):
        return answers[total, card, int(soft)]

    ours, best = (grade(p, dealer, natural_wins=natural) for p in (player, solve(dealer)))
    costs = mistake_costs(rules_of(dealer, natural), hit_chances(player))
    assert costs.sum() == pytest.approx(best.expected_return - ours.expected_return)
    assert costs.min() > -1e-15 and ours.win + ours.push + ours.loss == pytest.approx(1)


def test_other_rewards_are_solved_for_their_own_aim():
    usual, winning, careful = map(grade, (solve(), solve(reward_loss=0), solve(reward_win=0)))
    assert winning.win > usual.win and careful.loss < usual.loss
    assert usual.expected_return > max(winning.expected_return, careful.expected_return)


@pytest.mark.parametrize("natural", [True, False])
def test_hands_played_in_gymnasium(natural):
    gym = (
        __import__("gymnasium")
        if os.getenv("TTT_REQUIRE_EXTRAS")
        else pytest.importorskip("gymnasium")
    )
    env, best = gym.make("Blackjack-v1", sab=natural).unwrapped, solve()
    env.reset(seed=0)
    results, naturals = [], []
    for _ in range(20_000):
        (first, _), over = env.reset(), False
        seen = first
        while not over:
            seen, reward, over, _, _ = env.step(int(best.hits(*seen)))
        results.append(reward)
        if first[0] == 21:
            naturals.append(reward)
    ours = grade(best, natural_wins=natural)
    shares = [np.mean(np.equal(results, reward)) for reward in (1, 0, -1)]
    assert shares == pytest.approx([ours.win, ours.push, ours.loss], abs=0.01)
    # The rule changes too few hands to show above, so those are checked apart.
    pushes = (grade(best).push - ours.push) / (8 / 169)
    assert np.mean(np.equal(naturals, 0)) == pytest.approx(0.1201 - pushes, abs=0.025)


def test_the_hands_needed_do_tell_two_players_apart_four_times_in_five():
    best, copying, rng = grade(solve()), grade(lambda n, *_: n < 17), np.random.default_rng(0)
    hands = hands_needed(best, copying)
    assert share_told_apart(best, copying, hands, rng) == pytest.approx(0.8, abs=0.02)
    assert share_told_apart(copying, best, hands // 2, rng) == pytest.approx(0.51, abs=0.02)
    assert hands_needed(best, best) == np.inf


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: solve(22), "dealer_stands must be a whole number from 12 to 21, not 22"),
        (lambda: grade(solve(), natural_wins="no"), "true or false"),
        (lambda: grade(None), "A player is a strategy"),
        (lambda: grade(lambda *_: "hit"), "On hard 4 against an ace, the answer 'hit'"),
        (lambda: grade(lambda *_: 2), "nor a chance"),
        (lambda: solve().hits(22, 5, False), "A total must be .* 4 to 21"),
        (lambda: solve().hits(11, 5, True), "A soft total must be .* 12 to 21"),
        (lambda: solve().hits(15, 11, False), "with an ace as 1"),
        (lambda: solve().hits(15, 5, "soft"), "soft must be true or false"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(ttt.InputError, match=message):
        call()

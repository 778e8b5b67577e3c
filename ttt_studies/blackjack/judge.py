"""The exact judge, for people: the grade of any player, and the best strategy."""

from collections.abc import Callable
from dataclasses import dataclass
from numbers import Real

import numpy as np

from ttt_core.support.arrays import Floats
from ttt_core.support.errors import InputError, expect
from ttt_core.support.ranges import VALUE
from ttt_studies.blackjack.exact import best_q, greedy, result_chances
from ttt_studies.blackjack.policy import Strategy
from ttt_studies.blackjack.rules import CARDS, HANDS, place_of, rules_of, situations
from ttt_studies.blackjack.settings import BlackjackSettings

Player = Strategy | Callable[[int, int, bool], bool | float]


@dataclass(frozen=True)
class Grade:
    expected_return: float  # of a hand, with a stake of 1
    win: float
    push: float
    loss: float


def grade(policy: Player, dealer_stands: int = 17, *, natural_wins: bool = False) -> Grade:
    """Grade a strategy, or a function like its `hits` that may also return a chance of hitting."""
    loss, push, win = result_chances(rules_of(dealer_stands, natural_wins), hit_chances(policy))
    return Grade(float(win - loss), float(win), float(push), float(loss))


def solve(
    dealer_stands: int = 17,
    *,
    reward_win: float = 1.0,
    reward_loss: float = -1.0,
) -> Strategy:
    """The strategy with the largest expected reward. A push is worth 0.

    Whether a two-card 21 beats other 21s changes no choice.
    """
    rewards = [VALUE.check("reward_loss", reward_loss), 0, VALUE.check("reward_win", reward_win)]
    return Strategy(best_q(rules_of(dealer_stands, False), np.array(rewards)))


def best_grade(settings: BlackjackSettings) -> Grade:
    """The optimal strategy's, under these rules."""
    stands = settings.dealer_stands
    return grade(solve(stands), stands, natural_wins=settings.natural_wins)


def hit_chances(player: Player) -> Floats:
    """[hand, dealer's card − 1]"""
    if isinstance(player, Strategy):
        return greedy(player._q)
    ask = getattr(player, "hits", player)
    expect(ask, Callable, "A player is a strategy, such as run.policy, or a function")
    hits = np.zeros((HANDS, CARDS))
    for situation in situations():
        try:
            answer = ask(*situation)
        except Exception as error:
            error.add_note(f"The graded function failed on {described(*situation)}.")
            raise
        if not isinstance(answer, Real | np.bool_) or not 0 <= float(answer) <= 1:
            raise InputError(
                f"On {described(*situation)}, the answer {answer!r} is neither True (hit), "
                "False (stand) nor a chance of hitting."
            )
        hits[place_of(*situation)] = answer
    return hits


def described(total: int, dealer_card: int, soft: bool) -> str:
    card = {1: "an ace", 8: "an 8"}.get(dealer_card, f"a {dealer_card}")
    return f"{'soft' if soft else 'hard'} {total} against {card}"

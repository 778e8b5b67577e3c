"""The policy that some settings aim at. This is worked out for people, and never learned from."""

from ttt_core.game.judge import Grade, grade_policy
from ttt_core.game.solver import TIE, move_values
from ttt_core.learning.opponents import opponent_policy
from ttt_core.learning.settings import Settings, game_of


def aim_of(settings: Settings) -> Grade:
    """The grade of greedy play on the exact values, which Q-learning approaches as it trains.

    If that play is not sound, then no amount of training can be relied on to make an agent so.
    """
    game = game_of(settings)
    opponent = None if settings.opponent == "self" else opponent_policy(settings)
    values = move_values(game, opponent, settings.rewards, settings.discount)
    tie = TIE * abs(game.largest(values))[game.parent]  # a discount can make all of them tiny
    return grade_policy(game, game.even_policy(game.best_moves(values, tie)))

"""The opponent that settings name for training."""

from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from ttt_core.game.board import Game
from ttt_core.game.players import SCRIPTED, policy_of, scripted
from ttt_core.learning.agent import Agent, load_agent
from ttt_core.learning.q_learning import Opponent, opponent_with
from ttt_core.learning.settings import OPPONENTS, UNSAVED_PLAYER, Kind, RunSettings, game_of
from ttt_core.support.arrays import Floats
from ttt_core.support.errors import InputError
from ttt_core.support.user_source import path_of


def opponent_of(settings: RunSettings) -> Opponent:
    """Self-play makes no use of it."""
    if settings.opponent in OPPONENTS:
        return scripted_opponent(game_of(settings), settings.opponent)
    return opponent_with(game_of(settings), opponent_policy(settings))


def opponent_policy(settings: RunSettings) -> Floats:
    """Its chance for each edge. Self-play has no opponent of its own, and gets random play."""
    game, opponent = game_of(settings), with_saved_opponent(settings).opponent
    if isinstance(opponent, str):
        return scripted(game, opponent if opponent in SCRIPTED else "random")
    return policy_of(game, opponent)


def with_saved_opponent(settings: Kind, load: Callable[[Path], Agent] = load_agent) -> Kind:
    """The same settings, with the agent itself in place of the name of its file."""
    name = settings.opponent
    if not isinstance(name, str) or name in OPPONENTS:
        return settings
    if name == UNSAVED_PLAYER:
        raise InputError("These settings had a player for an opponent. Give it again as opponent=.")
    return replace(settings, opponent=load(path_of(name, name)))


@lru_cache(maxsize=8)
def scripted_opponent(game: Game, name: str) -> Opponent:
    return opponent_with(game, scripted(game, name if name in SCRIPTED else "random"))

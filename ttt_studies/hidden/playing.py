"""Many games at once, each to its end. Training, matches and recordings all come from here."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ttt_core.support.arrays import Array, Floats
from ttt_core.support.compiled import compiled
from ttt_core.support.errors import InputError
from ttt_core.support.streams import Stream, random
from ttt_studies.hidden.games import HiddenGame, Seen, new_stream
from ttt_studies.hidden.policies import Policy
from ttt_studies.hidden.rules import OVER


class Trace(NamedTuple):
    """A row for each decision, in the order of play."""

    game: Array
    seat: Array
    seen: Seen
    action: Array
    payoffs: Floats  # [game]: for seat 0


def play(
    game: HiddenGame,
    states: Array,
    players: Sequence[Policy],
    seating: Array,
    rng: np.random.Generator,
) -> Trace:
    """Play on from these states. `seating[game, seat]` says which of the players sits there."""
    live, payoffs, plies = np.arange(len(states)), np.zeros(len(states)), []
    while True:
        turns = game.turns(states)
        if (over := turns == OVER).any():
            payoffs[live[over]] = game.payoffs(states[over])
            going = np.flatnonzero(~over)
            live, states, turns = live[going], states.take(going), turns[going]
        seen, actions, movers = game.look(states), np.zeros(len(live), int), seating[live, turns]
        for number, player in enumerate(players):
            if (rows := np.flatnonzero(movers == number)).size:
                own = seen if len(rows) == len(live) else seen.rows(rows)
                actions[rows] = choose(player.chances(own), rng)
        plies.append((live, turns, actions, *seen))
        if not live.size:
            games, seats, taken, *columns = map(_joined, zip(*plies, strict=True))
            return Trace(games, seats, Seen(*columns), taken, payoffs)
        states = game.step(states, actions, rng)


def _joined(parts: Sequence[Array]) -> Array:
    if not parts[0].dtype.names:
        return np.concatenate(parts)
    # As plain bytes, since NumPy would compare and copy records field by field.
    return np.concatenate([part.view(np.uint8) for part in parts]).view(parts[0].dtype)


def choose(chances: Array, rng: np.random.Generator) -> Array:
    actions = np.full(len(chances), -1)
    _choose(np.asarray(chances, np.float32), new_stream(rng), actions)
    if (actions < 0).any():
        raise InputError(
            "A network's outputs are no longer finite numbers. Lower its learning rate."
        )
    return actions


@compiled
def _choose(chances: Array, rng: Stream, actions: Array) -> None:
    """An action with no chance is never taken, whatever the rounding."""
    for row in range(len(chances)):
        left = random(rng)
        for action in range(chances.shape[1]):
            if chances[row, action] > 0 and left >= 0:
                actions[row], left = action, left - chances[row, action]

"""How far a network's values are above the exact ones. This is measured, never learned from."""

from ttt_core.game.board import tic_tac_toe
from ttt_core.game.listing import START
from ttt_core.game.solver import exact_q
from ttt_core.game.squares import move_entries
from ttt_core.learning.network_settings import NetworkSettings
from ttt_core.support.arrays import Floats


def overestimate(q: Floats, settings: NetworkSettings) -> float:
    """The learned value of the best first move minus the exact one, averaged over both seats."""
    game = tic_tac_toe()
    first_turns = [START, *game.start.next_positions.values()]
    truth = game.largest(exact_q(game, settings.rewards, settings.discount))
    excess = (game.largest(q[move_entries(settings.symmetry)]) - truth)[first_turns]
    return float(excess[0] + excess[1:].mean()) / 2

"""How far a network's values are above the exact ones. This is measured, never learned from."""

from ttt_core.game.board import tic_tac_toe
from ttt_core.game.solver import exact_q
from ttt_core.game.squares import move_entries
from ttt_core.learning.network_settings import NetworkSettings
from ttt_core.support.arrays import Floats


def overestimate(q: Floats, settings: NetworkSettings) -> float:
    """The learned value of the best first move minus the exact one, averaged over both seats."""
    game, entry = tic_tac_toe(), move_entries(settings.symmetry)
    first_turns = [game.start, *map(game.start.play, game.start.legal_moves)]
    truth = exact_q(game, settings.rewards, settings.discount)
    as_x, *as_o = (q[entry[board.edges]].max() - truth[board.edges].max() for board in first_turns)
    return float(as_x + sum(as_o) / len(as_o)) / 2

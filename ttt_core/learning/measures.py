"""How far a network's values are above the exact ones. This is measured, never learned from."""

import numpy as np

from ttt_core.game.positions import START, entries, game
from ttt_core.game.solver import exact_q
from ttt_core.learning.network_settings import NetworkSettings
from ttt_core.support.arrays import Floats


def overestimate(q: Floats, settings: NetworkSettings) -> float:
    """The learned value of the best first move minus the exact one, averaged over both seats."""
    first_turns = [START, *game().after[START]]
    truth = exact_q(settings.rewards, settings.discount)[first_turns]
    believed = np.where(np.isnan(truth), np.nan, q[entries(settings.symmetry)[first_turns]])
    excess = np.nanmax(believed, axis=1) - np.nanmax(truth, axis=1)
    return float(excess[0] + excess[1:].mean()) / 2

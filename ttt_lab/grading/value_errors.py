"""A trained network's values held against the exact ones that it was aiming at."""

import numpy as np
import pandas as pd

from ttt_core.game.judge import policy_of, turn_chances
from ttt_core.game.positions import boards, entries, is_legal
from ttt_core.game.solver import exact_q
from ttt_core.learning.network_settings import NetworkSettings
from ttt_core.learning.training import Run

PLAYED, PASSED, AVOIDED = KINDS = (
    "Moves that it plays",
    "Other moves in those positions",
    "Moves in positions that it avoids",
)


def value_errors(run: Run[NetworkSettings]) -> pd.DataFrame:
    """A row for each value that the network has to learn; with symmetry, copies count once.

    `chance` is how often a game against a random opponent has the move, and `regret` is how much
    less it is truly worth than the best move.
    """
    settings, policy = run.settings, policy_of(run.agent)
    exact, turns = exact_q(settings.rewards, settings.discount), turn_chances(policy)
    position, move = pairs = np.nonzero(is_legal())
    chance = turns[position] * policy[pairs]
    frame = pd.DataFrame(
        {
            "position": position,
            "move": move,
            "marks": np.array([9 - board.cells.count(".") for board in boards()])[position],
            "kind": np.select([chance > 0, turns[position] > 0], [PLAYED, PASSED], AVOIDED),
            "learned": run.agent._q[pairs],
            "exact": exact[pairs],
            "error": np.abs(run.agent._q - exact)[pairs],
            "regret": (np.fmax.reduce(exact, axis=1)[position] - exact[pairs]).round(12),
        }
    )
    entry = entries(settings.symmetry)[pairs]
    return frame.groupby(entry).first().assign(chance=pd.Series(chance).groupby(entry).sum())

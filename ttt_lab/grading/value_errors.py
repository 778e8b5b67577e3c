"""A trained network's values held against the exact ones that it was aiming at."""

import numpy as np
import pandas as pd

from ttt_core.game.judge import turn_chances
from ttt_core.game.solver import exact_q
from ttt_core.game.squares import move_entries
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
    settings, game, policy = run.settings, run.agent.game, run.agent._policy
    exact, position = exact_q(game, settings.rewards, settings.discount), game.parent
    turns = turn_chances(game, policy)[position]
    chance = turns * policy
    frame = pd.DataFrame(
        {
            "position": position,
            "move": game.label,
            "marks": np.array([9 - cells.count(".") for cells in game.pictures])[position],
            "kind": np.select([chance > 0, turns > 0], [PLAYED, PASSED], AVOIDED),
            "learned": run.agent._q,
            "exact": exact,
            "error": np.abs(run.agent._q - exact),
            "regret": (game.largest(exact)[position] - exact).round(12),
        }
    )
    entry = move_entries(settings.symmetry)
    return frame.groupby(entry).first().assign(chance=pd.Series(chance).groupby(entry).sum())

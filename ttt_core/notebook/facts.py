"""Tables for the report: the size of the game, the yardsticks and the parameters."""

from collections import Counter

import numpy as np
import pandas as pd

from ttt_core.game.judge import references
from ttt_core.game.positions import START, boards, entries, game, is_legal
from ttt_core.learning.settings import Settings
from ttt_core.wording import signed


def counts() -> dict[str, int]:
    """The numbers of positions, final positions, games and Q-values, counted from the rules."""
    routes = Counter({START: 1})
    for position, board in enumerate(boards()):
        for move in board.legal_moves:
            routes[int(game().after[position, move])] += routes[position]
    final = [position for position, board in enumerate(boards()) if board.is_over]
    return {
        "positions": len(boards()),
        "distinct positions": len(np.unique(entries(True) // 9)),
        "final positions": len(final),
        "games": sum(routes[position] for position in final),
        "values": int(is_legal().sum()),
        "distinct values": len(np.unique(entries(True)[is_legal()])),
    }


def yardsticks() -> pd.DataFrame:
    """The exact grades of four solved players, indexed by "random", "minimax", "safe", "best"."""
    return pd.DataFrame({name: vars(grade) for name, grade in references().items()}).T


def parameters(**columns: Settings) -> pd.DataFrame:
    """Every parameter of one or more set-ups, a column each."""
    described = {heading: _describe(settings) for heading, settings in columns.items()}
    return pd.DataFrame(described).rename_axis("Parameter").reset_index()


def _describe(s: Settings) -> dict[str, str]:
    return {
        "Starting value of Q": signed(s.initial_q),
        "Rewards for a win, a draw and a loss": ", ".join(map(signed, reversed(s.rewards))),
        "Symmetric moves share a value": "yes" if s.symmetry else "no",
        "Learning rate η, and its decay d": f"{s.learning_rate:g}, {s.learning_rate_decay:g}",
        "Discount γ": f"{s.discount:g}",
        "Starting ε, its step Δ, and epochs per step m": (
            f"{s.epsilon:g}, {s.epsilon_step:g}, {s.epsilon_every}"
        ),
        "Epochs × training games in each": f"{s.epochs:,} × {s.episodes_per_epoch:,}",
        "Test games after each epoch": f"{s.test_games:,}",
        "Algorithm": "SARSA" if s.algorithm == "sarsa" else "Q-learning",
        "Training opponent": s.opponent,
        "Seed": str(s.seed),
    }

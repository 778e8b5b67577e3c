"""Learning an evaluation's weights from an expert: by its moves (MMTO), or by its values.

Minimax tree optimisation is Hoki and Kaneko's. This is our own reading of its outline: the
gradient steps are Adam's, and the scale is fixed by keeping the weights' Euclidean length.
"""

import numpy as np

from ttt_core.neural.adam import Adam
from ttt_core.support.arrays import Flags, Floats, best_of
from ttt_studies.search.engine import Integers, Rules
from ttt_studies.search.evaluation import Evaluation, features, plain_weights
from ttt_studies.search.players import look_ahead
from ttt_studies.search.solver import exact_values

STEPS, BATCH, RATE = 150, 1500, 0.5
SOFTNESS = 0.25  # the sigmoid's width, in the evaluation's units
L1 = 1e-4


def learn_from_moves(rules: Rules, batch: Integers, depth: int, rng: np.random.Generator) -> Floats:
    """[step, weight]: the weights before training, and after each step."""
    exact = exact_values(rules, batch)
    telling = has_wrong_move(exact)  # elsewhere no move has a penalty
    batch, expert = batch[telling], best_of(exact[telling])
    weights = plain_weights(rules.k)
    path, adam = [weights.copy()], Adam(weights)
    for step in range(STEPS):
        rows = rng.permutation(len(batch))[:BATCH]
        _, gradient = objective(rules, batch[rows], expert[rows], weights, depth)
        along = weights * (gradient * weights).sum() / (weights * weights).sum()
        adam.step(gradient - along, RATE * (1 - step / STEPS))
        weights[:] = to_scale(weights, rules.k)
        path.append(weights.copy())
    return np.array(path)


def objective(
    rules: Rules, batch: Integers, expert: Flags, weights: Floats, depth: int
) -> tuple[float, Floats]:
    """The loss per position, and its gradient. `expert[position, square]` flags the best moves."""
    values, leaves, _ = look_ahead(rules, batch, Evaluation(weights), depth)
    # The searcher need only find one of the expert's moves, so the one that it likes best counts.
    chosen = np.where(expert, values, -np.inf).argmax(axis=1)
    row, square = np.nonzero(~expert & ~np.isnan(values))
    excess = values[row, square] - values[row, chosen[row]]
    penalty = (1 + np.tanh(excess / SOFTNESS / 2)) / 2  # the sigmoid, which can't overflow this way

    def slopes(squares: Integers) -> Floats:
        """A search's value is its leaf's evaluation, so its gradient is that leaf's features."""
        leaf = leaves[row, squares]
        counts = features(rules, np.column_stack([leaf["own"], leaf["other"]]))
        return np.asarray(leaf["sign"][:, None] * counts)

    pull = (penalty * (1 - penalty) / SOFTNESS)[:, None] * (slopes(square) - slopes(chosen[row]))
    size = max(1, len(batch))
    loss = penalty.sum() / size + L1 * np.abs(weights).sum()
    return float(loss), pull.sum(axis=0) / size + L1 * np.sign(weights)


def learn_from_values(rules: Rules, batch: Integers) -> Floats:
    """The weights that fit the positions' exact values best, by least squares, with no search."""
    truth = np.nanmax(exact_values(rules, batch), axis=1)
    inputs = np.column_stack([features(rules, batch), np.ones(len(batch))])
    # The constant is then dropped: it would be the same for all leaves.
    return to_scale(np.linalg.lstsq(inputs, truth)[0][:-1], rules.k)


def has_wrong_move(exact: Floats) -> Flags:
    return np.asarray(np.nanmin(exact, axis=1) < np.nanmax(exact, axis=1))


def to_scale(weights: Floats, k: int) -> Floats:
    """As long as the plain weights. Otherwise the loss could fall by mere stretching."""
    wanted, length = (np.sqrt((each * each).sum()) for each in (plain_weights(k), weights))
    return np.asarray(weights * wanted / (length or 1))

"""A network as a policy, and its file. docs/files.md describes the format."""

from os import PathLike

import numpy as np

from ttt_core.neural.mlp import MLP, parameter_count
from ttt_core.support.arrays import Array, Flags
from ttt_core.support.compiled import compiled
from ttt_core.support.errors import InputError
from ttt_studies.archives import read_archive, write_archive
from ttt_studies.hidden.games import HiddenGame, Seen, checked_game
from ttt_studies.hidden.geister import policy as belief_policy
from ttt_studies.hidden.geister.game import checked_geister
from ttt_studies.hidden.policies import Policy

KIND = "hidden-network"


class Network(Policy):
    """A greedy one takes the largest legal output; another draws from their softmax."""

    kind = "network"

    def __init__(self, game: HiddenGame, mlp: MLP, *, greedy: bool, games: int = 0) -> None:
        super().__init__(game)
        self.mlp, self.greedy = mlp, greedy
        self.games = games  # that it has learned from

    def chances(self, seen: Seen) -> Array:
        outputs = self.mlp(seen.features)
        return greedily(outputs, seen.legal) if self.greedy else softmax(outputs, seen.legal)

    def save(self, path: str | PathLike[str]) -> None:
        """If this fails, an older file stays as it was."""
        about = self.game.stamp | {"games": self.games}
        shape = {"sizes": self.mlp.sizes, "greedy": self.greedy}
        write_archive(path, KIND, **about, **shape, weights=self.mlp.parameters)


def load_policy(path: str | PathLike[str], game: HiddenGame) -> Policy:
    """Read a policy that `policy.save` wrote for this game."""
    checked_game(game)

    def parse(stored: np.lib.npyio.NpzFile) -> Policy:
        game.check_stamp(stored, "it")
        if stored["kind"] == belief_policy.KIND:
            return belief_policy.parse(stored, checked_geister(game))
        ends = game.inputs, len(game.actions)
        sizes, weights = stored["sizes"].tolist(), stored["weights"].astype(np.float32)
        if (sizes[0], sizes[-1]) != ends or weights.shape != (parameter_count(sizes),):
            raise InputError("its weights don't fit its layers, or those the game.")
        if not np.isfinite(weights).all():
            raise InputError("some of its weights are not finite numbers.")
        greedy, games = bool(stored["greedy"]), int(stored["games"])
        return Network(game, game.network(sizes, weights), greedy=greedy, games=games)

    return read_archive(path, "policy", [KIND, belief_policy.KIND], parse)


def new_mlp(game: HiddenGame, hidden: tuple[int, ...], rng: np.random.Generator) -> MLP:
    sizes = game.inputs, *hidden, len(game.actions)
    return game.network(sizes, MLP.random(sizes, rng).parameters)


def revive(mlp: MLP, inputs: Array, rng: np.random.Generator) -> None:
    """Start afresh each hidden unit that is silent on all these inputs. No output changes.

    A silent ReLU gets no gradient, and a long chase after moving targets silences most of them.
    """
    for (weights, biases), (onward, _), activity in zip(
        mlp.layers, mlp.layers[1:], mlp.forward(inputs)[1:], strict=False
    ):
        silent = ~activity.any(axis=0)
        weights[:, silent] = rng.normal(0, np.sqrt(2 / len(weights)), (len(weights), silent.sum()))
        biases[silent], onward[silent] = 0, 0


def greedily(outputs: Array, legal: Flags, epsilon: float = 0.0) -> Array:
    """Turn outputs into chances, in place: ε over the legal actions, and the rest on the best."""
    _greedily(outputs, legal, epsilon)
    return outputs


def softmax(outputs: Array, legal: Flags) -> Array:
    """Turn outputs into chances, in place, as if the illegal actions were not there."""
    _softmax(outputs, legal)
    return outputs


@compiled
def _largest(outputs: Array, legal: Flags) -> float:
    best = -np.inf
    for action in range(len(legal)):
        best = max(best, outputs[action] if legal[action] else -np.inf)
    return best


@compiled
def _greedily(outputs: Array, legal: Flags, epsilon: float) -> None:
    for row in range(len(legal)):
        values, allowed = outputs[row], legal[row]
        best, ties, options = _largest(values, allowed), 0, 0
        for action in range(len(allowed)):
            ties += allowed[action] & (values[action] == best)
            options += allowed[action]
        won, spread = (1 - epsilon) / ties, epsilon / options
        for action in range(len(allowed)):
            values[action] = allowed[action] * ((values[action] == best) * won + spread)


@compiled
def _softmax(outputs: Array, legal: Flags) -> None:
    for row in range(len(legal)):
        values, allowed = outputs[row], legal[row]
        best, total = _largest(values, allowed), 0.0
        for action in range(len(allowed)):
            # Far smaller chances would lead to subnormal numbers, on which processors crawl.
            values[action] = np.exp(max(values[action] - best, -30.0)) if allowed[action] else 0.0
            total += values[action]
        for action in range(len(allowed)):
            values[action] /= total

"""A policy, and its file. docs/files.md describes the format."""

from dataclasses import dataclass, replace
from math import prod
from os import PathLike
from reprlib import repr as brief
from typing import NamedTuple

import numpy as np
from numpy.lib.npyio import NpzFile
from numpy.typing import ArrayLike

from ttt_core.neural.mlp import MLP, parameter_count
from ttt_core.support.arrays import Array, Floats
from ttt_core.support.errors import InputError
from ttt_core.support.rules import number
from ttt_studies.archives import read_archive, write_archive

KIND = "ppo-policy"
SPREAD = 0.5  # of a strength, before any learning


class Heads(NamedTuple):
    """A network's outputs by name, as views. The last three are empty without strengths."""

    logits: Array  # [example, kind]
    values: Array  # [example]: V(s)
    means: Array  # [example, kind]: μ
    log_spreads: Array  # ln(σ / SPREAD)
    kind_values: Array  # Q(s, k)

    @classmethod
    def of(cls, outputs: Array, kinds: int) -> "Heads":
        rest = (outputs[:, 1 + n * kinds : 1 + (n + 1) * kinds] for n in (1, 2, 3))
        return cls(outputs[:, :kinds], outputs[:, kinds], *rest)

    @staticmethod
    def width(kinds: int, has_strength: bool) -> int:
        return kinds * (4 if has_strength else 1) + 1

    @property
    def spreads(self) -> Array:
        return np.asarray(SPREAD * np.exp(self.log_spreads))


@dataclass(frozen=True, eq=False)
class PPOPolicy:
    """It has no memory. Its methods take one observation, or an array of them."""

    task: str  # the name of the one on which it learned
    steps: int
    shape: tuple[int, ...]  # of an observation
    kinds: int
    centre: Array  # for each number of an observation
    spread: Array
    encoder: MLP | None  # gives the network a code in place of those numbers
    network: MLP

    def probabilities(self, observation: ArrayLike) -> Floats:
        """The chance of each action, or of each kind of action."""
        heads, batch = self._heads(observation)
        return softmax(heads.logits.astype(float)).reshape(*batch, self.kinds)

    def strengths(self, observation: ArrayLike) -> tuple[Floats, Floats]:
        """For each kind of action, the mean and the standard deviation of its strength."""
        heads, batch = self._heads(observation)
        if not heads.means.shape[1]:
            raise InputError(f"The actions of {self.task} have no strength.")
        shape = (*batch, self.kinds)
        return heads.means.astype(float).reshape(shape), heads.spreads.astype(float).reshape(shape)

    def softened(self, temperature: float) -> "PPOPolicy":
        """With its logits divided by the temperature: above 1, it acts more randomly."""
        network = self.network.copy()
        for part in network.layers[-1]:
            part[..., : self.kinds] /= number(0.001, 1000).check("temperature", temperature)
        return replace(self, network=network)

    def inputs(self, observations: Array) -> Array:
        """[example, input]: what the network is given."""
        rows = np.subtract(observations.reshape(-1, len(self.centre)), self.centre, dtype="f4")
        rows /= self.spread
        return self.encoder(rows) if self.encoder else rows

    def save(self, path: str | PathLike[str]) -> None:
        """If this fails, an older file stays as it was."""
        arrays = {k: v for k, v in vars(self).items() if k not in ("encoder", "network")}
        for name, mlp in (("encoder", self.encoder), ("network", self.network)):
            if mlp:
                arrays |= {f"{name}_sizes": mlp.sizes, f"{name}_weights": mlp.parameters}
        write_archive(path, KIND, **arrays)

    def _heads(self, observation: ArrayLike) -> tuple[Heads, tuple[int, ...]]:
        try:
            given = observation["image"] if isinstance(observation, dict) else observation
            seen = np.asarray_chkfinite(given, np.float32)
        except (KeyError, TypeError, ValueError):
            raise InputError(
                "Give one agent's observation, which is all finite numbers, not "
                f"{brief(observation)}. An environment's reset returns it with a dictionary."
            ) from None
        batch = seen.shape[: -len(self.shape)]
        if seen.shape[len(batch) :] != self.shape:
            raise InputError(
                f"This policy learned on {self.task}, with observations of shape {self.shape}. "
                f"It can't read one of shape {seen.shape}."
            )
        return Heads.of(self.network(self.inputs(seen)), self.kinds), batch

    def __repr__(self) -> str:
        return f"<policy for {self.task}, learned in {self.steps:,} steps>"


def softmax(logits: Array) -> Array:
    """Along each row. NumPy is quick over a few long rows, and slow over many short ones."""
    columns = np.array(logits.T, order="C")
    np.exp(columns - columns.max(axis=0), out=columns)
    return np.asarray(columns / columns.sum(axis=0)).T


def load_policy(path: str | PathLike[str]) -> PPOPolicy:
    """Read a policy that `policy.save` wrote."""
    return read_archive(path, "policy", [KIND], _from_arrays)


def _from_arrays(stored: NpzFile) -> PPOPolicy:
    def numbers(name: str, count: int) -> Array:
        values: Array = stored[name].astype(np.float32, casting="same_kind")
        if values.shape != (count,) or not np.isfinite(values).all():
            raise InputError(f"its {name} should be {count:,} finite numbers.")
        return values

    def mlp(name: str, inputs: int) -> MLP:
        sizes = list(map(int, stored[f"{name}_sizes"]))
        if len(sizes) < 2 or min(sizes) < 1 or sizes[0] != inputs:
            raise InputError(f"its {name} doesn't fit what it is given.")
        return MLP(sizes, numbers(f"{name}_weights", parameter_count(sizes)))

    shape, kinds = tuple(map(int, stored["shape"])), int(stored["kinds"])
    centre, spread = numbers("centre", prod(shape)), numbers("spread", prod(shape))
    encoder = mlp("encoder", len(centre)) if "encoder_sizes" in stored else None
    network = mlp("network", encoder.sizes[-1] if encoder else len(centre))
    if kinds < 1 or network.sizes[-1] not in (Heads.width(kinds, x) for x in (False, True)):
        raise InputError("its network doesn't fit its actions.")
    if (spread <= 0).any():
        raise InputError("its spread should be above 0.")
    task, steps = str(stored["task"])[:40], int(stored["steps"])
    return PPOPolicy(task, steps, shape, kinds, centre, spread, encoder, network)

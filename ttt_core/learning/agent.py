"""A trained agent, and its file. docs/files.md describes the format."""

import json
from dataclasses import replace
from os import PathLike
from typing import Any

import numpy as np

from ttt_core.game.board import Board
from ttt_core.game.positions import boards, entries, index, is_legal, unfinished
from ttt_core.learning.learner_source import name_of
from ttt_core.learning.network_settings import AnySettings, NetworkSettings
from ttt_core.learning.settings import Settings, common_fields
from ttt_core.neural.mlp import parameter_count
from ttt_core.support.archives import read_archive, write_archive
from ttt_core.support.arrays import Array, Floats, best_of, uniform_policy
from ttt_core.support.errors import InputError

KINDS = {"q-matrix": Settings, "q-network": NetworkSettings}


class Agent:
    """Plays greedily from its values, `q[position, move]`, and shares exact ties equally.

    A network's values are worked out once and kept beside its weights. Matrix products round
    differently on other processors, which could otherwise change a saved agent's moves.
    """

    def __init__(
        self, q: Floats, settings: AnySettings, weights: Array | None = None, source_hash: str = ""
    ) -> None:
        self.settings, self._weights = settings, weights
        self.source_hash = source_hash  # of the source of a user's learner
        self._q = np.where(is_legal(), q, np.nan)
        self._policy_table = uniform_policy(best_of(self._q))

    def probabilities(self, board: Board) -> Floats:
        """The chance of playing each of the nine squares."""
        return np.array(self._policy_table[_position(board)])

    def q_values(self, board: Board) -> Floats:
        """The value of each of the nine squares to the player to move; NaN where it is taken."""
        return np.array(self._q[_position(board)])

    @property
    def size(self) -> int:
        """How many numbers it learns: a network's weights and biases, or a matrix's entries."""
        if self._weights is not None:
            return len(self._weights)
        shares = is_symmetric(self._q) if self.source_hash else self.settings.symmetry
        return len(np.unique(entries(shares)[is_legal()]))

    def save(self, path: str | PathLike[str]) -> None:
        """Write the agent and its settings. If that fails, an older file stays as it was."""
        more: dict[str, Any] = {} if self._weights is None else {"weights": self._weights}
        if isinstance(self.settings, Settings) and self.settings.learner:
            more["learner"], more["source_hash"] = name_of(self.settings.learner), self.source_hash
            more["options"] = json.dumps(self.settings.options)
        write_archive(
            path,
            "q-matrix" if self._weights is None else "q-network",
            settings=json.dumps(common_fields(self.settings)),
            boards=np.array([board.cells for board in boards()])[unfinished()],
            q=self._q[unfinished()],
            **more,
        )

    def __repr__(self) -> str:
        kind = "Q-matrix" if self._weights is None else "Q-network"
        return f"<{kind} agent, trained on {self.settings.games:,} games>"


def is_symmetric(q: Floats) -> bool:
    """Whether most learned values in `q[position, move]` equal those of their symmetric moves."""
    entry, values = entries(True)[is_legal()], q[is_legal()]
    kinds, counts = np.unique(values, return_counts=True)
    learned, shared = values != kinds[counts.argmax()], np.zeros(int(entry.max()) + 1)
    shared[entry] = values
    split = np.unique(entry[shared[entry] != values])
    return len(split) <= len(np.unique(entry[learned])) / 2


def load_agent(path: str | PathLike[str]) -> Agent:
    """Read an agent that `agent.save` wrote. Nothing in the file is ever run."""
    return read_archive(path, "agent", KINDS, _from_arrays, "`ttt grade` may be able to read it.")


def agent_in(content: bytes, name: str) -> Agent:
    """Read an agent from the bytes of its file."""
    return read_archive(name, "agent", KINDS, _from_arrays, content=content)


def _from_arrays(stored: np.lib.npyio.NpzFile) -> Agent:
    cells, values = stored["boards"], stored["q"]
    rows = [index().get(board, -1) for board in cells.flat[: len(boards())].tolist()]
    if sorted(rows) != np.flatnonzero(unfinished()).tolist() or values.shape != (len(rows), 9):
        raise InputError("it doesn't have one row of nine values for each unfinished board.")
    q = np.zeros(is_legal().shape)
    q[rows] = values.astype(np.float64, casting="same_kind")
    if not np.isfinite(q[is_legal()]).all():
        raise InputError("some of its Q-values are not finite numbers.")
    settings = KINDS[str(stored["kind"])](**json.loads(str(stored["settings"])))
    if isinstance(settings, Settings):
        if "learner" in stored:  # the file has the learner's name, and not its code
            options = json.loads(str(stored["options"]))
            settings = replace(settings, learner=str(stored["learner"]), options=options)
        return Agent(q, settings, source_hash=str(stored.get("source_hash", "")))
    weights = stored["weights"].astype(np.float32, casting="same_kind")
    if weights.shape != (parameter_count(settings.layers),) or not np.isfinite(weights).all():
        raise InputError("its weights don't fit the layers in its settings.")
    return Agent(q, settings, weights)


def _position(board: Board) -> int:
    if not isinstance(board, Board):
        raise InputError(f"An agent takes a Board, not {board!r}. Make one with Board.parse.")
    if board.is_over:
        raise InputError(f"There is no move to make on {board.text}: the game is over.")
    return index()[board.cells]

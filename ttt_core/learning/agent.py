"""A trained agent, and its file. docs/files.md describes the format."""

import json
from os import PathLike
from typing import Any

import numpy as np
from numpy.lib.npyio import NpzFile

from ttt_core.game import squares
from ttt_core.game.board import Board, Game, tic_tac_toe
from ttt_core.game.functions import by_move
from ttt_core.game.listing import Listing
from ttt_core.game.players import check_same_game
from ttt_core.game.stored import game_arrays, game_from
from ttt_core.games import PAGES
from ttt_core.learning.learner_source import name_of
from ttt_core.learning.network_settings import AnySettings, NetworkSettings
from ttt_core.learning.settings import Settings, common_fields
from ttt_core.neural.mlp import parameter_count
from ttt_core.support.archives import read_archive, write_archive
from ttt_core.support.arrays import Array, Floats
from ttt_core.support.errors import InputError

KINDS = {"q-matrix": Settings, "q-network": NetworkSettings}


class Agent:
    """Plays greedily from its values, `q[edge]`, and shares exact ties equally.

    A network's values are worked out once and kept beside its weights. Matrix products round
    differently on other processors, which could otherwise change a saved agent's moves.
    """

    def __init__(
        self,
        game: Game,
        q: Floats,
        settings: AnySettings,
        weights: Array | None = None,
        source_hash: str = "",
    ) -> None:
        self.game, self.settings, self._q, self._weights = game, settings, q, weights
        self.source_hash = source_hash  # of the source of a user's learner
        self._policy = game.even_policy(game.best_moves(q))

    def probabilities(self, board: Board) -> Any:
        """The chance of playing each move; 0 for a cell that is no legal move."""
        return by_move(board, self._policy[self._edges(board)], illegal=0.0)

    def q_values(self, board: Board) -> Any:
        """The value of each move to the player to move; NaN for a cell that is no legal move."""
        return by_move(board, self._q[self._edges(board)], illegal=np.nan)

    @property
    def size(self) -> int | None:
        """How many numbers it learns: a network's weights and biases, or a matrix's entries.

        It is None for a user's network, of which only the values are known.
        """
        if isinstance(self.settings, NetworkSettings):
            return None if self._weights is None else len(self._weights)
        shares = is_symmetric(self.game, self._q) if self.source_hash else self.settings.symmetry
        return int(self.game.entries(shares).max()) + 1

    def save(self, path: str | PathLike[str]) -> None:
        """Write the agent and its settings. If that fails, an older file stays as it was."""
        arrays: dict[str, Any] = {"game": self.game.name, "rules_hash": self.game.rules_hash}
        arrays["settings"] = json.dumps(common_fields(self.settings))
        if self.game == tic_tac_toe():  # every reader knows this game, so it is not listed
            arrays["format_version"] = 1
            arrays["boards"] = np.array(tic_tac_toe().pictures)[squares.unfinished()]
            arrays["q"] = squares.by_square(self._q, np.nan)[squares.unfinished()]
        else:
            arrays |= {"q": self._q, **game_arrays(self.game)}
        if self._weights is not None:
            arrays["weights"] = self._weights
        if self.settings.learner:
            arrays["learner"] = name_of(self.settings.learner)
            arrays["source_hash"] = self.source_hash
            arrays["options"] = json.dumps(self.settings.options)
        write_archive(path, self._kind.lower(), **arrays)

    @property
    def _kind(self) -> str:
        return "Q-network" if isinstance(self.settings, NetworkSettings) else "Q-matrix"

    def _edges(self, board: Board) -> slice:
        if not isinstance(board, Board):
            raise InputError(
                f"An agent takes a Board, not {board!r}. Make one with Board.parse or game.board."
            )
        check_same_game(self.game, board.game)
        if board.is_over:
            raise InputError(f"There is no move to make on {board.text}: the game is over.")
        return board.edges

    def __repr__(self) -> str:
        games = f"{self.settings.games:,} games of {self.game.title}"
        return f"<{self._kind} agent, trained on {games}>"


def is_symmetric(game: Listing, values: Floats) -> bool:
    """Whether most learned values in `values[edge]` equal those of their symmetric moves."""
    if not game.has_symmetry:
        return False
    entry = game.entries(True)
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


def _from_arrays(stored: NpzFile) -> Agent:
    values = stored["q"].astype(np.float64, casting="same_kind")
    if int(stored["format_version"]) == 1:
        game, q = tic_tac_toe(), _from_rows(stored["boards"], values)
    else:
        game, q = game_from(stored), values
    if q.shape != game.parent.shape or not np.isfinite(q).all():
        raise InputError("some of its Q-values are missing, or are not finite numbers.")
    fields = json.loads(str(stored["settings"]))
    fields["game"] = _game_setting(str(stored.get("game", game.name)), game)
    if "learner" in stored:  # the file has the learner's name, and not its code
        fields |= {"learner": str(stored["learner"]), "options": json.loads(str(stored["options"]))}
    settings = KINDS[str(stored["kind"])](**fields)
    if isinstance(settings, Settings) or settings.learner:
        return Agent(game, q, settings, source_hash=str(stored.get("source_hash", "")))
    weights = stored["weights"].astype(np.float32, casting="same_kind")
    if weights.shape != (parameter_count(settings.layers),) or not np.isfinite(weights).all():
        raise InputError("its weights don't fit the layers in its settings.")
    return Agent(game, q, settings, weights)


def _from_rows(cells: Array, values: Floats) -> Floats:
    """Format 1 is tic-tac-toe, with a row of nine values for each unfinished board."""
    index, unfinished = squares.index(), np.flatnonzero(squares.unfinished()).tolist()
    rows = [index.get(board, -1) for board in cells.flat[: len(index)].tolist()]
    if sorted(rows) != unfinished or values.shape != (len(rows), 9):
        raise InputError("it doesn't have one row of nine values for each unfinished board.")
    table = np.zeros((len(index), 9))
    table[rows] = values
    return squares.by_edge(table)


def _game_setting(name: str, game: Game) -> str | Game:
    """The name, as the settings had it. Rules that were given as an object have only a class's."""
    return game if name.isidentifier() and name not in PAGES else name

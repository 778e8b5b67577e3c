"""UCT as a tic-tac-toe player, for the exact judge and the click-to-play board."""

from dataclasses import dataclass
from functools import cache, cached_property
from typing import cast

import numpy as np

from ttt_core.game.board import Board, Game, tic_tac_toe
from ttt_core.game.rules import Move
from ttt_core.game.squares import boards, by_edge, is_legal, unfinished
from ttt_core.support.arrays import Floats, uniform_policy
from ttt_core.support.errors import InputError
from ttt_core.support.ranges import SEED
from ttt_core.support.rules import SWITCH, Checked, setting, whole
from ttt_lab.support.wording import count
from ttt_studies.search.engine import Integers, as_int64, rules_of, twins
from ttt_studies.search.players import favourites, uct_merits
from ttt_studies.search.position import unpack, unpack_unfinished
from ttt_studies.search.settings import EXPLORATION
from ttt_studies.search.tree import Tree

Notes = dict[Move, list[str]]  # a few short lines for each legal move


@dataclass(frozen=True, kw_only=True)
class Searcher(Checked):
    """It searches each position afresh from its seed, so it has one policy, which can be graded."""

    playouts: int = setting(1000, whole(1, 100_000))
    exploration: float = setting(1.0, EXPLORATION)
    symmetry: bool = setting(True, SWITCH)
    seed: int = setting(0, SEED)

    @property
    def game(self) -> Game:
        return tic_tac_toe()

    def probabilities(self, board: Board) -> Floats:
        """The chance of playing each square. Symmetric and tied moves are equally likely."""
        if not isinstance(board, Board) or board.game != self.game:
            raise InputError(f"A Searcher takes a Board, not {board!r}. Other games need a Tree.")
        return np.array(self._choose(np.array([unpack_unfinished(board)[1:]], np.int64))[0])

    @cached_property
    def _policy(self) -> Floats:
        """The judge takes this in place of asking about one board at a time."""
        policy = np.zeros(is_legal().shape)
        policy[unfinished()] = self._choose(_all_positions())
        return by_edge(policy)

    def _reasons(self, board: Board) -> tuple[str, Notes]:
        """What the click-to-play board shows: the search that chose its move here."""
        heading = f"Its last search, of {count(self.playouts, 'playout')}."
        return self._notes(self._tree(board).grow(self.playouts), heading)

    def _tree(self, board: Board) -> Tree:
        return Tree(board, seed=self.seed, exploration=self.exploration, symmetry=self.symmetry)

    def _notes(self, tree: Tree, heading: str) -> tuple[str, Notes]:
        """Each move's visits and score, and the heading with a key to them."""
        board = tree.position
        notes, shared = {square: ["not tried"] for square in board.legal_moves}, False
        for child in tree.children():
            moves = twins(*unpack(board), child.move) if self.symmetry else 1 << child.move
            lines = [count(child.visits, "visit"), f"score {child.wins / child.visits:.2f}"]
            notes |= {square: lines for square in notes if moves >> square & 1}
            shared |= moves.bit_count() > 1
        heading += " A score is its mean result after that move: 1 for a win, ½ for a draw."
        if shared:
            heading += " Symmetric moves share one count."
        return heading, cast(Notes, notes)

    def _choose(self, batch: Integers) -> Floats:
        settings = (as_int64(self.seed), self.playouts, self.exploration, self.symmetry)
        return uniform_policy(favourites(uct_merits(rules_of(3, 3, 3), batch, *settings)))


@cache
def _all_positions() -> Integers:
    return np.array([unpack(board)[1:] for board in boards() if not board.is_over], np.int64)

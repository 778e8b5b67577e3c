"""A match in which a `Searcher` keeps its tree from move to move.

The tree is worked out from the game's moves and the seed. So Undo needs no history of trees, and
a way to beat the searcher works every time.
"""

from collections.abc import Sequence
from copy import copy
from functools import cached_property
from typing import cast

from ttt_core.game.board import Board
from ttt_core.game.rules import Move
from ttt_lab.play.match import Match, Reasons
from ttt_lab.play.opponents import Lesson, Opponent
from ttt_lab.support.wording import count
from ttt_studies.search.searcher import Searcher
from ttt_studies.search.tree import Tree


class KeptTreeMatch(Match):
    """Opponents that are not searchers play as in any match."""

    @property
    def reasons(self) -> Reasons | None:
        searcher, reasons = self._opponent.player, super().reasons
        if reasons is None or not isinstance(searcher, Searcher):
            return reasons
        moves = self.round.moves
        tree = tree_after(searcher, moves[: moves.index(reasons.move)])
        heading = (
            f"It kept {count(tree.visits - searcher.playouts, 'playout')} from its earlier "
            f"searches, and added {searcher.playouts:,}."
        )
        return Reasons(reasons.board, reasons.move, *searcher._notes(tree, heading))

    def _prepare(self, name: str, seats: str) -> None:
        super()._prepare(name, seats)
        if isinstance(self._opponent.player, Searcher):
            self._opponent = _Keeper(self.game, self._opponent.policy, self._opponent.player)

    def _reply(self) -> None:
        searcher, board, moves = self._opponent.player, self.board, self.round.moves
        is_due = not board.is_over and board.to_move != self.round.seat
        if isinstance(searcher, Searcher) and is_due:
            moves.append(tree_after(searcher, moves).best_move())
        super()._reply()


class _Keeper(Opponent):
    @cached_property
    def lesson(self) -> Lesson | None:
        for seat in "XO":
            if moves := _way_to_win(self.player, self.player._tree(Board()), seat):
                return Lesson(seat, moves, is_forced=False)
        return None


def tree_after(searcher: Searcher, moves: Sequence[Move]) -> Tree:
    """The tree from which it picks its next move, having searched at each of its turns so far."""
    tree = searcher._tree(Board())
    for ply, move in enumerate(moves):
        if ply % 2 == len(moves) % 2:
            tree.grow(searcher.playouts)
        tree.play(cast(int, move))  # in tic-tac-toe, a move is a square
    return tree.grow(searcher.playouts)


def _way_to_win(searcher: Searcher, tree: Tree, seat: str) -> tuple[int, ...] | None:
    """The rest of a game that the person wins from this seat, or None if there is none."""
    board = tree.position
    if board.is_over:
        return () if board.winner == seat else None
    moves = board.legal_moves
    if board.to_move != seat:
        moves = (tree.grow(searcher.playouts).best_move(),)
    for move in moves:
        if (rest := _way_to_win(searcher, copy(tree).play(move), seat)) is not None:
            return (move, *rest)
    return None

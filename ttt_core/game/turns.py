"""The positions in which a player has to move, if the opponent may do anything."""

from collections.abc import Callable

import numpy as np

from ttt_core.game.listing import START, Graph, Listing
from ttt_core.support.arrays import Array, Flags
from ttt_core.support.compiled import compiled


def ask_at_each_turn(game: Listing, seat: int, moves_from: Callable[[Array], Array]) -> None:
    """Call `moves_from` with batches of positions, until it has had each of this seat's turns.

    It returns the positions that the player may move to, which decide the next batch.
    """
    seen, found = np.zeros(game.positions, np.bool_), np.empty(game.positions, np.uint32)
    is_turn = (game.graph.mover == seat) & game.unfinished
    reached = np.array([START], np.uint32)
    while True:
        new = found[: _add_replies(game.graph, seat, reached, seen, found)]
        if not len(turns := np.sort(new[is_turn[new]])):
            return
        reached = moves_from(turns)


@compiled
def _add_replies(game: Graph, seat: int, reached: Array, seen: Flags, found: Array) -> int:
    """Put the unseen positions in `found`, with all that the opponent can lead to from them."""
    count = 0
    for position in reached:
        if not seen[position]:
            seen[position], found[count] = True, position
            count += 1
    done = 0
    while done < count:
        position, done = found[done], done + 1
        if game.mover[position] != seat:
            for child in game.child[game.first[position] : game.first[position + 1]]:
                if not seen[child]:
                    seen[child], found[count] = True, child
                    count += 1
    return count

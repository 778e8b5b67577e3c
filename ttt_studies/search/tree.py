"""UCT for people: a tree to grow, look into and keep between moves."""

from copy import deepcopy
from dataclasses import dataclass, field
from itertools import product

import numpy as np

from ttt_core.game.board import Board
from ttt_core.support.compiled import compiled
from ttt_core.support.errors import InputError
from ttt_core.support.interrupts import reraising_ctrl_c
from ttt_core.support.parallel import progress
from ttt_core.support.ranges import SEED
from ttt_core.support.rules import SWITCH, whole
from ttt_lab.support.wording import count
from ttt_studies.search import uct
from ttt_studies.search.engine import Integers, Records, Rules, as_int64, bits_of, image, lowest
from ttt_studies.search.position import Position, check_unfinished, unpack, unpack_unfinished
from ttt_studies.search.settings import EXPLORATION
from ttt_studies.search.uct import NOBODY, NODE, ROOT

MOST_PLAYOUTS = 10_000_000  # in one tree, which then takes 640 MB
PLAYOUTS = whole(1, MOST_PLAYOUTS)
PIECE = 20_000  # playouts between two chances for Ctrl-C


@dataclass(frozen=True)
class Node:
    """A node as it stood when it was asked for. Its wins are those of the player who moved."""

    move: int
    wins: float
    visits: int
    position: Position | Board = field(repr=False)


class Tree:
    """A search from one position. With `symmetry`, moves that lead to images share one child."""

    def __init__(
        self,
        position: Position | Board,
        *,
        seed: int = 0,
        exploration: float = 1.0,
        symmetry: bool = True,
    ) -> None:
        rules, own, other = unpack_unfinished(position)
        c, merge = EXPLORATION.check("exploration", exploration), SWITCH.check("symmetry", symmetry)
        self._position, self._search = position, uct.new_search(rules, 1, c, merge)
        with reraising_ctrl_c():
            uct.plant(self._search, own, other, as_int64(SEED.check("seed", seed)))

    @property
    def position(self) -> Position | Board:
        """That of the root."""
        return self._position

    @property
    def visits(self) -> int:
        """The playouts that have gone through the root, those of earlier moves included."""
        return int(self._search.nodes[ROOT]["visits"])

    @property
    def size(self) -> int:
        """The number of nodes."""
        return int(self._search.used[0])

    def grow(self, playouts: int) -> "Tree":
        """Add playouts, and return the tree. After Ctrl-C it keeps those that were done."""
        playouts = PLAYOUTS.check("The number of playouts", playouts)
        check_unfinished(self.position)
        if self.visits + playouts > MOST_PLAYOUTS:
            raise InputError(f"A tree may have {MOST_PLAYOUTS:,} playouts in all.")
        if len(self._search.nodes) < self.size + playouts:
            nodes = np.empty(2 * self.size + playouts, NODE)  # only what is used takes up memory
            nodes[: self.size] = self._search.nodes[: self.size]
            self._search = self._search._replace(nodes=nodes)
        if playouts <= PIECE:  # a bar would take longer than a short search
            with reraising_ctrl_c():
                uct.grow(self._search, playouts)
            return self
        with progress(playouts, "playouts") as advance:
            for done in range(0, playouts, PIECE):
                uct.grow(self._search, piece := min(PIECE, playouts - done))
                advance(piece)
        return self

    def children(self, *moves: int) -> list[Node]:
        """The children of the root, or of the node that these moves lead to; the best first."""
        node, symmetry, position = ROOT, 0, self.position
        for move in moves:
            if not (found := self._child_for(node, position := position.play(move))):
                raise InputError(f"The tree has no node for the moves {moves}.")
            node, symmetry = found
        rules, nodes, children = self._search.rules, self._search.nodes, []
        for stored, child in self._children(node).items():
            move, record = lowest(image(rules, symmetry, bits_of([stored]))), nodes[child]
            children.append(
                Node(move, int(record["half_wins"]) / 2, int(record["visits"]), position.play(move))
            )
        return children

    def best_move(self) -> int:
        """The most visited move; among equals, the one with the most wins."""
        check_unfinished(self.position)
        if not (moves := self._children(ROOT)):
            raise InputError("The tree has tried no move yet. Grow it first.")
        return next(iter(moves))

    def line(self) -> list[Node]:
        """The most travelled line: the best child of the root, then its best child, and so on."""
        moves: list[int] = []
        line = []
        while children := self.children(*moves):
            line.append(children[0])
            moves.append(children[0].move)
        return line

    def play(self, square: int) -> "Tree":
        """Make a move for either side, keep all that is known below it, and return the tree."""
        after, search = self.position.play(square), self._search
        rules, own, other = unpack(after)
        if found := self._child_for(ROOT, after):
            old, new = search.nodes[: self.size], np.empty(self.size, NODE)
            kept = _graft(rules, old, *found, np.full(self.size, NOBODY, np.int64), new)
            self._search = search._replace(nodes=new[:kept], used=np.array([kept], np.int64))
        else:
            uct.plant(search, own, other, as_int64(int(search.rng[0])))
        self._position = after
        return self

    def _child_for(self, node: int, position: Position | Board) -> tuple[int, int] | None:
        """The child that stands for a position, and the symmetry that turns it into that."""
        (rules, own, other), nodes = unpack(position), self._search.nodes
        symmetries = range(len(rules.images) if self._search.symmetry else 1)
        for symmetry, child in product(symmetries, self._children(node).values()):
            seen = [image(rules, symmetry, nodes[child][side]) for side in ("own", "other")]
            if seen == [own, other]:
                return child, symmetry
        return None

    def _children(self, node: int) -> dict[int, int]:
        """From each tried move to its child, the best first."""
        nodes, found = self._search.nodes, {}
        child = int(nodes[node]["child"])
        while child != NOBODY:
            found[lowest(nodes[child]["other"] & ~nodes[node]["own"])] = child
            child = int(nodes[child]["sibling"])
        return {m: found[m] for m in sorted(found, key=lambda m: (-uct.merit(nodes, found[m]), m))}

    def __copy__(self) -> "Tree":
        """Two trees share what never changes, but not their nodes."""
        search = self._search
        return deepcopy(self, {id(x): x for x in (search.rules, search.root_logs, search.tables)})

    def __repr__(self) -> str:
        return f"<Tree of {count(self.size, 'node')} after {count(self.visits, 'playout')}>"


def best_move(board: Board | Position, simulations: int = 10_000, seed: int = 0) -> int:
    """The move that UCT chooses after this many playouts."""
    return Tree(board, seed=seed).grow(PLAYOUTS.check("simulations", simulations)).best_move()


@compiled
def _graft(
    rules: Rules, old: Records, top: int, symmetry: int, place: Integers, new: Records
) -> int:
    """Copy the nodes from `top` down, turned by a symmetry. A parent comes before its children."""
    kept = 0
    for i in range(top, len(old)):
        parent = NOBODY if i == top else place[old[i]["parent"]]
        if i == top or parent != NOBODY:
            new[kept], place[i] = old[i], kept
            node = new[kept]
            node["own"] = image(rules, symmetry, node["own"])
            node["other"] = image(rules, symmetry, node["other"])
            node["untried"] = image(rules, symmetry, node["untried"])
            node["parent"], node["child"], node["sibling"] = parent, NOBODY, NOBODY
            if i != top:
                node["sibling"], new[parent]["child"] = new[parent]["child"], kept
                if old[old[i]["parent"]]["chosen"] == i:
                    new[parent]["chosen"] = kept
            kept += 1
    return kept

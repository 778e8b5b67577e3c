"""From a page of rules to its listing, in which every move leads further down."""

from typing import Any

import numpy as np

from ttt_core.game.exploring import Exploration, Limits
from ttt_core.game.listing import START, WIN, Graph, ranges, starts
from ttt_core.game.rules import Move, Rules
from ttt_core.game.symmetry import classes_of
from ttt_core.support.errors import InputError
from ttt_core.support.user_source import SourceError


def list_game(rules: Rules, limits: Limits) -> dict[str, Any]:
    """The fields of the game's `Listing`, but for its name."""
    check_parts(rules)
    found = Exploration(rules, limits)
    order = _order(found)
    number = np.argsort(order).astype(np.uint32)

    first = np.array(found.first)
    sizes = np.diff(first)[order]
    edges = ranges(first[order], sizes)
    mover = np.array([seat for _, seat, _ in found.positions], np.uint8)[order]
    for_x = np.array(found.result)[order]
    children = number[np.array(found.child)[edges]]

    classes = classes_of(found)[order]
    last = np.zeros(len(order), np.uint32)
    np.maximum.at(last, classes, np.arange(len(order), dtype=np.uint32))

    moves = _all_moves(found)
    column = {move: place for place, move in enumerate(moves)}
    label = np.array([column[move] for move in found.names], np.uint32)
    return {
        "graph": Graph(starts(sizes), children, mover, np.array([for_x, WIN - for_x])),
        "moves": moves,
        "label": label[np.array(found.label)[edges]],
        "like": last[classes],
        "appearance": found.appearance,
        "pictures": [found.pictures[position] for position in order],
        "states": [found.positions[position][0] for position in order],
        "rules": rules,
    }


def check_parts(rules: Rules) -> None:
    if missing := [name for name in ("start", "moves", "winner") if not hasattr(rules, name)]:
        raise InputError(
            f"{type(rules).__name__} is no page of rules, as it has no {' or '.join(missing)}. "
            "Rules have start, moves(board, me, you) and winner(board, me, you)."
        )


def _order(found: Exploration) -> list[int]:
    """The positions by the longest way to each, then by their boards if those are text."""
    order = list(range(len(found.positions)))
    if all(isinstance(board, str) for board, _, _ in found.positions):
        order.sort(key=lambda position: str(found.positions[position][0]))
    return sorted(order, key=_longest_ways(found).__getitem__)


def _longest_ways(found: Exploration) -> list[int]:
    """Kahn's method: a position's turn comes when all the moves that lead to it have been seen."""
    first, child = found.first, found.child
    waiting = np.bincount(child, minlength=len(found.positions)).tolist()
    length = [0] * len(waiting)
    ready = [] if waiting[START] else [START]
    for position in ready:  # the list grows on the way
        for reached in child[first[position] : first[position + 1]]:
            waiting[reached] -= 1
            if not waiting[reached]:
                length[reached] = length[position] + 1
                ready.append(reached)
    if any(waiting):
        raise _loop_error(found, waiting)
    return length


def _loop_error(found: Exploration, waiting: list[int]) -> SourceError:
    """Each position that still waits has a parent that waits too, so going back finds a loop."""
    way_in: dict[int, int] = {}
    for position in np.flatnonzero(waiting).tolist():
        for edge in range(found.first[position], found.first[position + 1]):
            way_in.setdefault(found.child[edge], edge)
    position, way_back = min(way_in), dict[int, int]()
    while position not in way_back:
        way_back[position] = way_in[position]
        position = found.parent_of(way_in[position])
    loop = list(way_back.values())[list(way_back).index(position) :]
    return SourceError(
        f"The game of {found.appearance.title} has a loop, so it might never end: the moves "
        f"{found.notation(loop[::-1])} lead back to where they start.\n{found.show(position)}\n"
        "Change the rules so that no position can come again, or use the option max_moves=30, "
        "which ends a game as a draw after so many moves."
    )


def _all_moves(found: Exploration) -> tuple[Move, ...]:
    if found.appearance.width and all(isinstance(move, int) for move in found.names):
        return tuple(range(len(found.pictures[START])))
    return tuple(sorted(found.names, key=lambda move: (type(move).__name__, move)))

"""Which positions are alike, according to the rules, and whether they really are."""

from collections.abc import Callable, Hashable
from functools import cache
from typing import Any

import numpy as np

from ttt_core.game.exploring import Exploration
from ttt_core.support.arrays import Array
from ttt_core.support.errors import InputError

GRID_SYMMETRIES = ("mirror", "rectangle", "square")


def classes_of(found: Exploration) -> Array:
    """[position]: a number that like positions share."""
    symmetry = getattr(found.rules, "symmetry", None)
    classes = list(range(len(found.positions)))
    if callable(symmetry):
        with found.blaming_the_rules():
            classes = _by_key(found, symmetry)
    elif symmetry is not None:
        classes = _by_images(found, symmetry)
    _check(found, np.array(classes))
    return np.array(classes)


def images_of(board: Any, width: int, symmetry: str) -> list[Hashable]:
    """A board on a grid, turned and mirrored in each way, itself first."""
    join: Any = "".join if isinstance(board, str) else tuple
    return [join(map(board.__getitem__, way)) for way in grid_ways(len(board), width, symmetry)]


@cache
def grid_ways(cells: int, width: int, symmetry: str) -> tuple[tuple[int, ...], ...]:
    """Turns first, and then their mirror images. Cell i of an image shows cell way[i]."""
    grid = np.arange(cells).reshape(-1, width)
    if symmetry == "square" and len(grid) != width:
        raise InputError(f'A board of {width}×{len(grid)} is no square. Try "rectangle".')
    quarter_turns = {"mirror": [0], "rectangle": [0, 2], "square": [0, 1, 2, 3]}[symmetry]
    turned = [np.rot90(grid, -quarters) for quarters in quarter_turns]
    return tuple(tuple(each.ravel().tolist()) for each in (*turned, *map(np.fliplr, turned)))


def _by_key(found: Exploration, key_of: Callable[[Any], Hashable]) -> list[int]:
    classes, numbers = [0] * len(found.positions), dict[Hashable, int]()
    for position, (board, *turn) in found.each_position():
        classes[position] = numbers.setdefault((key_of(board), *turn), position)
    return classes


def _by_images(found: Exploration, symmetry: Any) -> list[int]:
    width, start = found.appearance.width, found.rules.start
    if symmetry not in GRID_SYMMETRIES:
        raise InputError(
            f'symmetry is "mirror", "rectangle", "square" or a method, not {symmetry!r}.'
        )
    if not (width and isinstance(start, str | tuple) and len(start) == len(found.pictures[0])):
        raise InputError(
            f'symmetry = "{symmetry}" needs a width, and a board that is text or a flat tuple of '
            "its cells. For other boards, write a method that gives like boards one key."
        )
    classes = [-1] * len(found.positions)
    for position, (board, seat, moves_left) in found.each_position():
        if classes[position] < 0:
            for image in images_of(board, width, symmetry):
                classes[found.number.get((image, seat, moves_left), position)] = position
    return classes


def _check(found: Exploration, classes: Array) -> None:
    """Like positions must end alike, or else have moves to like positions."""
    first, result = np.array(found.first, np.int64), np.array(found.result)
    sizes = np.diff(first)
    # Each position is held against its twin: the one after which its class is numbered.
    differs = (sizes != sizes[classes]) | (result != result[classes])
    if not differs.any():
        parent, reached = np.repeat(np.arange(len(sizes)), sizes), classes[np.array(found.child)]
        reached = reached[np.lexsort((reached, parent))]  # sorted within each position
        place = np.arange(len(parent)) - first[parent]  # of each move among its position's
        twins = reached[first[classes[parent]] + place]
        differs[parent[reached != twins]] = True
    if differs.any():
        position = int(differs.argmax())
        other = found.positions[classes[position]][0]
        raise found.mistake(
            position,
            f"Its symmetry says that the board below is like {other!r:.300}, but they don't play "
            "alike. Correct the symmetry, or leave it out.",
        )

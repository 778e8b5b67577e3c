"""The one description of what a position looks like. SVG and Matplotlib only trace it.

A cell is one unit wide and high, and y runs downwards.
"""

import math
import textwrap
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

from ttt_core.game.board import Board
from ttt_core.game.rules import Appearance, Cells, Move

# X is dark and solid, and O is pale with a rim, so that they differ in greyscale too.
COLOURS = {
    "x": "#0072b2", "o": "#d55e00", "pale": "#fbe3cf", "ink": "#1a1a1a", "grey": "#8c8c8c",
    "white": "#ffffff", "wood": "#d9a85c", "head": "#b3261e", "shade": "#f3e9b8",
    "gone": "#c8c8c8", "wrong": "#f6c8c0", "better": "#c5e8d8",
}  # fmt: skip
TEXT_WIDTH, TEXT_COLUMNS, TEXT_SIZE = 4, 20, 0.34  # of a board that has no picture
LINE_SPACING = 1.25

Point = tuple[float, float]


@dataclass(frozen=True)
class Stroke:
    points: tuple[Point, ...]
    colour: str
    weight: float = 1  # as a multiple of the pen, which suits the size of the drawing


@dataclass(frozen=True)
class Polygon:
    points: tuple[Point, ...]
    colour: str  # of its rim
    fill: str
    weight: float = 0.5


@dataclass(frozen=True)
class Circle:
    centre: Point
    radius: float
    colour: str  # of its rim
    fill: str | None = None
    weight: float = 1


@dataclass(frozen=True)
class Words:
    centre: Point
    text: str
    size: float
    colour: str = "ink"


Part = Stroke | Polygon | Circle | Words


class Picture(NamedTuple):
    columns: int
    rows: int
    grid: bool
    parts: list[Part]


def picture(board: Board) -> Picture:
    return picture_of_cells(board.game.appearance, board.cells)


def picture_of_cells(appearance: Appearance, cells: Cells) -> Picture:
    if not appearance.width:
        return _text_picture(cells[0])
    parts = []
    for number, cell in enumerate(cells):
        parts += cell_parts(appearance, cell, centre(number, appearance.width))
    return Picture(appearance.width, len(cells) // appearance.width, appearance.grid, parts)


def centre(cell: int, columns: int = 3) -> Point:
    return cell % columns + 0.5, cell // columns + 0.5


def cell_parts(appearance: Appearance, cell: str, at: Point) -> list[Part]:
    """What stands in one cell."""
    shape = appearance.shape(cell)
    if shape is None:
        return _cell_text(cell, at)
    parts = [_moved(part, at) for part in _shape(shape, cell)]
    is_shared = list(appearance.looks.values()).count(shape) > 1
    if is_shared and shape != "empty" and cell not in ("X", "O"):
        parts += _cell_text(cell, at)  # or else two kinds of piece would look the same
    return parts


def is_empty(board: Board, cell: int) -> bool:
    return board.game.appearance.shape(board.cells[cell]) == "empty"


def taken_by(board: Board, move: Move) -> list[int]:
    """The cells that a move leaves empty, such as those of the matches that it takes."""
    if not board.game.appearance.width:
        return []
    after = board.play(move)
    return [n for n in range(len(board.cells)) if is_empty(after, n) and not is_empty(board, n)]


def trace(board: Board, move: Move) -> list[Part]:
    """To draw over the next board: an arrow along a move's clicks, or else what it took."""
    appearance = board.game.appearance
    if len(appearance.clicks(move)) > 1:
        return arrow(appearance.clicks(move), appearance.width)
    ghosts: list[Part] = []
    for cell in taken_by(board, move):
        for part in cell_parts(appearance, board.cells[cell], centre(cell, appearance.width)):
            if isinstance(part, Polygon | Circle) and part.fill:
                part = replace(part, fill="white")
            ghosts.append(replace(part, colour="grey"))
    return ghosts


def arrow(cells: Iterable[int], columns: int) -> list[Part]:
    """From each cell to the next. It stops short of their middles, where the pieces are."""
    parts: list[Part] = []
    for (x1, y1), (x2, y2) in pairwise(centre(cell, columns) for cell in cells):
        if length := math.hypot(x2 - x1, y2 - y1):
            dx, dy = (x2 - x1) / length, (y2 - y1) / length
            tip, neck = (x2 - 0.36 * dx, y2 - 0.36 * dy), (x2 - 0.56 * dx, y2 - 0.56 * dy)
            barbs = [(neck[0] + side * dy, neck[1] - side * dx) for side in (-0.1, 0.1)]
            parts.append(Stroke(((x1 + 0.1 * dx, y1 + 0.1 * dy), neck), "ink", 0.5))
            parts.append(Polygon((tip, *barbs), "ink", "ink", 0.2))
    return parts


def winning_strokes(board: Board) -> list[Stroke]:
    return line_strokes(board.winning_lines, board.game.appearance.width)


def line_strokes(lines: Iterable[Sequence[int]], columns: int) -> list[Stroke]:
    """A stroke through each line of cells, from its first to its last."""
    strokes = []
    for line in filter(None, lines if columns else ()):
        (x1, y1), (x2, y2) = centre(line[0], columns), centre(line[-1], columns)
        beyond = 0.4 / max(len(line) - 1, 1)
        dx, dy = (x2 - x1) * beyond, (y2 - y1) * beyond
        strokes.append(Stroke(((x1 - dx, y1 - dy), (x2 + dx, y2 + dy)), "ink", 0.5))
    return strokes


def _shape(shape: str, cell: str) -> list[Part]:
    """One of the core's SHAPES, around the point (0, 0)."""
    colour = {"X": "x", "O": "o"}.get(cell, "ink")
    fill = {"X": "x", "O": "pale"}.get(cell, "gone")
    match shape:
        case "cross":
            return _cross(0.24, colour)
        case "ring":
            return [Circle((0, 0), 0.28, colour)]
        case "disc":
            return [Circle((0, 0), 0.35, colour, fill, 0.6), *_badge(cell, 0.12)]
        case "box":  # it reaches towards the dots in the four cells at its corners
            return [Polygon(_rectangle(0.72, 0.72), colour, fill), *_badge(cell, 0.24)]
        case "pawn":
            side = ((0.07, -0.1), (0.15, -0.05), (0.07, 0), (0.13, 0.2), (0.26, 0.28), (0.26, 0.36))
            body = (*side, *((-x, y) for x, y in reversed(side)))
            return [Polygon(body, colour, fill), Circle((0, -0.22), 0.14, colour, fill, 0.5)]
        case "match":
            stick = Polygon(_rectangle(0.05, 0.36, down=0.05), "wood", "wood", 0.2)
            return [stick, Circle((0, -0.3), 0.11, "head", "head", 0.2)]
        case "dot":
            return [Circle((0, 0), 0.13, colour, colour, 0.2)]
        case "across":  # from the middle of one neighbour to the middle of the other
            return [Stroke(((-1, 0), (1, 0)), colour)]
        case "down":
            return [Stroke(((0, -1), (0, 1)), colour)]
    return []


def _cross(arm: float, colour: str, weight: float = 1) -> list[Part]:
    return [Stroke(((-arm, -tilt), (arm, tilt)), colour, weight) for tilt in (-arm, arm)]


def _badge(cell: str, size: float) -> list[Part]:
    """A small X or O, which says whose a piece is."""
    if cell == "X":
        return _cross(size, "white", 0.6)
    return [Circle((0, 0), 1.2 * size, "o", weight=0.6)] if cell == "O" else []


def _rectangle(right: float, up: float, down: float = 0) -> tuple[Point, ...]:
    return ((-right, down - up), (right, down - up), (right, down + up), (-right, down + up))


def _moved(part: Part, to: Point) -> Part:
    if isinstance(part, Stroke | Polygon):
        return replace(part, points=tuple((x + to[0], y + to[1]) for x, y in part.points))
    return replace(part, centre=(part.centre[0] + to[0], part.centre[1] + to[1]))


def _cell_text(text: str, at: Point) -> list[Part]:
    """A cell's own text, made small enough to stay inside it."""
    lines = textwrap.wrap(text, max(6, math.ceil(math.sqrt(2 * len(text)))))
    longest = max(map(len, lines), default=1)
    size = min(0.5, 1.2 / longest, 0.7 / max(len(lines), 1))
    return _lines(lines, at, size, {"X": "x", "O": "o"}.get(text, "ink"))


def _text_picture(text: str) -> Picture:
    lines = [part for line in text.splitlines() for part in textwrap.wrap(line, TEXT_COLUMNS)]
    rows = max(1, math.ceil(len(lines) * TEXT_SIZE * LINE_SPACING))
    return Picture(TEXT_WIDTH, rows, False, _lines(lines, (TEXT_WIDTH / 2, rows / 2), TEXT_SIZE))


def _lines(lines: list[str], at: Point, size: float, colour: str = "ink") -> list[Part]:
    step = size * LINE_SPACING
    top = at[1] - step * (len(lines) - 1) / 2
    return [Words((at[0], top + n * step), line, size, colour) for n, line in enumerate(lines)]

"""A position drawn by Matplotlib: on axes, or as an array of pixels."""

from collections.abc import Iterable

import matplotlib.style
import numpy as np
from matplotlib import patches
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import TextPath
from matplotlib.transforms import Affine2D
from numpy.typing import NDArray

from ttt_core.game.board import Board
from ttt_core.game.rules import Appearance
from ttt_lab.views.shapes import (
    COLOURS,
    Circle,
    Part,
    Picture,
    Stroke,
    Words,
    picture,
    picture_of_cells,
    winning_strokes,
)

MARGIN = 0.15  # of a cell
PIXELS, MOST_PIXELS = 64, 2048  # to a cell, and to a side
TEXT_ROWS = 4  # the height of every array of a game that has no picture


def draw_board(axes: Axes, board: Board, weight: float) -> None:
    """`weight` is the pen's width in points. A cell is one unit wide."""
    draw_picture(axes, picture(board), weight)
    for stroke in winning_strokes(board):
        axes.plot(*zip(*stroke.points, strict=True), color=COLOURS[stroke.colour], linewidth=1.1)


def draw_cells(axes: Axes, cells: str, columns: int, weight: float) -> None:
    """Crosses and rings on a grid, for a game that is too large to be listed."""
    draw_picture(axes, picture_of_cells(Appearance("", width=columns), cells), weight)


def draw_picture(axes: Axes, drawn: Picture, weight: float) -> None:
    columns, rows = drawn.columns, drawn.rows
    axes.set(xlim=(-MARGIN, columns + MARGIN), ylim=(rows + MARGIN, -MARGIN), aspect="equal")
    axes.set_axis_off()
    if drawn.grid:
        axes.hlines(range(1, rows), 0, columns, color=COLOURS["grey"], linewidth=0.7)
        axes.vlines(range(1, columns), 0, rows, color=COLOURS["grey"], linewidth=0.7)
    draw_parts(axes, drawn.parts, weight)


def draw_parts(axes: Axes, parts: Iterable[Part], weight: float) -> None:
    for part in parts:
        colour = COLOURS[part.colour]
        if isinstance(part, Words):
            axes.add_patch(_letters(part))
        elif isinstance(part, Stroke):
            axes.plot(*zip(*part.points, strict=True), color=colour, linewidth=weight * part.weight)
        else:
            if isinstance(part, Circle):
                patch: patches.Patch = patches.Circle(part.centre, part.radius)
            else:
                patch = patches.Polygon(part.points, joinstyle="round")
            fill = COLOURS[part.fill] if part.fill else "none"
            patch.set(edgecolor=colour, facecolor=fill, linewidth=weight * part.weight)
            axes.add_patch(patch)


def shade(axes: Axes, cell: int, columns: int = 3) -> None:
    corner = (cell % columns, cell // columns)
    axes.add_patch(patches.Rectangle(corner, 1, 1, color=COLOURS["shade"], linewidth=0, zorder=0))


def board_pixels(board: Board) -> NDArray[np.uint8]:
    """[y, x, colour], with 64 pixels to a cell. All boards of a game have the same size."""
    drawn = picture(board)
    columns, rows = drawn.columns, drawn.rows if board.game.appearance.width else TEXT_ROWS
    with matplotlib.style.context("default"):
        figure = Figure((columns, rows), dpi=min(PIXELS, MOST_PIXELS // max(columns, rows)))
        axes = figure.add_axes((0, 0, 1, 1))
        draw_board(axes, board, weight=7)
        axes.set(xlim=(0, columns), ylim=(max(rows, drawn.rows), 0))
        canvas = FigureCanvasAgg(figure)
        canvas.draw()
    return np.array(canvas.buffer_rgba())[:, :, :3].copy()


def _letters(words: Words) -> patches.PathPatch:
    """Outlines, which grow with the cell as type would not. A dollar sign starts no formula."""
    font = FontProperties(family=["DejaVu Sans", "STIXGeneral"])
    path = TextPath((0, 0), words.text.replace("$", r"\$"), size=1, prop=font)
    box = path.get_extents()
    place = Affine2D().translate(-(box.x0 + box.x1) / 2, -0.36).scale(words.size, -words.size)
    outline = place.translate(*words.centre).transform_path(path)
    return patches.PathPatch(outline, color=COLOURS[words.colour], linewidth=0, zorder=2)

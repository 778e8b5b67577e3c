"""A position as SVG. Each colour has a class too, so that a page's theme can change it."""

from collections.abc import Iterable, Mapping
from html import escape

from ttt_core.game.board import Board
from ttt_lab.views.shapes import (
    COLOURS,
    Circle,
    Part,
    Picture,
    Point,
    Polygon,
    Stroke,
    Words,
    centre,
    is_empty,
    picture,
    winning_strokes,
)

PEN = 0.09  # of a cell
UNIT = 100  # to a cell. Browsers don't draw very small type to scale.
PIXELS, MOST_PIXELS = 32, 640  # to a cell, and to a row, in a notebook


def board_svg(board: Board, marks: Mapping[int, tuple[str, str]] | None = None) -> str:
    """How a notebook shows the board. It has its own background, for dark themes.

    `marks` gives some cells a shade, which is one of COLOURS, and a sign such as "?" or "".
    """
    drawn = picture(board)
    pixels = PIXELS if board.game.appearance.width else 1.5 * PIXELS
    scale = min(pixels, MOST_PIXELS / drawn.columns)
    width, height = drawn.columns + 0.2, drawn.rows + 0.2
    box = f'x="-10" y="-10" width="{_units(width)}" height="{_units(height)}"'
    shades, signs = _marks(board, marks or {})
    parts = [*shades, *_grid(drawn), *drawn.parts, *winning_strokes(board), *signs]
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" role="img" aria-label="{escape(board.text)}" '
        f'width="{width * scale:.0f}" height="{height * scale:.0f}" '
        f'viewBox="-10 -10 {_units(width)} {_units(height)}"><rect {box} rx="20" fill="white"/>'
        f"{parts_svg(parts)}</svg>"
    )


def parts_svg(parts: Iterable[Part]) -> str:
    return "".join(map(_element, parts))


def _marks(board: Board, marks: Mapping[int, tuple[str, str]]) -> tuple[list[Part], list[Part]]:
    """The shades and the signs. A sign moves to the corner of a cell that is not empty."""
    shades, signs = list[Part](), list[Part]()
    for cell, (colour, sign) in marks.items():
        x, y = centre(cell, board.game.appearance.width)
        corners = ((x - 0.5, y - 0.5), (x + 0.5, y - 0.5), (x + 0.5, y + 0.5), (x - 0.5, y + 0.5))
        shades.append(Polygon(corners, colour, colour, 0))
        if sign and is_empty(board, cell):
            signs.append(Words((x, y), sign, 0.52))
        elif sign:
            signs.append(Words((x + 0.31, y + 0.1), sign, 0.4))
    return shades, signs


def _grid(drawn: Picture) -> list[Part]:
    if not drawn.grid:
        return []
    across = [((0, y), (drawn.columns, y)) for y in range(1, drawn.rows)]
    down = [((x, 0), (x, drawn.rows)) for x in range(1, drawn.columns)]
    return [Stroke(ends, "grey", 0.35) for ends in (*across, *down)]


def _element(part: Part) -> str:
    if isinstance(part, Stroke):
        return f'<polyline points="{_points(part.points)}" {_paint(part, None)}/>'
    if isinstance(part, Polygon):
        return f'<polygon points="{_points(part.points)}" {_paint(part, part.fill)}/>'
    x, y = map(_units, part.centre)
    if isinstance(part, Circle):
        return f'<circle cx="{x}" cy="{y}" r="{_units(part.radius)}" {_paint(part, part.fill)}/>'
    return (
        f'<text x="{x}" y="{y}" dy="0.35em" font-size="{_units(part.size)}" text-anchor="middle" '
        f'font-family="sans-serif" class="ttt-fill-{part.colour}" fill="{COLOURS[part.colour]}">'
        f"{escape(part.text)}</text>"
    )


def _paint(part: Stroke | Polygon | Circle, fill: str | None) -> str:
    return (
        f'class="ttt-pen-{part.colour} ttt-fill-{fill or "none"}" stroke="{COLOURS[part.colour]}" '
        f'fill="{COLOURS[fill] if fill else "none"}" stroke-width="{_units(PEN * part.weight)}" '
        'stroke-linecap="round" stroke-linejoin="round"'
    )


def _points(points: Iterable[Point]) -> str:
    return " ".join(f"{_units(x)},{_units(y)}" for x, y in points)


def _units(cells: float) -> str:
    return f"{round(cells * UNIT, 1):g}"

"""A position in a web page: a grid of tiles, with the SVG picture lying over them.

The tiles are buttons where a person plays, and plain boxes elsewhere. board.css styles both.
"""

from collections.abc import Iterable, Mapping, Sequence
from html import escape
from pathlib import Path
from typing import NamedTuple

from markupsafe import Markup

from ttt_core.game.rules import Move
from ttt_lab.support.templates import templates_in
from ttt_lab.views.scene import Scene
from ttt_lab.views.shapes import (
    Point,
    Words,
    cell_parts,
    centre,
    line_strokes,
    picture_of_cells,
)
from ttt_lab.views.svg import UNIT, parts_svg

TEMPLATES = templates_in(Path(__file__).parent)
CSS = Path(__file__).with_name("board.css").read_text(encoding="utf-8")
SIDE, LARGEST, SMALLEST = 420, 120, 28  # pixels: a board to play on, and its cells
STILL_SIDE, STILL_SMALLEST = 180, 38  # the same for a board that is only read
NOTE_TYPE, LARGE_NOTE_TYPE = 13, 16  # pixels


class Size(NamedTuple):
    columns: int
    rows: int
    cell: int  # pixels

    @property
    def width(self) -> int:
        return self.columns * self.cell


def size_of(scene: Scene) -> Size:
    drawn = picture_of_cells(scene.appearance, scene.cells)
    cell = SIDE // max(drawn.columns, drawn.rows) if scene.appearance.width else 84
    return Size(drawn.columns, drawn.rows, max(SMALLEST, min(LARGEST, cell)))


def tile_classes(scene: Scene, cell: int, is_open: bool) -> list[str]:
    states = {
        "ttt-bare": not scene.appearance.grid,
        "ttt-open": is_open,
        "ttt-last": cell in scene.last,
    }
    return ["ttt-square", f"ttt-cell-{cell}", *(name for name in states if states[name])]


def picture_svg(scene: Scene, size: Size, notes: Mapping[int, Sequence[str]]) -> Markup:
    """All that lies over the tiles. `notes` are short lines of text, by cell."""
    appearance, groups = scene.appearance, []
    if not appearance.width:
        groups.append(parts_svg(picture_of_cells(appearance, scene.cells).parts))
    for cell, text in enumerate(scene.cells if appearance.width else ()):
        at, is_empty = centre(cell, size.columns), appearance.shape(text) == "empty"
        names = [f"ttt-taken-by-{click}" for click, taken in scene.takes.items() if cell in taken]
        if is_empty and cell in scene.ghosts and cell not in notes:
            text, names = scene.ghosts[cell], ["ttt-ghost"]
        shrunk = _into_upper_half(at) if cell in notes else ""
        if parts := cell_parts(appearance, text, at):
            groups.append(f'<g class="{" ".join(names)}"{shrunk}>{parts_svg(parts)}</g>')
    groups.append(parts_svg(line_strokes(scene.lines, size.columns)))
    groups += [parts_svg(_note(scene, cell, lines, size)) for cell, lines in notes.items()]
    # Where there are tiles, they speak for the picture.
    role = 'aria-hidden="true"'
    if not appearance.width:
        role = f'role="img" aria-label="{escape(scene.cells[0])}"'
    box = f"0 0 {size.columns * UNIT} {size.rows * UNIT}"
    return Markup(f'<svg class="ttt-picture" viewBox="{box}" {role}>{"".join(groups)}</svg>')


def preview_css(cells: Iterable[int]) -> str:
    """While the pointer or the focus is on one of these cells, what it would take fades."""
    return "".join(
        f".ttt-board:has(.ttt-cell-{cell}:is(:hover, :active, :focus-visible)) "
        f".ttt-taken-by-{cell} {{ opacity: 0.2; }}"
        for cell in cells
    )


def still_board(scene: Scene, kinds: Mapping[Move, str]) -> Markup:
    """A small board that is only read. `kinds` gives some moves a class of board.css."""
    appearance, size = scene.appearance, size_of(scene)
    size = size._replace(cell=max(STILL_SMALLEST, STILL_SIDE // max(size.columns, 3)))
    by_cell = {cell: kind for move, kind in kinds.items() for cell in appearance.clicks(move)}
    notes = scene.cell_notes
    tiles = [
        (
            [*tile_classes(scene, cell, cell in notes), f"ttt-{by_cell.get(cell, 'plain')}"],
            ", ".join([scene.describe(cell), *notes.get(cell, ())]),
        )
        for cell in range(len(scene.cells) if appearance.width else 0)
    ]
    listed = [(name, lines, kinds.get(move, "plain")) for move, name, lines in other_notes(scene)]
    picture = picture_svg(scene, size, notes)
    template = TEMPLATES.get_template("still_board.html")
    return Markup(template.render(size=size, tiles=tiles, picture=picture, listed=listed))


def other_notes(scene: Scene) -> list[tuple[Move, str, Sequence[str]]]:
    """The moves whose notes have no one cell to stand on, each with a short name and its notes."""
    found = ((move, scene.appearance.clicks(move), lines) for move, lines in scene.notes.items())
    return [
        (move, " to ".join(map(str, clicks)) or str(move), lines)
        for move, clicks, lines in found
        if len(clicks) != 1
    ]


def _into_upper_half(at: Point) -> str:
    """An attribute that makes room for a note under what stands in a cell."""
    x, y = at[0] * UNIT / 2, (at[1] - 0.42) * UNIT / 2
    return f' transform="translate({x:g} {y:g}) scale(0.5)"'


def _note(scene: Scene, cell: int, lines: Sequence[str], size: Size) -> list[Words]:
    """In the middle of an empty cell, or else in its lower half."""
    (x, y), room = centre(cell, size.columns), 0.8
    if scene.appearance.shape(scene.cells[cell]) != "empty":
        y, room = y + 0.22, 0.46
    usual = NOTE_TYPE if size.cell < 100 else LARGE_NOTE_TYPE
    height = min(usual / size.cell, 1.6 / max(map(len, lines)), room / 1.15 / len(lines))
    first = y - 1.15 * height * (len(lines) - 1) / 2
    return [Words((x, first + 1.15 * height * n), text, height) for n, text in enumerate(lines)]

"""A table's layout: its grid, its columns' widths, and its parts if it is too wide for a page."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import accumulate
from math import ceil
from typing import NamedTuple

from bs4 import Tag

from ttt_lab.typeset.elements import is_block
from ttt_lab.typeset.literals import array
from ttt_lab.typeset.space import TEXT_WIDTH, Space, width_in_place
from ttt_lab.typeset.tex import rough_width
from ttt_lab.typeset.volume_map import COLUMN_SHARES, TYPE_RATIO

SIZE, INSETS = 10.5, 12  # points, as in template.typ
WIDEST = TEXT_WIDTH / SIZE  # em, like all widths here
SMALLEST = 0.7  # of the type size; a table that needs less is split
LONGEST_WORD = 30  # characters; a longer one may break
TALLEST_WHOLE_ROW = 300  # points; a row that may be taller can run on to the next page
NUMBER = re.compile(
    r"([<>] ?)?[-−+]?[\d,.∞]+(e[-+]?\d+| × 10[⁰¹²³⁴-⁹]+)?[%×]?( \(.*\))?"
    r"|not reached.*|NaN|\.\.\.|–|"
)
WHOLE = re.compile(r"frac|sqrt|begin|left|text")  # in a formula that may not break


class Width(NamedTuple):
    least: float  # with a break wherever one can be
    most: float  # with none


@dataclass(frozen=True)
class Cell:
    node: Tag
    x: int
    across: int
    down: int
    width: Width


@dataclass(frozen=True)
class Shape:
    """The layout of a table, or of one of its parts."""

    widths: dict[int, float]  # in points, by column
    ratio: float = 1  # of its type to the usual size
    is_set: bool = True  # if not, all fits on one line and Typst chooses the widths

    def space(self, cell: Cell, around: Space) -> Space:
        width = sum(self.widths.get(x, 0) for x in range(cell.x, cell.x + cell.across))
        return replace(around, width=width - INSETS * self.ratio, size=SIZE * self.ratio)

    def has(self, cell: Cell) -> bool:
        return any(x in self.widths for x in range(cell.x, cell.x + cell.across))


def written(table: Tag, content: Callable[[Tag, Space], str], space: Space) -> list[str]:
    """Typst code for each part. `content` gives that of a cell."""
    rows = _grid(table)
    if not any(rows):
        return []
    head = next((y for y, row in enumerate(rows) if any(c.node.name == "td" for c in row)), 1)
    widths, room = _widths(rows), max(space.width / SIZE, 2)
    sides = [_side(column) for column in _columns(rows[head:], len(widths))]
    index = sum(c.across for c in rows[head] if c.node.name == "th") if head < len(rows) else 0
    if not index and sides[0] == "left" and len(widths) > 2:
        index = 1  # a first column of words names the rows, as in a Markdown table
    if table.has_attr("compact"):
        shapes = [Shape(_scaled(dict(enumerate(COLUMN_SHARES)), room), TYPE_RATIO)]
    else:
        parts = _parts(widths, index, room)
        shapes = [_shape({x: widths[x] for x in columns}, room) for columns in parts]

    # A cell that several parts show is written once, for the narrowest of them.
    codes, tall_rows = dict[int, str](), set[int]()
    for y, row in enumerate(rows):
        for cell in row:
            spaces = [shape.space(cell, space) for shape in shapes if shape.has(cell)]
            narrowest = min(spaces, key=lambda each: each.ems)
            narrowest = replace(narrowest, size=min(each.size for each in spaces))
            if _height(cell.node, narrowest) > TALLEST_WHOLE_ROW:
                tall_rows.update(range(y, y + cell.down))
            codes[id(cell.node)] = content(cell.node, narrowest)

    made = []
    for shape in shapes:
        lines = list(_lines(rows, list(shape.widths), codes, head, tall_rows))
        arguments = [array(sides[x] for x in shape.widths)]
        arguments += [
            array(x for line in part for x in line) for part in (lines[:head], lines[head:])
        ]
        if shape.is_set:
            shares = array(f"{width:.1f}fr" for width in shape.widths.values())
            arguments += [f"widths: {shares}", f"ratio: {shape.ratio:.3f}"]
        made.append(f"ruled({', '.join(arguments)})")
    return made


def _grid(table: Tag) -> list[list[Cell]]:
    lines = [x for x in table.children if isinstance(x, Tag) and x.name == "tr"]
    rows: list[list[Cell]] = []
    taken: dict[int, int] = {}  # from a column to the first row in which it is free again
    for y, line in enumerate(lines):
        row, x = [], 0
        for node in (x for x in line.children if isinstance(x, Tag) and x.name in ("td", "th")):
            while taken.get(x, 0) > y:
                x += 1
            wanted = range(1, min(whole(node.get("colspan"), 1), 1000))
            across = next((n for n in wanted if taken.get(x + n, 0) > y), len(wanted) + 1)
            down = min(whole(node.get("rowspan"), 1) or 1, len(lines) - y)
            taken |= dict.fromkeys(range(x, x + across), y + down)
            row.append(Cell(node, x, across, down, _width(node)))
            x += across
        rows.append(row)
    # As in a browser, a cell that reaches past all others makes no columns of its own.
    end = max((cell.x + 1 for row in rows for cell in row), default=0)
    return [
        [replace(c, across=end - c.x) if c.x + c.across > end else c for c in row] for row in rows
    ]


def _columns(rows: list[list[Cell]], count: int) -> list[list[Cell]]:
    """The cells that lie in one column only."""
    columns: list[list[Cell]] = [[] for _ in range(count)]
    for cell in (cell for row in rows for cell in row if cell.across == 1):
        columns[cell.x].append(cell)
    return columns


def _widths(rows: list[list[Cell]]) -> list[Width]:
    shares: dict[int, list[Width]] = {}
    for cell in (cell for row in rows for cell in row):
        for x in range(cell.x, cell.x + cell.across):
            shares.setdefault(x, []).append(Width(*(w / cell.across for w in cell.width)))
    found = (
        zip(*shares.get(x, [Width(0, 0)]), strict=True) for x in range(max(shares, default=-1) + 1)
    )
    return [Width(*(max(each) + INSETS / SIZE for each in column)) for column in found]


def _width(cell: Tag) -> Width:
    least, most, line = 0.0, 0.0, 0.0
    for found, is_apart in _pieces(cell):
        line = found.most + (0 if is_apart else line)
        least, most = max(least, found.least), max(most, line)
    return Width(min(least, WIDEST), most)


def _height(cell: Tag, space: Space) -> float:
    """In points, on the tall side."""
    line_height = 1.3 * space.size
    lines = 1 + 0.8 * len(cell.text) / max(space.ems, 1)
    if cell.find(True) is None:  # most cells are plain text, and need none of the searches below
        return line_height * lines
    lines += sum(1.5 for node in cell.find_all(True) if is_block(node) or node.name == "br")
    lines += sum(text.count("\n") for pre in cell.find_all("pre") for text in pre.strings)
    lines += sum(2 * formula.text.count("\\\\") for formula in cell.find_all("tex"))
    pictures = sum(
        float(str(image["tall"])) * min(1, space.width / max(float(str(image["points"])), 1))
        for image in cell.find_all("img")
    )
    return line_height * lines + pictures


def _pieces(parent: Tag) -> Iterator[tuple[Width, bool]]:
    """The width of each piece of a cell, and whether it starts a line."""
    for node in parent.children:
        if not isinstance(node, Tag):
            words = _words(node.text)
            least = max((width_in_place(word[:LONGEST_WORD], node) for word in words), default=0)
            most = width_in_place(re.sub(r"[ \t\n]+", " ", node.text.strip(" \t\n"))[:300], node)
            yield Width(least, most), False
        elif node.name == "img":
            width = float(str(node["points"])) / SIZE
            yield Width(min(width, 6), min(width, WIDEST)), False
        elif node.name == "tex":
            width = rough_width(node.text)
            is_whole = len(node.text) < 40 or WHOLE.search(node.text)
            yield Width(width if is_whole else width / 2, width), False
        elif node.name == "table":
            inner = _widths(_grid(node))
            yield Width(sum(x.least for x in inner), sum(x.most for x in inner)), True
        else:
            indent = 2 if node.name in ("li", "pre", "blockquote") else 0
            yield Width(indent, indent), is_block(node) or node.name == "br"
            for width_inside, is_apart in _pieces(node):
                yield width_inside._replace(least=width_inside.least + indent), is_apart


def _words(text: str) -> list[str]:
    """Chinese and Japanese may break after any character."""
    return re.findall(r"[\u2e80-\u9fff]|[^ \t\n\u2e80-\u9fff]+", text)


def _parts(widths: list[Width], index: int, room: float) -> list[list[int]]:
    """The columns of each part. All parts repeat the index, unless that would leave no room."""
    if sum(x.least for x in widths) <= room / SMALLEST:
        return [list(range(len(widths)))]
    if sum(x.least for x in widths[:index]) >= room / 2:
        index = 0
    needed = [min(x.most, max(x.least, 12)) for x in widths[index:]]  # text gets a few words a line
    left = room / 0.85 - sum(x.least for x in widths[:index])
    share = sum(needed) / ceil(sum(needed) / left)  # so that the parts are about equally wide
    parts: dict[int, list[int]] = {}
    for x, (width, end) in enumerate(zip(needed, accumulate(needed), strict=True), index):
        parts.setdefault(int((end - width / 2) / share), list(range(index))).append(x)
    return list(parts.values())


def _shape(widths: dict[int, Width], room: float) -> Shape:
    """Columns that fit are left to Typst. Else each gets its least, and a share of the rest."""
    least, most = sum(x.least for x in widths.values()), sum(x.most for x in widths.values())
    if most <= 0.97 * room:
        spare = (room - most) / len(widths)
        return Shape({n: SIZE * (x.most + spare) for n, x in widths.items()}, is_set=False)
    comfortable = sum(min(x.most, max(x.least, 7)) for x in widths.values())
    ratio = max(SMALLEST, min(1, room / comfortable))
    if 0.97 * room / most > 0.8:  # slightly smaller type reads better than wrapped cells
        ratio = 0.97 * room / most
    spare = min(1, max(0, room / ratio - least) / (most - least or 1))
    shares = {n: x.least + spare * (x.most - x.least) for n, x in widths.items()}
    return Shape(_scaled(shares, room), ratio)


def _scaled(shares: dict[int, float], room: float) -> dict[int, float]:
    """Widths in points that fill the room."""
    total = sum(shares.values())
    return {column: SIZE * room * share / total for column, share in shares.items()}


def _lines(
    rows: list[list[Cell]], columns: list[int], codes: dict[int, str], head: int, tall: set[int]
) -> Iterator[list[str]]:
    filled, wanted = [0] * len(rows), set(columns)  # filled counts cells from above too
    for y, row in enumerate(rows):
        line, must_be_held = [], y not in tall
        for cell in row:
            if not (across := len(wanted.intersection(range(cell.x, cell.x + cell.across)))):
                continue
            filled[y : y + cell.down] = [count + across for count in filled[y : y + cell.down]]
            code = f"bold-cell({codes[id(cell.node)]})" if y < head else codes[id(cell.node)]
            options = []
            if across > 1:
                options.append(f"colspan: {across}")
            if across > 1 and y < head:
                options.append("align: center")
            if cell.down > 1:
                options.append(f"rowspan: {cell.down}")
            elif must_be_held:  # one such cell keeps its row on one page
                options.append("breakable: false")
                must_be_held = False
            if cell.node.has_attr("fill"):
                options.append(f'fill: rgb("{cell.node["fill"]}")')
            line.append(f"table.cell({', '.join(options)}, {code})" if options else code)
        yield line + ["[]"] * (len(columns) - filled[y])


def _side(column: list[Cell]) -> str:
    """A column's alignment: as the author chose, or else to the right for numbers."""
    if column and column[0].node.has_attr("side"):
        return str(column[0].node["side"])
    if column and column[0].node.get("dir") == "rtl":
        return "right"
    return "right" if all(NUMBER.fullmatch(cell.node.text.strip()) for cell in column) else "left"


def whole(value: object, default: int) -> int:
    return int(str(value)) if re.fullmatch("[0-9]{1,9}", str(value)) else default

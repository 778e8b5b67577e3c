"""A search tree, pruned to fit a page."""

from dataclasses import dataclass
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import FancyBboxPatch

from ttt_core.game.board import Board
from ttt_core.support.errors import expect
from ttt_lab.plots.style import BLUE, GREY, INK, ORANGE, WIDTH, in_our_style
from ttt_lab.views.drawing import draw_cells, shade
from ttt_studies.search.position import Position, unpack
from ttt_studies.search.tree import Tree

PER_SIDE, PLIES = 3, 9
ROW, BOARD, CARD, LABEL = 0.74, 0.37, 0.74, 0.15  # inches
MARGIN = 0.3  # on the left, for whose move it was
TINTS = {"X": (BLUE, "#e8f2f9", "-"), "O": (ORANGE, "#fcf0e6", (0, (4, 1.5)))}


@dataclass(eq=False)
class NodeBox:
    moves: tuple[int, ...]
    position: Position | Board
    label: str
    visits: int
    parent: "NodeBox | None" = None
    on_line: bool = True
    x: float = (WIDTH + MARGIN) / 2


@in_our_style
def draw_tree(tree: Tree) -> Figure:
    """The most visited nodes of each ply, with their wins and visits, and the main line in bold."""
    expect(tree, Tree, "draw_tree takes a Tree")
    rows = _pruned(tree)
    height = ROW * (len(rows) - 1) + BOARD + LABEL + 0.1
    figure = Figure(figsize=(WIDTH, height))
    page = figure.add_axes((0, 0, 1, 1), xlim=(0, WIDTH), ylim=(height, 0))
    page.set_axis_off()
    for ply, row in enumerate(rows):
        top, mover = 0.03 + ply * ROW, "O" if row[0].position.to_move == "X" else "X"
        if ply:
            page.text(0.12, top + 0.28, mover, color=TINTS[mover][0], weight="bold", size=12,
                      ha="center", va="center")  # fmt: skip
        for card in row:
            _draw_card(page, card, top, TINTS[mover] if ply else (GREY, "white", "-"))
    return figure


def _pruned(tree: Tree) -> list[list[NodeBox]]:
    """The main line runs down the middle, with the most visited other nodes on each side."""
    rows = [[NodeBox((), tree.position, f"{tree.visits:,}", tree.visits)]]
    while len(rows) <= PLIES:
        cards = [card for parent in rows[-1] for card in _children(tree, parent)]
        if not (middle := [card for card in cards if card.on_line]):
            break
        place, slot = cards.index(middle[0]), (WIDTH - MARGIN) / (2 * PER_SIDE + 1)
        rows.append(middle)
        for way, side in ((-1, cards[:place][::-1]), (1, cards[place + 1 :])):
            kept = sorted(side, key=lambda card: -card.visits)[:PER_SIDE]
            for step, card in enumerate((card for card in side if card in kept), 1):
                card.x += way * slot * (step + (len(rows) == 2))
                rows[-1].append(card)
        rows[-1].sort(key=lambda card: card.x)
    return rows


def _children(tree: Tree, parent: NodeBox) -> list[NodeBox]:
    """The three most visited, with the best in the middle."""
    cards = []
    for rank, node in enumerate(tree.children(*parent.moves)[:3]):
        label = f"{_brief(node.wins)}/{_brief(node.visits)}"
        moves, on_line = (*parent.moves, node.move), parent.on_line and rank == 0
        cards.append(NodeBox(moves, node.position, label, node.visits, parent, on_line))
    return [*cards[1:2], *cards[:1], *cards[2:]]


def _brief(number: float) -> str:
    """Short enough for a card."""
    if number >= 10_000:
        return f"{number / 1000:,.0f}k"
    return f"{number:,.0f}" if number >= 1000 else f"{number:g}"


def _draw_card(page: Axes, card: NodeBox, top: float, tint: tuple[str, str, Any]) -> None:
    edge, fill, dash = tint
    tall = BOARD + LABEL + 0.03
    frame: dict[str, Any] = {"ec": edge, "fc": fill, "ls": dash, "lw": 1.5 if card.on_line else 0.7}
    corner = (card.x - CARD / 2, top)
    page.add_patch(FancyBboxPatch(corner, CARD, tall, "round,pad=0,rounding_size=0.05", **frame))
    page.text(card.x, top + BOARD + LABEL / 2 + 0.02, card.label, size=8, ha="center", va="center",
              weight="bold" if card.on_line else "normal")  # fmt: skip
    if card.parent:
        colour, width = (INK, 1.8) if card.on_line else (GREY, 0.8)
        page.plot(
            [card.parent.x, card.x], [top - ROW + tall, top], zorder=0, color=colour, lw=width
        )
    columns = unpack(card.position)[0].n
    axes = page.inset_axes((card.x - BOARD / 2, top + 0.02, BOARD, BOARD), transform=page.transData)
    draw_cells(axes, card.position.cells, columns, 3.3 / max(3, columns))
    for move in card.moves[-1:]:
        shade(axes, move, columns)

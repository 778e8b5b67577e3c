"""Paragraphs, headings, images and the like: what stands on a page one below the other."""

import re
from dataclasses import dataclass, field
from urllib.parse import unquote

from bs4 import Tag
from bs4.element import PageElement

from ttt_lab.typeset.elements import GALLERY, PAGE_BREAK, PARTS, WRAPPER, element, is_block

ICON = 24  # points; an image that is no wider stays in its line of text
# The widths of the pictures in a row add up to at most so many screens. Pictures that are typed on
# one line are meant to stand in one row. Any others share a row only if they do in JupyterLab.
ON_ONE_LINE, ON_SEVERAL_LINES = 2.6, 1.01


@dataclass(eq=False)
class Block:
    node: Tag
    place: str  # such as "02_q_learning.ipynb, cell 7"
    labels: list[str] = field(default_factory=list)
    caption: Tag | None = None
    alt: Tag | None = None  # of an image; the caption if it is given no other
    is_numbered: bool = False
    continues: bool = False  # the rest of a paragraph that an equation or image broke off
    is_data: bool = False  # from an HTML output, such as a DataFrame
    alert: Tag | None = None  # the element of the coloured box that it stands in


def split(parent: Tag, place: str) -> list[Block]:
    """Take an element apart into blocks. Loose text becomes paragraphs."""
    blocks: list[Block] = []
    loose: list[PageElement] = []

    def end_paragraph() -> None:
        inherited = {name: str(parent[name]) for name in ("side", "dir") if parent.has_attr(name)}
        paragraph = element("p", loose, **inherited)
        loose.clear()
        if paragraph.get_text().strip() or paragraph.find(["a", "img"]):
            blocks.append(Block(paragraph, place, continues=parent.name == "p" and bool(blocks)))

    children = list(parent.children)
    parent.clear()
    children = _with_galleries(children)
    for n, child in enumerate(children):
        beside = children[max(n - 1, 0) : n + 2]
        is_picture = isinstance(child, Tag) and child.name == "img" and not _is_icon(child, beside)
        if not isinstance(child, Tag) or not (is_block(child) or is_picture):
            loose.append(child)
            continue
        anchors = []  # those right before an equation or image are meant for it
        while child.name in ("img", GALLERY, "tex") and loose and _is_anchor_or_space(loose[-1]):
            anchors.append(loose.pop())
        end_paragraph()
        loose += anchors
        end_paragraph()
        if child.name in (WRAPPER, "p", *PARTS):
            blocks += split(child, place)
        else:
            blocks += [Block(node, place) for node in _with_page_breaks(child)]
    end_paragraph()
    if parent.has_attr("alert"):
        for block in blocks:
            block.alert = parent
    return blocks


def _with_galleries(nodes: list[PageElement]) -> list[PageElement]:
    """Pictures with nothing but white space between them go into galleries."""
    kept: list[PageElement] = []
    row: list[Tag] = []
    gap: list[PageElement] = []  # the white space since the last picture
    for node in [*nodes, None]:
        if row and node is not None and not isinstance(node, Tag) and not node.text.strip():
            gap.append(node)
            continue
        picture = node if isinstance(node, Tag) and node.name == "img" else None
        most = ON_SEVERAL_LINES if any("\n" in space.text for space in gap) else ON_ONE_LINE
        if picture is None or sum(float(str(x["share"])) for x in [*row, picture]) > most:
            is_gallery = len(row) > 1 and not all(_is_icon(x, nodes) for x in row)
            kept += [element(GALLERY, row), *gap] if is_gallery else [*row, *gap]
            row = []
        gap = []
        if picture is not None:
            row.append(picture)
        elif node is not None:
            kept.append(node)
    return kept


def _with_page_breaks(node: Tag) -> list[Tag]:
    """A page can't end inside a heading or a table, so it ends before or after it."""
    if node.name in ("ul", "ol", "blockquote") or not (found := node.find_all(PAGE_BREAK)):
        return [node]
    after = "".join(found[0].find_all_next(string=True))
    is_at_start = after.strip() == node.get_text().strip()  # the node has no parent by now
    for page_break in found:
        page_break.extract()
    return [found[0], node] if is_at_start else [node, found[0]]


def slug(text: str) -> str:
    """A label as it is compared. Jupyter's own label for a heading is its text with hyphens."""
    return re.sub(r"\s+", "-", unquote(text).strip().lower())


def is_bare_anchor(block: Block) -> bool:
    node = block.node
    return node.name == "p" and not node.get_text().strip() and node.find("img") is None


def _is_icon(image: Tag, beside: list[PageElement]) -> bool:
    is_small = float(str(image["points"])) <= ICON
    return is_small and any(node is not image and node.text.strip() for node in beside)


def _is_anchor_or_space(node: PageElement) -> bool:
    return (
        node.name == "a" and node.has_attr("id") if isinstance(node, Tag) else not node.text.strip()
    )

"""A document as a list of blocks in reading order, each with its caption, labels and origin."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from bs4 import Tag
from bs4.element import NavigableString
from nbformat import NotebookNode

from ttt_core.support.errors import InputError
from ttt_lab.typeset import cells, marks
from ttt_lab.typeset.blocks import Block, is_bare_anchor, slug, split
from ttt_lab.typeset.elements import CITATION, GALLERY, MISSING, Content, element
from ttt_lab.typeset.embeds import LACKS, Context
from ttt_lab.typeset.forms import Piece
from ttt_lab.typeset.images import Images
from ttt_lab.typeset.languages import is_right_to_left
from ttt_lab.typeset.remarks import Remarks
from ttt_lab.typeset.tags import notebook_at, place_of, tags
from ttt_lab.typeset.volume_map import HEADINGS

NO_CAPTION = re.compile(r"(?i)\.(png|jpe?g|gif|svg|webp|bmp)$|^(image|img|alt|alt[ _]text|)$")
CAPTIONED = {"Figure": ("img", GALLERY), "Table": ("table",), "Listing": ("pre",)}


@dataclass(frozen=True, kw_only=True)
class TitlePage:
    title: str = ""
    author: str = ""
    course: str = ""
    date: str = ""
    paper: str = "a4"  # or "letter"
    place: str = "The title page"  # where its text was typed, for messages


@dataclass
class Document:
    summary: list[Block]
    body: list[Block]
    appendix: list[Block]
    footnotes: list[Block]
    remarks: Remarks

    @property
    def notes(self) -> list[str]:
        return self.remarks.notes()

    @property
    def blocks(self) -> list[Block]:
        return [*self.summary, *self.body, *self.appendix]

    @property
    def passages(self) -> list[tuple[Tag, Block]]:
        """Every element that is printed, captions and footnotes too, with its block."""
        blocks = (*self.blocks, *self.footnotes)
        return [(node, block) for block in blocks for node in (block.node, block.caption) if node]


def assemble(notebook_cells: Sequence[NotebookNode], context: Context | None = None) -> Document:
    context = context or Context(Images(Path()))
    parts: dict[str, list[Block]] = defaultdict(list)
    waiting: list[Block] = []
    footnotes = marks.Footnotes(context.remarks)
    part, notebook, gather_at = "body", "", dict[str, int]()
    for number, cell in enumerate(notebook_cells, 1):
        place = context.remarks.place = place_of(cell, number)
        context.remarks.order.setdefault(place, number)
        if notebook != (notebook := notebook_at(place)):
            part = "body"  # an appendix ends with its notebook
        for tag in (tag for tag in tags(cell) if tag.startswith("gather-")):
            if (topic := tag.removeprefix("gather-")) in gather_at and not context.alone:
                context.remarks.note(f"An earlier cell is tagged {tag} too, and gathers nothing.")
            gather_at[topic] = len(parts["body"])
        joins = "same-paragraph" in tags(cell)
        pieces = list(_pieces(cell, context))
        footnotes.take_from([piece.content for piece in pieces])
        for piece in pieces:
            into = None if context.alone else piece.into
            for block in split(piece.content, place):
                block.is_data = piece.is_data
                _take_alts(block)
                if joins and not into:
                    joins = False
                    if not waiting and _joined(parts[part], block):
                        continue
                waiting.append(block)
                if is_bare_anchor(block):
                    continue  # it goes wherever the next block goes
                if block.node.name == "h1" and not context.alone:
                    is_appendix = _strip_prefix(block.node, r"Appendix( \w)?")
                    part = "appendix" if is_appendix else "body"
                parts[into or part] += waiting
                waiting = []
    parts["summary"] = _run_together(parts["summary"])
    for block in (block for block in parts["summary"] if is_map(block)):
        block.node["compact"] = ""
    _gather(parts, gather_at, context.remarks)
    summary, body, appendix = (
        _attach(parts[name], context) for name in ("summary", "body", "appendix")
    )
    texts = [Block(*each) for each in footnotes.texts]
    document = Document(summary, body, appendix, texts, context.remarks)
    _find_marks(document, footnotes, alone=context.alone)
    return document


def is_map(block: Block) -> bool:
    """Whether it is the table that `nb.map_row` makes."""
    return block.node.name == "table" and tuple(x.text for x in block.node("th")) == HEADINGS


def _gather(parts: dict[str, list[Block]], places: dict[str, int], remarks: Remarks) -> None:
    """Put the conclusions into the body. A topic that no cell gathers goes with the plain ones."""
    usual = places.get("conclusions", len(parts["body"]))
    gathered: dict[int, list[Block]] = defaultdict(list)
    for name in (name for name in parts if name.startswith("conclusions")):
        topic = name.rpartition("/")[2]
        gathered[places.get(topic, usual)] += parts[name]
        if places and topic not in (*places, "conclusions"):  # an excerpt may have no such cell
            with remarks.at(parts[name][0].place):
                remarks.note(
                    f"No cell is tagged gather-{topic}, so this goes with the plain conclusions."
                )
    for at in sorted(gathered, reverse=True):
        parts["body"][at:at] = _run_together(gathered[at])


def _run_together(blocks: list[Block]) -> list[Block]:
    """Bullets from several cells make one list, and rows under the same headings one table."""
    kept: list[Block] = []
    for block in blocks:
        node, last = block.node, kept[-1].node if kept else None
        if last and last.name == node.name == "ul":
            last.extend(list(node.contents))
        elif last and last.name == node.name == "table" and node.th and last.tr == node.tr:
            last.extend(node.find_all("tr", recursive=False)[1:])
        else:
            kept.append(block)
    return kept


def _pieces(cell: NotebookNode, context: Context) -> Iterator[Piece]:
    """A cell that can't be read at all is one more fault of a report, and ends any other export."""
    try:
        yield from cells.pieces(cell, context)
    except InputError as error:
        if context.alone:
            raise InputError(f"{context.remarks.place}: {error}") from None
        context.remarks.fault(str(error))


def _take_alts(block: Block) -> None:
    """An image holds its alt text, ready to print. That is a caption only outside a text."""
    if block.node.name in ("img", GALLERY):
        content = Content()
        for image in block.node.find_all("img") or [block.node]:
            if not NO_CAPTION.search(str(image["alt"])):
                content += ["; ", *image.children]
        if content:
            block.alt = element("p", content[1:])
            block.alt["dir"] = "rtl" if is_right_to_left(block.alt.text) else "ltr"
    for image in block.node.find_all("img"):
        image.clear()


def _joined(earlier: list[Block], block: Block) -> bool:
    """Add a paragraph to the one before it, if that is plain prose."""
    last = earlier[-1].node if earlier else None
    if last is None or {last.name, block.node.name} != {"p"} or is_bare_anchor(block):
        return False
    if any(x.get_text().lstrip().partition(":")[0] in CAPTIONED for x in (last, block.node)):
        return False
    last.extend([" ", *block.node.contents])
    return True


def _find_marks(document: Document, footnotes: marks.Footnotes, *, alone: bool) -> None:
    for node, block in document.passages:
        with document.remarks.at(block.place):
            doubts = marks.mark_citations(node) + footnotes.mark(node)
            is_data = block.is_data and node is not block.caption
            for citation in node.find_all(CITATION) if is_data else ():
                citation["in-data"] = ""
            for doubt in () if is_data or alone else doubts:
                document.remarks.note(doubt)


def _attach(blocks: list[Block], context: Context) -> list[Block]:
    """Give each bare anchor to the next block, and each caption to the block beside it."""
    kept: list[Block] = []
    labels: list[str] = []
    for block in blocks:
        for anchor in block.node.find_all("a", id=True):
            labels.append(slug(str(anchor.extract()["id"])))
        if not is_bare_anchor(block):
            block.labels, labels = labels, []
            kept.append(block)
    captions, doubts = set(), []
    for n, block in enumerate(kept):
        kind = block.node.get_text().lstrip().partition(":")[0] if block.node.name == "p" else ""
        beside = _beside(kept, n) if kind in CAPTIONED else []
        fits = [x for x in beside if x.node.name in CAPTIONED.get(kind, ()) and x.caption is None]
        fits = [x for x in fits if x.place == block.place] or fits
        if fits and _strip_prefix(block.node, kind):
            fits[0].caption, fits[0].labels = block.node, fits[0].labels + block.labels
            fits[0].is_numbered = True
            captions.add(block)
            doubts += fits[1:]
    for block in (block for block in doubts if block.caption is None):
        with context.remarks.at(block.place):
            context.remarks.note(
                "a caption could belong above or below, and was given to what is above it."
            )
    for block in kept:
        _number(block, alone=context.alone)
    return [block for block in kept if block not in captions]


def _beside(blocks: list[Block], n: int) -> list[Block]:
    """Those that a caption may belong to. Trying the one above first suits either habit.

    A caption under a placeholder, or under a picture in a line, is not meant for what follows.
    """
    above, below = blocks[max(n - 1, 0) : n], blocks[n + 1 : n + 2]
    if above and above[0].node.name == "p" and above[0].node.find([MISSING, "img"]):
        before = blocks[max(n - 2, 0) : n - 1]  # a picture, if the placeholder says what that lacks
        return before if LACKS in above[0].node.text else []
    return above + below


def _number(block: Block, *, alone: bool) -> None:
    """Alone, a notebook gets no number that its author hasn't asked for."""
    node = block.node
    if block.caption is None and node.name == "table":
        own = node.find("caption", recursive=False)
        block.caption = own.extract() if isinstance(own, Tag) else None
    elif block.caption is None:
        block.caption = block.alt
    if block.caption is not None:
        block.is_numbered |= not alone or bool(block.labels)
    block.is_numbered |= node.name in ("h1", "h2", "h3") and not alone


def _strip_prefix(node: Tag, word: str) -> bool:
    """Remove "word:" from the start of an element's text, and say whether it was there."""
    first = node.find(string=re.compile(r"\S"))
    if not isinstance(first, NavigableString) or not re.match(rf"\s*{word}:", first):
        return False
    first.replace_with(first.partition(":")[2].lstrip())
    return True

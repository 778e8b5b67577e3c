"""Blocks of HTML as Typst code, which calls the functions in template.typ."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from bs4 import Tag

from ttt_lab.typeset import tables
from ttt_lab.typeset.blocks import Block, split
from ttt_lab.typeset.book import Book
from ttt_lab.typeset.document import Document
from ttt_lab.typeset.elements import GALLERY, HEADINGS, PAGE_BREAK, element, is_block
from ttt_lab.typeset.inlines import InlineWriter, directed
from ttt_lab.typeset.languages import END_OF_ISOLATE, ISOLATES
from ttt_lab.typeset.links import Links
from ttt_lab.typeset.literals import array, joined, string
from ttt_lab.typeset.references import References
from ttt_lab.typeset.scripts import smallest_scale
from ttt_lab.typeset.space import TEXT_WIDTH, TYPEWRITER, Space, overlong_runs

MOST_HIGHLIGHTED = 3_000  # lines, or characters in one; Typst's time grows with the square
COLUMNS, MOST_COLUMNS = 90, 125  # of printed text at its usual size, and at its smallest
# The sizes of type, and what each container takes from the width, in points as in template.typ.
CODE_SIZE, CAPTION_SIZE, FOOTNOTE_SIZE, HEADING_SIZE, CHAPTER_SIZE = 8, 10.5, 10, 16, 21
CODE_INSETS, ALERT_INSETS, BOOK_INSETS = 16, 22, 80
NARROWEST = 4  # em; a list or a quotation that would leave less is not indented
WIDE = ("img", GALLERY, "table", "pre")  # in a book, these may reach into the margins


class Writer:
    def __init__(
        self, document: Document, references: References, *, alone: bool, book: Book | None = None
    ) -> None:
        self._book, self._remarks = book, document.remarks
        self.links = Links(document, alone=alone, book=book)
        self._inline = InlineWriter(document, references, self.links, self._footnote)
        self._page = Space(TEXT_WIDTH - BOOK_INSETS) if book else Space()

    def write(self, block: Block, *, indented: bool = False) -> str:
        """One line of Typst markup."""
        if block.node.name == PAGE_BREAK:
            code = "new-page()"
        else:
            with self._remarks.at(block.place):
                code = self._block(block, Space() if self._is_wide(block) else self._page)
        if indented and block.node.name == "p" and not block.continues:
            code = f"indented({code})"
        label = f"<{self.links.name(block)}>"
        if block.is_numbered:
            placed = _placed(block.node, f"[#{code} {label}]", self._page)
            return f"#{placed}" if not placed.startswith("[") else f"#{code} {label}"
        code = _placed(block.node, code, self._page)
        return f"#metadata(none) {label} #{code}" if self.links.is_target(block) else f"#{code}"

    def widened(self, block: Block, line: str) -> str:
        return f"#wide[{line}]" if self._is_wide(block) else line

    def references(self, sources: Sequence[Block]) -> list[str]:
        """The code for each entry in the list of references."""
        return [self._inline.line(source.node, self._page.narrowed(3)) for source in sources]

    def _is_wide(self, block: Block) -> bool:
        return self._book is not None and block.node.name in WIDE and block.alert is None

    def _block(self, block: Block, space: Space) -> str:
        node, space = block.node, space.directed_as(block.node)
        if block.alert is not None:
            space = replace(space, width=space.width - ALERT_INSETS)
        if node.name in HEADINGS:
            size = CHAPTER_SIZE if self._book and node.name == "h1" else HEADING_SIZE
            words = self._phrase(node, replace(space, size=size))
            return f"heading(level: {node.name[1]}, {words})"
        if node.name == "p":
            words = self._inline.line(node, space.narrowed(1.7))  # less the first line's indent
            return f"paragraph({words}, continues: {str(block.continues).lower()})"
        if node.name == "tex":
            return self._equation(node, space)
        if node.name in ("ul", "ol"):
            return self._list(node, space)
        if node.name == "blockquote" and space.ems > NARROWEST + 2:
            return f"quote(block: true, {self._nested(node, space.narrowed(2))})"
        if node.name == "blockquote":
            return f"block({self._nested(node, space)})"
        if node.name == "hr":
            return "rule()"
        if node.name == PAGE_BREAK:
            return "new-page(nested: true)"
        return self._figure(block, space)

    def _figure(self, block: Block, space: Space) -> str:
        """Pictures, a table or code, with the caption if there is one."""
        node = block.node
        if node.name == "img":
            kind, body = "image", self._inline.picture(node, block.caption)
        elif node.name == GALLERY:
            pictures = node.find_all("img", recursive=False)
            widths = array(f"{picture['points']}pt" for picture in pictures)
            kind, body = "image", f"gallery({widths}, {array(map(self._inline.picture, pictures))})"
        elif node.name == "table":
            own = [self._nested(x, space) for x in node.find_all("caption", recursive=False)]
            parts = tables.written(node, self._nested, space)
            if len(parts) > 1:
                parts = [f"block(spacing: 14pt, {part})" for part in parts]
            kind, body = "table", joined([*own, *parts])
        else:
            kind, body = "raw", self._verbatim(node, space)
        if block.caption is None:
            return f"uncaptioned({body})" if kind != "raw" else body
        caption = self._phrase(block.caption, replace(self._page, size=CAPTION_SIZE))
        unnumbered = "" if block.is_numbered else ", numbering: none"
        return f"figure({body}, kind: {kind}, caption: {caption}{unnumbered})"

    def _equation(self, node: Tag, space: Space) -> str:
        code = self.links.with_numbers(str(node["typst"]))
        number = "none"
        if ours := self.links.equations.by_element.get(id(node)):
            number = string(f"({ours})")
        elif node.has_attr("tag"):
            number = f"${self.links.with_numbers(str(node['tag']))}$"
        alt = string(" ".join(node.text.split()))
        return f"equation(${code}$.body, {number}, {alt}, {smallest_scale(code, display=True)})"

    def _list(self, node: Tag, space: Space) -> str:
        items = _items(node)
        numbers = _numbers(node, items)
        indent = 1.5 if node.name == "ul" else 1.3 + 0.6 * len(str(max(numbers, default=0)))
        if space.ems < NARROWEST + indent:
            marks = [f"{number}. " if node.name == "ol" else "• " for number in numbers]
            bodies = [self._nested(item, space) for item in items]
            return joined(
                f"block({joined([string(mark), body])})"
                for mark, body in zip(marks, bodies, strict=True)
            )
        bodies = [self._nested(item, space.narrowed(indent)) for item in items]
        if node.name == "ul":
            return f"list({', '.join(bodies)})"
        for n, item in enumerate(items):
            if node.has_attr("reversed") or item.has_attr("value"):
                bodies[n] = f"enum.item({numbers[n]}, {bodies[n]})"
        kind = node.get("type") if node.get("type") in ("a", "A", "i", "I") else "1"
        return f'ordered("{kind}", {numbers[0] if numbers else 1}, {", ".join(bodies)})'

    def _nested(self, parent: Tag, space: Space) -> str:
        """What an item, a cell or a quotation holds."""
        if not any(map(_is_set_apart, parent.children)):
            return self._text(parent, space)
        blocks = _taken_apart(parent, self._remarks.place)
        inner = space.directed_as(parent)
        if len(blocks) == 1 and blocks[0].node.name == "p" and blocks[0].alert is None:
            return directed(self._text(blocks[0].node, inner), inner, space)
        return directed(self._stacked(blocks, inner), inner, space)

    def _stacked(self, blocks: Sequence[Block], space: Space) -> str:
        codes = [self._block(block, space) for block in blocks]
        for n, block in enumerate(blocks):
            codes[n] = directed(codes[n], space.directed_as(block.node), space)
            if opening := alert_around(blocks, n):
                codes[n] = f"{opening}[#{codes[n]}]"
        return joined(codes)

    def _text(self, parent: Tag, space: Space) -> str:
        inner = space.directed_as(parent)
        return directed(self._inline.line(parent, inner), inner, space)

    def _phrase(self, parent: Tag, space: Space) -> str:
        """A text that shares its line with a number of ours, and keeps its own direction there."""
        space = space.directed_as(parent)
        words = self._inline.line(parent, space)
        if space.direction == "rtl":
            return joined([string(ISOLATES["rtl"]), words, string(END_OF_ISOLATE)])
        return words

    def _footnote(self, text: Block) -> str:
        """The first paragraph has to stay on the line of the footnote's number."""
        space = replace(self._page, size=FOOTNOTE_SIZE).narrowed(1.5)
        blocks = [x for x in _taken_apart(text.node, text.place) if x.node.name != PAGE_BREAK]
        if blocks and blocks[0].node.name == "p":
            return joined([self._phrase(blocks[0].node, space), self._stacked(blocks[1:], space)])
        return self._stacked(blocks, space)

    def _verbatim(self, node: Tag, space: Space) -> str:
        text = node.get_text().strip("\n").expandtabs(4)
        lines = text.split("\n")
        options = [f"{x}: {string(str(node[x]))}" for x in ("kind", "prompt") if node.has_attr(x)]
        space = Space(space.width - CODE_INSETS, CODE_SIZE)
        if node.get("language") and max(len(lines), *map(len, lines)) < MOST_HIGHLIGHTED:
            if overlong := _overlong_lines(lines, space):
                options.append(f"overlong: {array(map(str, overlong))}")
            body = f"raw({string(text)}, block: true, lang: {string(str(node['language']))})"
            return f"verbatim({', '.join([body, *options])})"
        # Printed tables read better small than wrapped.
        widths = [n for line in lines if (n := len(line.rstrip())) <= MOST_COLUMNS]
        if max(widths, default=0) > COLUMNS:
            ratio = COLUMNS * 100 // max(widths) / 100
            options.append(f"ratio: {ratio}")
            space = replace(space, size=CODE_SIZE * ratio)
        if node.find(True) is None:
            node.string = text
        body = f"styled-raw({self._inline.printed(node, space)})"
        return f"verbatim({', '.join([body, *options])})"


def alert_around(blocks: Sequence[Block], n: int) -> str:
    """The call that draws a block's share of an alert box, or nothing if it is in none."""
    alert = blocks[n].alert
    if alert is None or blocks[n].node.name == PAGE_BREAK:
        return ""
    flags = {
        "first": n == 0 or blocks[n - 1].alert is not alert,
        "last": n == len(blocks) - 1 or blocks[n + 1].alert is not alert,
        "sticky": blocks[n].node.name in HEADINGS,
    }
    given = "".join(f", {name}: true" for name, holds in flags.items() if holds)
    return f"alert({string(str(alert['alert']))}{given})"


def _placed(node: Tag, code: str, around: Space) -> str:
    """A block's code, with the alignment and the direction that its author chose."""
    space = around.directed_as(node)
    usual = "right" if space.direction == "rtl" else "left"
    side = node.get("side", usual) if node.name in (*HEADINGS, "p") else usual
    return directed(code if side == usual else f"aligned({side}, {code})", space, around)


def _is_set_apart(node: object) -> bool:
    return isinstance(node, Tag) and (is_block(node) or node.name == "img")


def _taken_apart(parent: Tag, place: str) -> list[Block]:
    blocks = split(parent, place)
    parent.extend([block.node for block in blocks])  # for the spell check
    return blocks


def _items(node: Tag) -> list[Tag]:
    """A list's items. Anything loose between them counts as one more."""
    for child in list(node.children):
        if child.text.strip() if not isinstance(child, Tag) else child.name != "li":
            before = child.find_previous_sibling("li")
            is_attached = isinstance(child, Tag) and child.name in ("ul", "ol", PAGE_BREAK)
            if is_attached and isinstance(before, Tag):
                before.append(child)
            else:
                child.wrap(Tag(name="li"))
    return list(node.find_all("li", recursive=False))


def _numbers(node: Tag, items: Sequence[Tag]) -> list[int]:
    step = -1 if node.has_attr("reversed") else 1
    number, numbers = tables.whole(node.get("start"), len(items) if step < 0 else 1), []
    for item in items:
        numbers.append(tables.whole(item.get("value"), number))
        number = max(0, numbers[-1] + step)
    return numbers


def _overlong_lines(lines: Iterable[str], space: Space) -> list[int]:
    """Those with a run that is wider than the space, counted from 1."""
    columns = space.ems / TYPEWRITER
    return [
        number
        for number, line in enumerate(lines, 1)
        if 2 * len(line) > columns and overlong_runs(element("pre", [line]), space)
    ]

"""Which figures and tables may give way to the text after them; template.typ moves them."""

from collections.abc import Iterator, Sequence

from bs4 import Tag

from ttt_lab.typeset.blocks import Block
from ttt_lab.typeset.elements import GALLERY, HEADINGS
from ttt_lab.typeset.writer import Writer

NEAR = 10  # blocks: a float is hardly ever held back for longer
LINE = 60  # characters: fewer than fit across a table
SHORT = 15  # lines: a table of these is well below the height at which it may break


def with_floats(blocks: Sequence[Block], writer: Writer) -> Iterator[str]:
    """A line of Typst markup for each block."""
    floats = [_may_float(block) for block in blocks]
    for n, block in enumerate(blocks):
        if not floats[n]:
            # With no figure above it, only its indent shows that a paragraph has begun.
            yield writer.widened(block, writer.write(block, indented=n > 0 and floats[n - 1]))
            continue
        earlier = blocks[max(n - NEAR, 0) : n]
        options = {
            "follows-heading": bool(earlier) and earlier[-1].node.name in HEADINGS,
            "follows-its-kind": any(x.caption and _kind(x) == _kind(block) for x in earlier),
            "may-be-long": block.node.name == "table" and _may_be_long(block.node),
            "stays": _fills_its_section(blocks, n),
        }
        given = "".join(f", {name}: true" for name, holds in options.items() if holds)
        yield f'#floating("{writer.links.name(block)}"{given})[{writer.write(block)}]'


def _may_float(block: Block) -> bool:
    has_caption = block.caption is not None
    return block.node.name in ("img", GALLERY, "table") and has_caption and block.alert is None


def _kind(block: Block) -> str:
    return "img" if block.node.name == GALLERY else block.node.name


def _may_be_long(table: Tag) -> bool:
    """A cautious guess, which spares Typst the slow measuring of most tables."""
    rows = [row.select("th, td") for row in table.select("tr")]
    lines = sum(1 + len(row) * max((len(x.text) for x in row), default=0) // LINE for row in rows)
    return lines > SHORT or table.select_one("img, br, p, li, tex, [rowspan]") is not None


def _fills_its_section(blocks: Sequence[Block], n: int) -> bool:
    """Whether it is the first of a section with no text, whose heading would be left bare."""
    after = next((blocks[at] for at in range(n, len(blocks)) if not _may_float(blocks[at])), None)
    ends = after is None or after.node.name in HEADINGS
    return n > 0 and blocks[n - 1].node.name in HEADINGS and ends

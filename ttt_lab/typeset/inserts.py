"""The caller's own HTML in the web page. Typst marks each place, and we fill it in afterwards."""

import re
from collections.abc import Iterator, Sequence

from ttt_lab.typeset.blocks import Block
from ttt_lab.typeset.elements import HEADINGS

# No text can pass for this: Typst escapes < in text, and quotation marks in attributes.
SLOT = re.compile(r'<div data-insert="(\d+)"></div>')


def slots(blocks: Sequence[Block], labels: Sequence[str]) -> Iterator[tuple[int, str]]:
    """For each label: the last block before the next heading, and the code to put after that."""
    for number, label in enumerate(labels):
        start = next((n for n, block in enumerate(blocks) if label in block.labels), None)
        if start is not None:
            later = (n for n in range(start + 1, len(blocks)) if blocks[n].node.name in HEADINGS)
            yield next(later, len(blocks)) - 1, f'#insert("{number}")'


def filled(html: str, inserts: Sequence[str]) -> str:
    return SLOT.sub(lambda found: inserts[int(found[1])], html)

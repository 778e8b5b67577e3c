"""The room that a text has, how wide the text is, and where it must be free to break.

Measuring in Typst takes many times as long as setting, so widths are estimated, on the wide side.
"""

import re
import unicodedata
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from itertools import accumulate

from bs4 import Tag
from bs4.element import PageElement

from ttt_lab.typeset.elements import HEADINGS, is_block

TEXT_WIDTH = 450  # points, on either size of paper
SMALLEST_TYPE = 5  # points; fitting.typ has it too
BOLD, TYPEWRITER = 1.13, 0.603  # times the usual width; em
ADVANCES = {
    **dict.fromkeys(" .,:;|'’", 0.26),
    **dict.fromkeys("!()-fijltIJ/{}", 0.34),
    **dict.fromkeys('[]rs*"', 0.39),
    **dict.fromkeys("0123456789acez", 0.47),
    **dict.fromkeys("mw&%", 0.8),
    **dict.fromkeys("MW@—…", 1.0),
}  # em, in the text's font
TRUSTED = 17  # em: the estimate for a longer run may be off by more than there is to spare
# A line may break at a space, but not after an opening bracket or before punctuation. It may also
# break between the letters of Chinese, Japanese, Korean and Thai.
UNBROKEN = re.compile(
    r"(?:[^ \t\n\u0e00-\u0eff\u2e80-\ud7af\uff00-\uffef]++"
    r"|(?<=[(\[{]) ++|(?<! ) ++(?=[)\]}.,:;!?/]))++"
)

Spans = dict[int, list[tuple[int, int]]]  # by the id of a text: where parts of it start and end


@dataclass(frozen=True)
class Space:
    width: float = TEXT_WIDTH  # points
    size: float = 12  # of the type, in points
    direction: str = "ltr"  # or "rtl"

    @property
    def ems(self) -> float:
        return self.width / self.size

    def narrowed(self, ems: float) -> "Space":
        return replace(self, width=self.width - ems * self.size)

    def directed_as(self, node: Tag) -> "Space":
        return replace(self, direction=str(node["dir"])) if node.has_attr("dir") else self


def text_width(text: str, *, bold: bool = False, typewriter: bool = False) -> float:
    """In em."""
    if typewriter:
        return sum(TYPEWRITER if x.isascii() else max(TYPEWRITER, _advance(x)) for x in text)
    return sum(map(_advance, text)) * (BOLD if bold else 1)


@cache
def _advance(character: str) -> float:
    if character in ADVANCES:
        return ADVANCES[character]
    if character == "\xa0":
        return ADVANCES[" "]
    if unicodedata.category(character) in ("Mn", "Cf"):
        return 0
    if "\u2500" <= character <= "\u259f":  # what tables and progress bars are drawn with
        return TYPEWRITER
    if character >= "\u2190":  # arrows, signs and emoji
        return 1.1
    if character.isupper():
        return 0.74 if character.isascii() else 0.85
    return 0.55 if character.isascii() else 0.6


def overlong_runs(parent: Tag, space: Space) -> Spans:
    """The parts of an element's texts that belong to a run which is too long for a line."""
    texts = list(_texts(parent))
    strings = ["\n" if isinstance(text, Tag) else str(text) for text in texts]
    whole, starts = "".join(strings), [0, *accumulate(map(len, strings))]
    longest = max(0.75 * space.ems, min(space.ems, TRUSTED))
    if parent.name == "pre":
        longest = space.ems  # a typewriter's widths are exact

    found: Spans = defaultdict(list)
    for run in UNBROKEN.finditer(whole):
        if len(run[0]) * 1.25 <= longest:
            continue
        parts, width = [], 0.0
        first, last = bisect_right(starts, run.start()) - 1, bisect_right(starts, run.end() - 1)
        for text, at in zip(texts[first:last], starts[first:last], strict=True):
            start, end = max(run.start() - at, 0), min(run.end() - at, len(str(text)))
            parts.append((text, start, end))
            width += width_in_place(str(text)[start:end], text)
        if width > longest + 0.01:
            for text, start, end in parts:
                found[id(text)].append((start, end))
    return found


def width_in_place(words: str, text: PageElement) -> float:
    """The width of some words of a text, in the font that the elements around it choose."""
    around = {parent.name for parent in text.parents}
    if "code" in around and "pre" not in around:
        return 0.8 * text_width(words, typewriter=True)
    is_bold = not around.isdisjoint(("strong", "th", *HEADINGS))
    return text_width(words, bold=is_bold, typewriter="pre" in around)


def _texts(parent: Tag) -> Iterator[PageElement]:
    """Each text in order, and each element at which a line may break."""
    for node in parent.children:
        if not isinstance(node, Tag) or node.name in ("br", "tex", "img"):
            yield node
            continue
        yield from _texts(node)
        if is_block(node):
            yield node

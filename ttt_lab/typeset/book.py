"""A book, or an excerpt of one: how its chapters open, and what it says of those that it lacks.

book.typ has its look.
"""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from bs4 import Tag
from nbformat import NotebookNode

from ttt_lab.support.wording import capitalised, listed
from ttt_lab.typeset.blocks import Block, slug
from ttt_lab.typeset.document import assemble
from ttt_lab.typeset.elements import HEADINGS
from ttt_lab.typeset.tags import notebook_at
from ttt_lab.typeset.unrun import UNKNOWN, foreseen

WHOLE = "the full volume"


@dataclass(frozen=True)
class Absent:
    """What a link can lead to in a notebook that is left out."""

    chapter: str  # such as "Chapter 5 of the full volume"
    is_chapter: bool  # and not something in it

    def words(self, kind: str, link: Tag) -> str:
        """What stands for a link that would have printed as "Figure 3" or the like."""
        kind = kind.lower()
        words = "" if self.is_chapter else f"{'an' if kind[0] in 'aeiou' else 'a'} {kind} in "
        line = link.find_parent(["p", "li", "td", "th", "caption"]) or link
        earlier = {id(text) for text in link.find_all_previous(string=True)}
        before = "".join(text for text in line.strings if id(text) in earlier)
        opens_sentence = re.search(r"(^|[.!?][)”’]?\s)\s*\(?$", before)
        return capitalised(words + self.chapter) if opens_sentence else words + self.chapter


@dataclass(frozen=True)
class Book:
    """With no arguments, a whole one."""

    subtitle: str = ""
    is_one_notebook: bool = False  # which needs no contents, and no page breaks to find its way
    chapters_before: Mapping[str, int] = field(default_factory=dict)  # each notebook, in the whole
    absent: Mapping[str, Absent] = field(default_factory=dict)  # by label

    def elsewhere(self, label: str) -> Absent | None:
        """A label that only a run would complete stands for all that it might become."""
        for known, absent in self.absent.items():
            if re.fullmatch(".+".join(map(re.escape, known.split(UNKNOWN))), label):
                return absent
        return None

    def openings(self, blocks: Sequence[Block]) -> Iterator[str]:
        """For each block, the Typst code that comes before it, if any."""
        unstarted = dict(self.chapters_before)
        for block in blocks:
            before = unstarted.pop(notebook_at(block.place), None)
            code = "" if before is None else f"#counter(heading).update({before})"
            if block.node.name == "h1" and not self.is_one_notebook:
                code += "#new-chapter()"
            yield code


def excerpt_of(notebooks: Mapping[str, Sequence[NotebookNode]], printed: Collection[str]) -> Book:
    """From all the book's cells in order, by the name of their file. None needs to have run."""
    number, before, kept, absent = 0, {}, [], dict[str, Absent]()
    for name, cells in notebooks.items():
        document, before[name] = assemble(list(map(foreseen, cells))), number
        for block in document.blocks:
            in_body = block in document.body
            is_chapter = in_body and block.node.name == "h1"
            if is_chapter:
                number += 1
            if name in printed:
                if is_chapter:
                    kept.append(str(number))
                continue
            where = f"Chapter {number} of {WHOLE}" if in_body and number > before[name] else WHOLE
            heading = [slug(block.node.get_text())] if block.node.name in HEADINGS else []
            for label in (x for x in (*block.labels, *heading) if x.strip(UNKNOWN)):
                absent.setdefault(label, Absent(where, is_chapter))
    noun = "Chapters" if len(kept) > 1 else "Chapter"
    part = f"{noun} {listed(kept)}" if kept else "A part"
    return Book(f"{part} of {WHOLE}", len(printed) == 1, before, absent)

r"""Links within a document, and to the web, as Typst code. That includes \eqref and \ref."""

import re

from bs4 import Tag

from ttt_lab.typeset.blocks import Block, slug
from ttt_lab.typeset.book import Book
from ttt_lab.typeset.document import Document
from ttt_lab.typeset.elements import HEADINGS
from ttt_lab.typeset.equations import equation_numbers
from ttt_lab.typeset.literals import string
from ttt_lab.typeset.remarks import excerpt
from ttt_lab.typeset.tex import REFERENCE_MARK

NUMBERED = {"Section", "Appendix", "Figure", "Table", "Listing", "Equation"}
NOWHERE = "leads to nothing."
WEB_ADDRESS = re.compile(r"(?i)(?!javascript:|vbscript:|data:|file:)[a-z][a-z+.-]+:.{1,2000}")


class Links:
    def __init__(self, document: Document, *, alone: bool, book: Book | None) -> None:
        self._book, self._remarks = book, document.remarks
        self._chapters = {x for x in document.body if book and x.node.name == "h1"}
        self._names = {block: f"part-{n}" for n, block in enumerate(document.blocks)}
        self._targets: dict[str, Block] = {}
        for block in document.blocks:
            for label in block.labels:
                if (other := self._targets.setdefault(label, block)) is not block:
                    with self._remarks.at(block.place):
                        self._fault(f"The name {label} is taken by {other.place}.")
        for block in document.blocks:
            if block.node.name in HEADINGS:
                self._targets.setdefault(slug(block.node.get_text()), block)
        self._linked = set(self._targets.values())
        self.equations = equation_numbers(document, alone=alone)

    def name(self, block: Block) -> str:
        """Its label in Typst."""
        return self._names[block]

    def is_target(self, block: Block) -> bool:
        return block in self._linked

    def link(self, node: Tag, body: str) -> str:
        """For an <a>, whose content has this code."""
        address, text = str(node["href"]).strip(), node.get_text().strip()
        if WEB_ADDRESS.fullmatch(address):
            return f"web-link({string(address)}, {body})"
        if not (label := slug(address.partition("#")[2])) or ":" in address.partition("#")[0]:
            return body  # such as a file beside the notebook, which the reader doesn't have
        words = (str(node.get("title", "")).strip(), text)
        word = next((word for word in words if word.capitalize() in NUMBERED), None)
        if (target := self._targets.get(label)) is None:
            if absent := self._book and self._book.elsewhere(label):
                return string(absent.words(word, node)) if word else body
            self._fault(f"The link [{text}]({excerpt(address)}) {NOWHERE}")
            return body
        if word and (number := self.equations.by_label.get(label)):
            body = string(f"{word}\xa0{number}")
        elif word and target.is_numbered:
            if target in self._chapters:
                word = "Chapter" if word[0].isupper() else "chapter"
            return f"ref(<{self.name(target)}>, supplement: {string(word)})"
        elif word:
            self._fault(f"[{text}]({address}) has no number. Give it a caption.")
        return f"link(<{self.name(target)}>, {body})"

    def reference(self, mark: re.Match[str]) -> str:
        r"""For an \eqref or a \ref that stands by itself. It may name a figure or a section too."""
        target = self._targets.get(slug(mark["label"]))
        if target and target.is_numbered and slug(mark["label"]) not in self.equations.by_label:
            return f"ref(<{self.name(target)}>, supplement: none)"
        number = self._number(mark)
        return f"link(<{self.name(target)}>, {number})" if target else number

    def with_numbers(self, formula: str) -> str:
        """A formula's code, with the number of an equation wherever it refers to one."""
        return REFERENCE_MARK.sub(self._number, formula)

    def _number(self, mark: re.Match[str]) -> str:
        if number := self.equations.by_label.get(slug(mark["label"])):
            return string(f"({number})" if mark["command"] == "eqref" else number)
        typed = f"\\{mark['command']}{{{mark['label']}}}"
        self._remarks.fault(f"{excerpt(typed)} {NOWHERE} No equation has that \\label.")
        return string(typed)

    def _fault(self, text: str) -> None:
        self._remarks.fault(text, is_loss=False)

"""A line of text as Typst code: its styles, formulas, citations, footnotes and small pictures."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from bs4 import Tag
from bs4.element import PageElement

from ttt_core.support.errors import InputError
from ttt_lab.typeset import marks
from ttt_lab.typeset.blocks import Block
from ttt_lab.typeset.document import Document
from ttt_lab.typeset.elements import CITATION, FOOTNOTE, HEADINGS, MISSING, STYLES, is_block
from ttt_lab.typeset.languages import is_english, is_right_to_left
from ttt_lab.typeset.links import Links
from ttt_lab.typeset.literals import joined, string
from ttt_lab.typeset.references import References
from ttt_lab.typeset.scripts import smallest_scale
from ttt_lab.typeset.space import SMALLEST_TYPE, Space, Spans, overlong_runs
from ttt_lab.typeset.tex import REFERENCE_MARK, rough_width

# What Typst leaves out of MathML, or browsers misplace, is drawn instead.
BEYOND_MATHML = re.compile(
    r"\b(box|hide|text|overline|underline|hat|macron|tilde|arrow|cancel)\(|ruled-array"
)
NARROWEST = 17  # em across a phone; MathML can't wrap, but a drawing shrinks
# A formula can be so many times as wide as we guess, and more if it has one of these.
UNDERESTIMATE, ANY_SIZE = 4, re.compile(r"#h\(|#text\(|mat\(|ruled-array")
# Such as "η = 0.1" and "1–2".
KEPT_TOGETHER = re.compile(
    r"(\b[^\W\d_]₀? = [0-9.,]{0,11}[0-9]|[0-9.,%]{1,12}–[0-9.,%]{0,11}[0-9%])"
)


@dataclass(frozen=True)
class _Line:
    space: Space
    overlong: Spans
    verbatim: bool = False


class InlineWriter:
    def __init__(
        self,
        document: Document,
        references: References,
        links: Links,
        write_footnote: Callable[[Block], str],
    ) -> None:
        self._references, self._links, self._remarks = references, links, document.remarks
        self._unwritten, self._write_footnote = dict(enumerate(document.footnotes)), write_footnote

    def line(self, parent: Tag, space: Space) -> str:
        """An element's text, with its white space as a browser shows it."""
        parent.smooth()
        for text in list(parent.find_all(string=True)):
            tidied = re.sub(r"[ \t\n]+", " ", text)
            before = text.previous_sibling
            if text is parent.contents[0] or (isinstance(before, Tag) and before.name == "br"):
                tidied = tidied.lstrip(" ")
            if text is parent.contents[-1]:
                tidied = tidied.rstrip(" ")
            if tidied != text and not text.find_parent(["code", "pre", "tex"]):
                text.replace_with(tidied)
        code = self._content(parent, _Line(space, overlong_runs(parent, space)))
        return f"hyphenated({code})" if is_english(parent.get_text()) else code

    def printed(self, parent: Tag, space: Space) -> str:
        """An element's text, with all its spaces and lines."""
        return self._content(parent, _Line(space, overlong_runs(parent, space), verbatim=True))

    def picture(self, node: Tag, caption: Tag | None = None) -> str:
        told = caption.get_text() if caption else node.get("alt") or node.get("of")
        alt = " ".join(str(told or f"A picture in {self._remarks.place}").split())
        return f"picture({string(str(node['file']))}, {node['points']}pt, {string(alt)})"

    def _content(self, parent: Tag, line: _Line) -> str:
        return joined(self._node(node, line) for node in parent.children)

    def _node(self, node: PageElement, line: _Line) -> str:
        if not isinstance(node, Tag):
            return _words(node, line)
        if node.name == "tex":
            return self._formula(node, line.space)
        if node.name in (CITATION, FOOTNOTE):
            mark = self._citation(node, line) if node.name == CITATION else self._footnote(node)
            return f"unlisted({mark})" if node.find_parent(HEADINGS) else mark
        if node.name == "br":
            return "linebreak()"
        if node.name == "img":
            return f"box({self.picture(node)})"
        is_code = node.name in ("code", "pre") and not line.verbatim
        if is_code and node.find(["img", "br"]) is None:
            return _code(node, line)
        body = self._content(node, line)
        if node.name == MISSING:
            return f"missing({body})"
        if node.name == "a" and node.get("href"):
            return self._links.link(node, body)
        if node.name in STYLES:
            return f"{STYLES[node.name]}({body})"
        if node.name == "span" and node.attrs:
            inks = (
                string(str(node[x])) if node.has_attr(x) else "none" for x in ("colour", "fill")
            )
            return f"painted({', '.join(inks)}, {body})"
        if is_block(node) and node.find_next_sibling():  # a block in a line of text
            return joined([body, "linebreak()"])
        return body

    def _formula(self, node: Tag, space: Space) -> str:
        code = str(node["typst"]).strip()
        if reference := REFERENCE_MARK.fullmatch(code):
            return self._links.reference(reference)
        code = self._links.with_numbers(code)
        code = f"display({code})" if node.has_attr("display") else code
        formula, width = f"${code}$", rough_width(node.text)
        is_drawn = width > NARROWEST or bool(BEYOND_MATHML.search(code))
        is_whole = len(node.text) < 40 and not is_drawn
        smallest = smallest_scale(code, display=False)
        may_be_large = width * UNDERESTIMATE > space.ems or ANY_SIZE.search(code)
        if may_be_large or smallest * space.size < SMALLEST_TYPE + 0.1:
            whole = ", whole: true" if is_whole else ""
            formula = f"kept-in({formula}, {space.width:.1f}pt, {smallest}{whole})"
        elif is_whole:
            formula = f"unbroken({formula})"
        return f"drawn({formula}, {string(node.text)})" if is_drawn else formula

    def _citation(self, node: Tag, line: _Line) -> str:
        try:
            sources = marks.sources(node)
            numbers = self._references.cite([key for key, _ in sources])
        except InputError as error:
            if node.has_attr("in-data"):
                self._remarks.note(f"{node.text} is printed as typed: no such source.")
            else:
                self._remarks.fault(str(error), is_loss=bool(self._references.paths))
            return self._content(node, line)
        cited = []
        for number, (_, locator) in sorted(zip(numbers, sources, strict=True)):
            words = f"[{number}, {locator}]" if locator else f"[{number}]"
            cited += ['", "', f"link(<source-{number}>, {string(words)})"]
        return joined(cited[1:])

    def _footnote(self, node: Tag) -> str:
        """A second mark for the same footnote only repeats its number."""
        n, before = int(str(node["n"])), node.previous_sibling
        comma = 'super(",")' if isinstance(before, Tag) and before.name == node.name else ""
        if (text := self._unwritten.pop(n, None)) is None:
            return joined([comma, f"footnote(<footnote-{n}>)"])
        return joined([comma, f"[#footnote({self._write_footnote(text)})<footnote-{n}>]"])


def directed(code: str, inner: Space, outer: Space) -> str:
    return code if inner.direction == outer.direction else f"directed({inner.direction}, {code})"


def _words(node: PageElement, line: _Line, *, is_code: bool = False) -> str:
    """A text, which may break anywhere within a run that is too long for its line."""
    text, pieces, done = str(node), [], 0
    usual = _raw if is_code else string if line.verbatim else _prose
    for start, end in line.overlong.get(id(node), ()):
        words = string(text[start:end])
        run = f"loose({words}, style: raw)" if is_code else f"loose({words})"
        if line.space.direction == "rtl" and not is_right_to_left(text[start:end]):
            run = f"left-to-right({run})"
        pieces += [usual(text[done:start]), run]
        done = end
    return joined([*pieces, usual(text[done:])])


def _raw(text: str) -> str:
    return f"raw({string(text)})"


def _prose(text: str) -> str:
    parts = enumerate(KEPT_TOGETHER.split(text))
    return joined(f"unbroken({string(x)})" if n % 2 else string(x) for n, x in parts if x)


def _code(node: Tag, line: _Line) -> str:
    texts = node.find_all(string=True)
    if any(id(text) in line.overlong for text in texts):
        code = joined(_words(text, line, is_code=True) for text in texts)
    else:
        code = _raw(node.get_text())
    return f"left-to-right({code})" if line.space.direction == "rtl" else code

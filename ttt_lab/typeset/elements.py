"""The few HTML elements that a document is made of, once `markup` has cleaned it."""

from collections.abc import Iterable

from bs4 import Tag
from bs4.element import PageElement

HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
BLOCKS = {*HEADINGS, "p", "ul", "ol", "blockquote", "pre", "table", "hr"}
WRAPPER = "div"
PARTS = {"li", "tr", "td", "th", "caption"}  # of lists and tables
# Typst's function for each.
STYLES = {
    "em": "emph", "strong": "strong", "u": "underline", "s": "strike", "sub": "sub",
    "sup": "super", "mark": "highlight",
}  # fmt: skip
# No HTML that an author types has these, since its parser turns names into lower case.
CITATION, FOOTNOTE, MISSING = "CITATION", "FOOTNOTE", "MISSING"
PAGE_BREAK, GALLERY = "PAGEBREAK", "GALLERY"  # a gallery is a row of pictures
FOOTNOTE_TEXT = "footnote-text"
NOT_INLINE = {*BLOCKS, *PARTS, WRAPPER, FOOTNOTE_TEXT, PAGE_BREAK, GALLERY}

Content = list[PageElement | str]


def element(name: str, content: Iterable[PageElement | str] = (), **attributes: str | None) -> Tag:
    tag = Tag(name=name, attrs={k: v for k, v in attributes.items() if v is not None})
    for each in content:
        tag.append(each)
    return tag


def placeholder(text: str) -> Tag:
    """It stands where a reader would miss something."""
    return element(MISSING, [f"[{text}]"])


def is_block(node: PageElement | str) -> bool:
    return isinstance(node, Tag) and (node.name in NOT_INLINE or node.has_attr("display"))


def is_blank(tag: Tag) -> bool:
    return not tag.get_text().strip() and tag.find(["img", "hr", "td", PAGE_BREAK]) is None

"""HTML, parsed as a browser would, and reduced to the few elements that the writer knows."""

import re
from dataclasses import dataclass, replace
from itertools import accumulate, groupby

from bs4 import Tag
from selectolax.lexbor import LexborHTMLParser, LexborNode

from ttt_core.support.errors import InputError
from ttt_lab.typeset import embeds, page_breaks, terminal
from ttt_lab.typeset.elements import (
    BLOCKS,
    FOOTNOTE_TEXT,
    HEADINGS,
    MISSING,
    PARTS,
    STYLES,
    WRAPPER,
    Content,
    element,
    is_block,
)  # fmt: skip
from ttt_lab.typeset.embeds import EMBEDS, Context
from ttt_lab.typeset.formulas import Formula, Lifted
from ttt_lab.typeset.languages import END_OF_ISOLATE, ISOLATES, is_right_to_left
from ttt_lab.typeset.limits import DEEPEST, KEPT, LINE, WHOLE
from ttt_lab.typeset.styles import Style, Styles, colour, is_dark, is_drawn, is_hidden

SAME = {
    "i": "em", "cite": "em", "var": "em", "dfn": "em", "b": "strong", "ins": "u", "del": "s",
    "strike": "s", "kbd": "code", "tt": "code", "samp": "code", "dd": "blockquote", "menu": "ul",
    "dir": "ul", "textarea": "pre", "xmp": "pre", "listing": "pre",
}  # fmt: skip
WRAPPERS = {
    "div", "center", "section", "details", "summary", "figure", "figcaption", "article", "aside",
    "header", "footer", "main", "nav", "address", "dl", "dt", "fieldset", "legend", "form",
}  # fmt: skip
UNSEEN = {"style", "script", "template", "title", "noscript", "datalist", "source", "track", "rp"}
KNOWN = {
    *SAME, *WRAPPERS, *UNSEEN, *EMBEDS, *BLOCKS, *PARTS, *STYLES, "a", "br", "code", "span", "font",
    "small", "big", "abbr", "q", "wbr", "nobr", "label", "button", "time", "picture", "meta",
}  # fmt: skip
KEPT_ATTRIBUTES = {
    "a": ("href", "id", "name", "title"), "ol": ("start", "type", "reversed"), "li": ("value",),
    "td": ("colspan", "rowspan"),
    "th": ("colspan", "rowspan"), FOOTNOTE_TEXT: ("label",),
}  # fmt: skip
ROWS = {"tr": "row", "li": "item", "br": "line", "p": "paragraph", "div": "paragraph"}
INLINE = "a|b|i|u|s|em|strong|font|span|small|big|code|tt|sub|sup"
ALERT_KINDS = ("info", "success", "warning", "danger")  # as in class="alert alert-info"
TOO_DEEP = f"Its HTML is nested more than {DEEPEST} deep, which is the limit."
ADDRESS = re.compile(r"(?<!@)(https?://[^\s<>]*[^\s<>.,:;!?)\]\"'’”*])")


@dataclass(frozen=True)
class Within:
    """What an element takes over from those around it."""

    depth: int = 0
    verbatim: bool = False  # so that it has no formulas
    linked: bool = False
    colour: str | None = None
    fill: str | None = None
    side: str | None = None
    direction: str | None = None


class Page:
    """One piece of HTML. If it was made from Markdown, its formulas are already lifted out."""

    def __init__(self, html: str, context: Context, lifted: Lifted | None, *, is_output: bool):
        # The parser's time grows with the square of the depth, so the hopeless go unparsed.
        signs = re.findall(r"(?i)<(/?)(?:div|span|center|blockquote|section|ul|ol)[\s>]", html)
        if max(accumulate(-1 if sign else 1 for sign in signs), default=0) > 50 * DEEPEST:
            raise InputError(TOO_DEEP)
        self._page = LexborHTMLParser(f"<!doctype html><body>{html}")
        for box in self._page.css(".colab-df-container"):  # Colab's menu beside a DataFrame
            (box.parent or box).strip_tags(["button", "script", "style"])
        opened = (-1 if sign else 1 for sign in re.findall(rf"(?i)<(/?)(?:{INLINE})[\s>]", html))
        if max(accumulate(opened), default=0) > DEEPEST // 2 and self._page.body:
            _flatten(self._page.body)
        self._styles, self._context, self._is_output = Styles(self._page), context, is_output
        self._lifted, self._is_markdown = lifted or Lifted(), lifted is not None
        self._scripted = self._page.css_first("script") is not None
        self._elements = self._characters = 0

    @property
    def folds(self) -> bool:
        return self._styles.folds

    def cleaned(self) -> Tag:
        body = self._page.body
        root = element(WRAPPER, self._children(body, Within()) if body else [])
        if self._scripted and root.find(MISSING) is None:
            self._context.remarks.note("a script is passed over.")
        return root

    def _children(self, parent: LexborNode, within: Within) -> Content:
        nodes, limits = list(parent.iter(include_text=True)), self._context.limits
        rows = [n for n, node in enumerate(nodes) if node.tag in ROWS]
        if not self._is_output or len(rows) <= limits.rows:
            return [each for node in nodes for each in self._node(node, within)]
        kind = str(nodes[rows[KEPT]].tag)
        gap = limits.cut(len(rows) - 2 * KEPT, ROWS[kind], self._context.remarks)
        gap = element("td", [gap], colspan="1000") if kind == "tr" else gap
        head, tail = (
            [each for node in part for each in self._node(node, within)]
            for part in (nodes[: rows[KEPT]], nodes[rows[-KEPT] :])
        )
        return [*head, element(kind if kind in PARTS else "p", [gap]), *tail]

    def _node(self, node: LexborNode, within: Within) -> Content:
        if node.is_text_node:
            return self._text(node.text_content or "", within)
        if not node.is_element_node or node.tag in UNSEEN:
            return []
        style = self._styles.of(node)
        content = [] if is_hidden(node, style) else self._element(node, style, within)
        if style.get("display") == "none" or node.tag in ("tr", "td", "th", "thead", "tbody"):
            return content
        before, after = (page_breaks.by_style(style, side) for side in ("before", "after"))
        return [*before, *content, *after]

    def _element(self, node: LexborNode, style: Style, within: Within) -> Content:
        name = str(node.tag)
        self._elements += 1
        if within.depth > DEEPEST:
            raise InputError(TOO_DEEP)
        if self._is_output and self._elements > self._context.limits.elements:
            raise InputError(f"It has over {self._context.limits.elements:,} HTML elements.")
        given = {key: value or "" for key, value in node.attributes.items()}
        if name == "img":
            return self._image(given, style)
        if name in EMBEDS:
            return embeds.embedded(node, style, self._context)
        name = SAME.get(name, name)
        if (
            name == "pre"
            and "inline" in style.get("display", "")
            and "\n" not in node.text().strip()
        ):
            name = "code"
        if style.get("direction") == "auto":
            style["direction"] = "rtl" if is_right_to_left(node.text()) else "ltr"
        content = self._children(node, inner := _entered(within, name, given, style))
        if name == "div" and self._scripted and "id" in given and _is_empty(node):
            return [element("p", [embeds.on_screen("drawing by a script", self._context)])]
        is_shape = name in ("div", "span") and "background" in style and "height" in style
        if (is_shape or is_drawn(style)) and name not in PARTS and _is_empty(node):
            return [embeds.on_screen("drawing in CSS", self._context)]
        if is_drawn(style):
            self._context.remarks.note("a background picture or bar is left out.")
        if name == "pre":
            return [self._verbatim(node, content)]
        return _made(name, content, given, style, inner, self._lifted)

    def _text(self, text: str, within: Within) -> Content:
        limits = self._context.limits
        if self._is_output and not within.verbatim and len(text) > limits.lines * LINE:
            end = KEPT * LINE
            gap = limits.cut(len(text) - 2 * end, "character", self._context.remarks)
            return [*self._text(text[:end], within), gap, *self._text(text[-end:], within)]
        self._characters += 0 if within.verbatim else len(text)
        if self._is_output and self._characters > (most := 10 * limits.elements):
            raise InputError(f"It has over {most:,} characters of text.")
        content: Content = [self._lifted.as_typed(text)] if within.verbatim else self._prose(text)
        if not within.linked and not within.verbatim:
            content = [each for part in content for each in _with_links(part)]
        if (within.colour or within.fill) and text.strip():
            # Text on a dark ground with no colour of its own was written in a dark theme.
            is_dark_theme = within.fill and not within.colour and is_dark(within.fill, below=0.5)
            ink = "ffffff" if is_dark_theme else within.colour
            return _spread("span", content, colour=ink, fill=within.fill)
        return content

    def _prose(self, text: str) -> Content:
        text = text if self._is_markdown else self._lifted.lift(text, markdown=False)
        content = Content()
        for part in self._lifted.split(text):
            if isinstance(part, Formula):
                content += embeds.formula(part, self._context, is_data=not self._is_markdown)
            else:
                content += page_breaks.at_commands(part) if self._is_markdown else [part]
        return content

    def _image(self, given: dict[str, str], style: Style) -> Content:
        source, alt = self._lifted.as_typed(given.get("src", "")).strip(), given.get("alt", "")
        size = (style.get(side) or given.get(side, "") for side in ("width", "height"))
        content = embeds.picture(source, self._context, self._lifted.as_typed(alt).strip(), *size)
        if isinstance(image := content[0], Tag) and image.name == "img":
            image.extend(self._prose(alt))  # which may become its caption
        return content

    def _verbatim(self, node: LexborNode, content: Content) -> Tag:
        code = node.css_first("code[class*='language-']")
        language = re.search(r"language-(\S*)", str(code.attributes["class"])) if code else None
        made = element("pre", content, language=language[1] if language else None)
        if language and language[1] == "mermaid":
            self._context.remarks.note("a Mermaid diagram is printed as its source.")
        for line_break in made.find_all("br"):
            line_break.replace_with("\n")
        limits = WHOLE if language else self._context.limits  # a listing is meant to be read
        text = made.get_text()
        if self._is_output and text.count("\n") + len(text) // LINE > limits.lines:
            return terminal.printed(text, limits, self._context.remarks)
        return made


def _flatten(body: LexborNode) -> None:
    """Tags that are never closed pile up, each inside the last. Drop those past some depth."""
    stack, deep = [(body, 0)], []
    while stack:
        node, depth = stack.pop()
        stack += [(child, depth + 1) for child in node.iter()]
        if depth > DEEPEST // 2 and node.tag in INLINE.split("|"):
            deep.append(node)
    for node in deep:
        node.unwrap(delete_empty=True)


def _entered(within: Within, name: str, given: dict[str, str], style: Style) -> Within:
    ink = colour(style["color"]) if "color" in style else within.colour
    fill = (colour(style["background"]) if "background" in style else None) or within.fill
    # A background that we can't paint, such as a picture, must not leave its text invisible.
    if ink and not fill and not is_dark(ink, below=0.85):
        ink = None
    side = "center" if name == "center" else style.get("text-align", within.side)
    direction = style["direction"] if style.get("direction") in ISOLATES else within.direction
    is_text = name in ("pre", "code") or "jax_ignore" in given.get("class", "")
    return replace(
        within,
        depth=within.depth + 1,
        verbatim=within.verbatim or is_text,
        linked=within.linked or name == "a",
        colour=ink,
        fill=fill,
        side=None if name in ("table", "tr") or side not in ("left", "center", "right") else side,
        direction=direction,
    )


def _made(
    name: str, content: Content, given: dict[str, str], style: Style, within: Within, lifted: Lifted
) -> Content:
    kept = {
        key: lifted.as_typed(given[key]) for key in KEPT_ATTRIBUTES.get(name, ()) if key in given
    }
    is_bold = re.fullmatch("bold(er)?|[6-9]00", style.get("font-weight", "")) and name != "th"
    if is_bold or name in ("dt", "summary"):
        content = _spread("strong", content)
    if style.get("font-style") == "italic":
        content = _spread("em", content)
    is_inline = name not in {*WRAPPERS, *BLOCKS, *PARTS} and style.get("display") != "block"
    if is_inline and style.get("direction") in ISOLATES and not any(map(is_block, content)):
        content = [ISOLATES[style["direction"]], *content, END_OF_ISOLATE]
    if name == "a":
        anchor = [element("a", id=label)] if (label := kept.get("id") or kept.get("name")) else []
        link = {key: kept[key] for key in ("href", "title") if key in kept}
        return [*anchor, *(_spread("a", content, **link) if "href" in link else content)]
    if name in STYLES or name == "code":
        return _spread(name, content)
    if name == "q":
        return ["“", *content, "”"]
    if name in WRAPPERS or (name == "span" and style.get("display") == "block"):
        made = element(
            WRAPPER, content, side=within.side, dir=within.direction, alert=_alert(given)
        )
        is_row = style.get("display") == "flex" and "column" not in style.get("flex-direction", "")
        if is_row and _has_only_pictures(made):
            made = element(WRAPPER, made.find_all("img"))  # which then stand on one line
        if name == "figcaption" and not made.get_text().lstrip().startswith("Fig"):
            made.insert(0, "Figure: ")
        return [made]
    if name in {*BLOCKS, *PARTS, FOOTNOTE_TEXT, "br"}:
        fill = within.fill if name in ("td", "th") else None
        made = element(name, content, side=within.side, dir=within.direction, fill=fill, **kept)
        if name in ("ul", "ol") and made.li and made.li.has_attr("dir"):
            made["dir"] = made.li["dir"]  # so that the numbers stand where the items start
        if name in ("p", *HEADINGS) and not within.direction and _holds_only_right_to_left(made):
            made["dir"] = "rtl"
        if name == "p" and (kind := _alert(given)):
            made["alert"] = kind
        return [made]
    return content


def _has_only_pictures(block: Tag) -> bool:
    texts = (text for text in block.find_all(string=True) if not text.find_parent("img"))
    return block.img is not None and not any(text.strip() for text in texts)


def _holds_only_right_to_left(block: Tag) -> bool:
    """As when Markdown makes a heading around a <p dir="rtl">, or a paragraph around a <span>."""
    text, inner = block.get_text().strip(), block.find(dir="rtl")
    if isinstance(inner, Tag):
        return inner.get_text().strip() == text
    return text.startswith(ISOLATES["rtl"]) and text.find(END_OF_ISOLATE) == len(text) - 1


def _alert(given: dict[str, str]) -> str | None:
    classes = given.get("class", "").split()
    if "alert" not in classes:
        return None
    return next((kind for kind in ALERT_KINDS if f"alert-{kind}" in classes), "plain")


def _spread(name: str, content: Content, **attributes: str | None) -> Content:
    """Wrap content in an inline element, going into any blocks so that those stay outermost."""
    made = Content()
    for are_blocks, run in groupby(content, is_block):
        nodes = list(run)
        if not are_blocks:
            is_space = all(isinstance(node, str) and not node.strip() for node in nodes)
            made += nodes if is_space else [element(name, nodes, **attributes)]
            continue
        for block in nodes:
            if isinstance(block, Tag) and block.name not in ("pre", "tex"):
                block.extend(_spread(name, [x.extract() for x in list(block)], **attributes))
            made.append(block)
    return made


def _with_links(part: object) -> Content:
    if isinstance(part, Tag):
        return [part]
    pieces = enumerate(ADDRESS.split(str(part)))
    return [element("a", [text], href=text) if n % 2 else text for n, text in pieces if text]


def _is_empty(node: LexborNode) -> bool:
    return next(node.iter(), None) is None and not node.text(strip=True)

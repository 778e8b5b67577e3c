"""The CSS that matters on paper: what is hidden, coloured, bold, centred or right to left."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress

import tinycss2
from selectolax.lexbor import LexborHTMLParser, LexborNode, SelectolaxError
from tinycss2.color3 import RGBA, parse_color

Style = dict[str, str]
# Attributes from before CSS, and the properties that they stand for.
ATTRIBUTES = {"color": "color", "bgcolor": "background", "align": "text-align", "dir": "direction"}


class Styles:
    """What the style sheets and attributes say of each element."""

    def __init__(self, page: LexborHTMLParser) -> None:
        self._from_sheets: dict[int, Style] = defaultdict(dict)
        self.folds = False  # whether a sheet hides something, which a click may show
        rules = [rule for sheet in page.css("style") for rule in _rules(sheet.text())]
        for selector, style in sorted(rules, key=lambda x: (x[0].count("#"), x[0].count("."))):
            self._apply(page, selector, style)  # the more specific, the later

    def of(self, node: LexborNode) -> Style:
        given = node.attributes
        style = {
            to: (given[name] or "").lower() for name, to in ATTRIBUTES.items() if name in given
        }
        style |= {"display": "none"} if "hidden" in given else {}
        style |= self._from_sheets.get(node.mem_id, {})
        return style | (_parsed(own) if (own := given.get("style")) else {})

    def _apply(self, page: LexborHTMLParser, selector: str, style: Style) -> None:
        with suppress(SelectolaxError):  # a browser, too, skips a selector that it doesn't know
            for node in page.css(selector):
                self._from_sheets[node.mem_id] |= style
                self.folds |= style.get("display") == "none" and node.tag not in ("tr", "td", "th")


def _rules(sheet: object) -> Iterator[tuple[str, Style]]:
    """Each selector with its style. Of media queries we take only the page breaks for print."""
    for rule in tinycss2.parse_stylesheet(sheet, True, True):
        if rule.type == "qualified-rule":
            for selector in re.split(r",(?![^(\[]*[)\]])", tinycss2.serialize(rule.prelude)):
                yield selector, _parsed(rule.content)
        elif rule.type == "at-rule" and "print" in tinycss2.serialize(rule.prelude).lower():
            for selector, style in _rules(rule.content or []):
                yield selector, {name: style[name] for name in style if "break-" in name}


def is_hidden(node: LexborNode, style: Style) -> bool:
    if style.get("visibility") == "hidden" and "visible" not in (node.html or ""):
        return True
    return style.get("display") == "none"


def is_drawn(style: Style) -> bool:
    """Whether it has a picture or a gradient behind it."""
    behind = style.get("background", "") + style.get("background-image", "")
    return "url(" in behind or "gradient(" in behind


def colour(value: str | None) -> str | None:
    """Six hexadecimal digits, for how it looks on white paper."""
    for word in tinycss2.parse_component_value_list(re.sub("^(?=[0-9a-f]{6}$)", "#", value or "")):
        if isinstance(found := parse_color(word), RGBA) and found.alpha > 0:
            mixed = (1 + (min(max(x, 0), 1) - 1) * found.alpha for x in found[:3])
            return bytes(round(255 * x) for x in mixed).hex()
    return None


def is_dark(digits: str, below: float = 0.4) -> bool:
    red, green, blue = bytes.fromhex(digits)
    return 0.3 * red + 0.59 * green + 0.11 * blue < 255 * below


def _parsed(declarations: object) -> Style:
    return {
        each.lower_name.replace("background-color", "background"): (
            tinycss2.serialize(each.value).strip().lower()
        )
        for each in tinycss2.parse_blocks_contents(declarations, True, True)
        if each.type == "declaration"
    }

"""A run of TeX as Typst math, by way of the MathML that latex2mathml makes of it."""

import html
import re
from dataclasses import dataclass
from xml.etree.ElementTree import Element

from latex2mathml.converter import convert_to_element

from ttt_core.support.errors import InputError
from ttt_lab.typeset.literals import string
from ttt_lab.typeset.styles import colour

GLUE = "/**/"  # keeps two tokens apart without adding a space
NOTHING = '""'
VARIANTS = {
    "normal": "upright({})", "italic": "italic({})", "bold": "bold(upright({}))",
    "bold-italic": "bold({})", "double-struck": "bb({})", "script": "cal({})",
    "fraktur": "frak({})", "sans-serif": "sans(upright({}))", "monospace": "mono({})",
}  # fmt: skip
OVER = {
    "^": "hat", "¯": "macron", "―": "overline", "→": "arrow", "~": "tilde", "˙": "dot",
    "¨": "diaer", "ˇ": "caron", "˘": "breve", "´": "acute", "`": "grave", "⏞": "overbrace",
    "˚": "circle", "←": "arrow.l", "↔": "arrow.l.r", "⎴": "overbracket", "⏜": "overparen",
}  # fmt: skip
UNDER = {"―": "underline", "⏟": "underbrace", "⎵": "underbracket", "⏝": "underparen"}
STRUCK = {
    "updiagonalstrike": "", "downdiagonalstrike": ", inverted: #true",
    "updiagonalstrike downdiagonalstrike": ", cross: #true", "horizontalstrike": ", angle: #90deg",
}  # fmt: skip
WITH_LIMITS = {"max", "min", "lim", "sup", "inf", "arg\u2009max", "arg\u2009min"}
ARGUMENTS = {
    "mfrac": 2, "mroot": 2, "msub": 2, "msup": 2, "munder": 2, "mover": 2,
    "msubsup": 3, "munderover": 3,
}  # fmt: skip


def to_typst(tex: str, made: dict[str, str], complaints: list[str], *, display: bool) -> str:
    """`made` has the code for commands that stand in for what is already converted."""
    if not tex.strip():
        return NOTHING
    try:
        tree = convert_to_element(tex, display="block" if display else "inline")
    except Exception as error:  # its many errors share no base class, and have no text
        cause = re.sub(r"(?<!^)(?=[A-Z])", " ", type(error).__name__.removesuffix("Error"))
        raise InputError(f"it can't be parsed ({cause.lower()})") from None
    return _Converter(made, complaints, display).convert(tree)


def symbol(sign: str) -> str:
    return sign if sign.isascii() and sign.isalnum() else f"\\u{{{ord(sign):x}}}"


@dataclass
class _Converter:
    made: dict[str, str]
    complaints: list[str]
    display: bool

    def convert(self, node: Element) -> str:
        if node.tag in ("mi", "mn", "mo", "mtext") and len(node) == 0:
            return self._token(node)
        if len(node) != ARGUMENTS.get(node.tag, len(node)):
            raise InputError("a command lacks an argument")
        parts = [self.convert(child) or NOTHING for child in node]
        row = GLUE.join(part for part in parts if part != NOTHING) or NOTHING
        match node.tag:
            case "mrow" if len(node) == 1 and node[0].tag == "mo":  # as in 19{,}683
                return f'class("normal", {row})' if _text(node[0]) in ",.:-−" else row
            case "mrow" if len(node) and node[0].get("fence") == "true":
                return f"lr({row})"
            case "mstyle" if name := node.get("mathcolor"):
                if not (digits := colour(name.lower())):
                    self.complaints.append(f"the colour {name} is not supported")
                return f'#text(fill: rgb("{digits}"), ${row}$);' if digits else row
            case "mstyle" if node.get("displaystyle") == "true":
                return f"display({row})"
            case "mstyle" if node.get("displaystyle") == "false" and len(node) > 1:
                return f"inline({row})"
            # Smaller sizes are passed over: fitting.typ decides how small a formula may get.
            case "mstyle" if float((size := node.get("mathsize", "1em")).removesuffix("em")) > 1:
                style = "display" if self.display else "inline"
                return f"#text({size}, ${style}({row})$);" if len(node) < 20 else row
            case "mo" if not node.attrib:
                return f"op({row}, limits: #true)"
            case "mpadded" if node.get("width") == "0" and _text(node[0]) == "⧸":
                return '#box(width: 0pt, move(dx: 0.4em, "/"));'  # \not
            case "mpadded" if node.get("width") in ("0", "0px") and node[0].tag == "mphantom":
                return f"#box(width: 0pt, ${row}$);"
            case "math" | "mrow" | "mstyle" | "mpadded" | "mtd" | "mo" | "mi":
                return row
            case "mtr":
                return ", ".join(parts)
            case "mtable":  # as plain TeX's \matrix makes it
                return f"mat(delim: #none, column-gap: #1em, {'; '.join(parts)})"
            case "mspace" if node.get("linebreak"):
                return " \\ "
            case "mspace":
                width = node.get("width", "0em").replace("negativethinmathspace", "-0.167em")
                is_known = re.fullmatch(r"-?\d*\.?\d+(em|pt|mm|cm|in)", width)
                return f"#h({width});" if is_known else " thin "
            case "mfrac" if node.get("linethickness") == "0":
                return f"vec(delim: #none, {parts[0]}, {parts[1]})"
            case "mfrac":
                return f"frac({parts[0]}, {parts[1]})"
            case "msqrt":
                return f"sqrt({row})"
            case "mroot":
                return f"root({parts[1]}, {parts[0]})"
            case "mphantom":
                return f"#hide(${row}$);"
            case "menclose" if node.get("notation") in STRUCK:
                return f"cancel({row}{STRUCK[node.attrib['notation']]})"
            case "menclose":
                return f"#box(stroke: 0.5pt, inset: (x: 3pt), outset: (y: 4pt), $display({row})$);"
            case "mover" if node[1].tag == "mo" and _text(node[1]) in OVER:
                return f"{OVER[_text(node[1])]}({parts[0]})"
            case "munder" if node[1].tag == "mo" and _text(node[1]) in UNDER:
                return f"{UNDER[_text(node[1])]}({parts[0]})"
            case "mover" | "munderover" if node[0].get("scriptlevel") == "0":  # as \xrightarrow
                return _scripts(node, [f"stretch({parts[0]})", *parts[1:]])
            case "msub" | "msup" | "msubsup" | "munder" | "mover" | "munderover":
                return _scripts(node, parts)
        raise InputError(f"it needs the MathML element {node.tag}, which is not supported")

    def _token(self, node: Element) -> str:
        text, variant = _text(node), node.get("mathvariant", "")
        if text in self.made:
            return f"bold({self.made[text]})" if "bold" in variant else self.made[text]
        if command := re.search(r"\\[A-Za-z]+", text):
            if command[0] in self.made:
                raise InputError("a command has an argument that it can't take")
            self.complaints.append(f"the command {command[0]} is not supported")
            return f"#text(fill: red, {string(text)});"  # as JupyterLab shows it
        if node.tag == "mtext":
            typst = string(text.replace("\xa0", " "))
        elif text in ("′", "″", "‴"):
            return f"#math.primes({'′″‴'.index(text) + 1});"
        elif node.tag != "mn" and len(text) > 1 and text[0].isalpha():
            text = text.replace("\\,", "\u2009")
            typst = f"op({string(text)}, limits: #{str(text in WITH_LIMITS).lower()})"
        elif re.fullmatch(r"[0-9]+(\.[0-9]+)?", text):
            typst = text
        else:
            typst = GLUE.join(map(symbol, text.replace("-", "−").replace("*", "∗")))
        if text and (size := node.get("minsize")):
            typst = f"stretch({typst}, size: #{size})"
        elif text and node.get("fence") == "true" and "form" not in node.attrib:
            typst = f"mid({typst})"
        if text in ("|", "‖", "/") and node.get("fence") != "true":
            typst = f'class("normal", {typst})'
        return VARIANTS.get(variant, "{}").format(typst) if text else ""


def _scripts(node: Element, parts: list[str]) -> str:
    base = parts[0] if node.tag.startswith("ms") else f"limits({parts[0]})"
    sides = {"msub": "b", "munder": "b", "msup": "t", "mover": "t"}.get(node.tag, "bt")
    scripts = []
    for side, script in zip(sides, parts[1:], strict=True):
        if side == "t" and (primes := re.fullmatch(r"#math.primes\(\d\);", script)):
            scripts.append(f"tr: {primes[0]}")
        else:
            scripts.append(f"{side}: {script}")
    return f"attach({base}, {', '.join(scripts)})"


def _text(node: Element) -> str:
    return html.unescape(node.text or "")

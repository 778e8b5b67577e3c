"""TeX formulas as Typst math. latex2mathml parses them; whatever it passes over is refused."""

import html
import re
from xml.etree.ElementTree import Element

from latex2mathml.converter import convert_to_element

from ttt_core.support.errors import InputError
from ttt_lab.typeset.literals import string

GLUE = "/**/"  # keeps two tokens apart without adding a space
FENCES = {"p": "()", "b": "[]", "B": (r"\{", r"\}"), "v": "||", "V": (r"\|", r"\|")}
ENVIRONMENTS = {"align*", "array", "cases", "matrix", "smallmatrix"}
# Spellings that latex2mathml gets wrong, and equivalents that it gets right.
REWRITES = (
    (r"\\(?:nonumber|notag)\b|\\(?:begin|end)\{(?:equation|gather|gathered)\*?\}", ""),
    (r"\\(begin|end)\{(?:aligned|align|split|eqnarray\*?)\}", r"\\\1{align*}"),
    (r"\\\\\[[\d.]+[a-z]+\]", r"\\\\"),
    (r"\\\\\s*(?=\\end|$)", ""),
    (r"\\arg\s*(?:\\[,!]\s*)?\\(max|min)(?![a-z])", r"\\arg\1"),
    (r"\\operatorname\*?\{arg(?:\\,|\s)*(max|min)\}", r"\\arg\1 "),
    (r"\\operatorname\*", r"\\operatorname"),
    (r"\\arg(?![a-z])", r"\\operatorname{arg}"),
    (r"\\mathrm\{([A-Za-z])\}", r"{\\mathrm \1}"),
    (r"\\not\s*=", r"\\neq "),
    (r"\\not\s*\\in(?![a-z])", r"\\notin "),
)
VARIANTS = {
    "normal": "upright({})", "italic": "italic({})", "bold": "bold(upright({}))",
    "bold-italic": "bold({})", "double-struck": "bb({})", "script": "cal({})",
    "fraktur": "frak({})", "sans-serif": "sans(upright({}))", "monospace": "mono({})",
}  # fmt: skip
OVER = {
    "^": "hat", "¯": "macron", "―": "overline", "→": "arrow", "~": "tilde", "˙": "dot",
    "¨": "diaer", "ˇ": "caron", "˘": "breve", "´": "acute", "`": "grave", "⏞": "overbrace",
}  # fmt: skip
UNDER = {"―": "underline", "⏟": "underbrace"}
WITH_LIMITS = {"max", "min", "lim", "sup", "inf", "arg\u2009max", "arg\u2009min"}
ARGUMENTS = {
    "mfrac": 2, "mroot": 2, "msub": 2, "msup": 2, "munder": 2, "mover": 2,
    "msubsup": 3, "munderover": 3,
}  # fmt: skip


def to_typst(tex: str, *, display: bool) -> str:
    """What goes between Typst's dollar signs."""
    try:
        source = _prepare(tex)
        try:
            tree = convert_to_element(source, display="block" if display else "inline")
        except Exception as error:  # its many errors share no base class, and have no text
            cause = re.sub(r"(?<!^)(?=[A-Z])", " ", type(error).__name__.removesuffix("Error"))
            raise InputError(f"it can't be parsed ({cause.lower()})") from None
        return _convert(tree)
    except InputError as error:
        raise InputError(f"Can't typeset ${tex.strip()}$: {error}.") from None


def _prepare(tex: str) -> str:
    for pattern, replacement in REWRITES:
        tex = re.sub(pattern, replacement, tex)
    for letter, (left, right) in FENCES.items():
        tex = tex.replace(rf"\begin{{{letter}matrix}}", rf"\left{left}\begin{{matrix}}")
        tex = tex.replace(rf"\end{{{letter}matrix}}", rf"\end{{matrix}}\right{right}")
    for name in re.findall(r"\\begin\{(.*?)\}", tex):
        if name not in ENVIRONMENTS:
            raise InputError(f"the environment {name} is not supported")
    if re.search(r"\\tag(?![a-z])", tex):
        raise InputError(r"the report numbers equations itself, so leave out \tag")
    bare = re.sub(r"\\.", "", tex)
    if "%" in bare:
        raise InputError(r"TeX drops all that follows a %, so write \% for a percent sign")
    if bare.count("{") != bare.count("}"):
        raise InputError("its braces don't match")
    return tex


def _convert(node: Element) -> str:
    if node.tag in ("mi", "mn", "mo", "mtext") and len(node) == 0:
        return _token(node)
    if node.tag == "mtable":
        return _table(node)
    if len(node) != ARGUMENTS.get(node.tag, len(node)):
        raise InputError("a command lacks an argument")
    parts = [_convert(child) or '""' for child in node]
    row = GLUE.join(part for part in parts if part != '""') or '""'
    match node.tag:
        case "mrow" if len(node) == 1 and node[0].tag == "mo":
            return f'class("normal", {row})' if _text(node[0]) in ",.:-−" else row  # as in 19{,}683
        case "mrow" if len(node) and node[0].get("fence") == "true":
            return f"lr({row})"
        case "mstyle" if colour := node.get("mathcolor"):
            if not re.fullmatch("red|blue|green|orange|purple|gray|black|teal|olive", colour):
                raise InputError(f"the colour {colour} is not supported")
            return f"#text(fill: {colour}, ${row}$);"
        case "mstyle" if node.get("displaystyle") == "true":
            return f"display({row})"
        case "mo":
            return f"op({row}, limits: #true)"
        case "mpadded" if node.get("width") == "0":
            raise InputError(r"overprinting, as with \not, is not supported")
        case "math" | "mrow" | "mstyle" | "mpadded" | "mtd":
            return row
        case "mspace" if node.get("linebreak"):
            return " \\ "
        case "mspace":
            width = node.get("width", "0em").replace("negativethinmathspace", "-0.167em")
            return f"#h({width});" if re.fullmatch(r"-?[\d.]+(em|pt|mm|cm|in)", width) else " thin "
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
        case "menclose" if node.get("notation") == "box":
            return f"#box(stroke: 0.5pt, inset: (x: 3pt), outset: (y: 4pt), $display({row})$);"
        case "mover" if node[1].tag == "mo" and _text(node[1]) in OVER:
            return f"{OVER[_text(node[1])]}({parts[0]})"
        case "munder" if node[1].tag == "mo" and _text(node[1]) in UNDER:
            return f"{UNDER[_text(node[1])]}({parts[0]})"
        case "msub" | "msup" | "msubsup" | "munder" | "mover" | "munderover":
            return _scripts(node, parts)
    raise InputError(f"it needs the MathML element {node.tag}, which is not supported")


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


def _table(node: Element) -> str:
    rows = [[_convert(cell) for cell in row] for row in node]
    if node.get("displaystyle") == "true":  # aligned equations
        lines = [" & ".join(f"display({cell})" for cell in row) for row in rows]
        return f"mat(delim: #none, row-gap: #0.6em, {'; '.join(lines)})"
    if "solid" in node.get("columnlines", "") + node.get("rowlines", ""):
        raise InputError("an array can't have rules; use a Markdown table")
    sides = {cell.get("columnalign", "center") for row in node for cell in row}
    side = sides.pop() if len(sides) == 1 else "center"
    body = "; ".join(", ".join(row) for row in rows)
    return f"mat(delim: #none, align: #{side}, column-gap: #1em, {body})"


def _token(node: Element) -> str:
    text = _text(node)
    if node.tag == "mtext":
        text = re.sub(r"\\([&%#_{} ])", r"\1", text.replace("\xa0", " "))
    if command := re.search(r"\\[A-Za-z]+", text):
        raise InputError(f"the command {command[0]} is not supported")
    if node.tag == "mtext":
        if "$" in text:
            raise InputError(r"close \text{...} before going back to math")
        typst = string(text)
    elif node.tag == "mi" and text == "&":
        return "&"
    elif text in ("′", "″", "‴"):
        return f"#math.primes({'′″‴'.index(text) + 1});"
    elif node.tag != "mn" and len(text) > 1 and text[0].isalpha():
        text = text.replace("\\,", "\u2009")
        typst = f"op({string(text)}, limits: #{str(text in WITH_LIMITS).lower()})"
    elif re.fullmatch(r"\d+(\.\d+)?", text):
        typst = text
    else:
        typst = GLUE.join(c if c.isascii() and c.isalnum() else f"\\u{{{ord(c):x}}}" for c in text)
    if text and (size := node.get("minsize")):
        typst = f"stretch({typst}, size: #{size})"
    if text in ("|", "‖", "/") and node.get("fence") != "true":
        typst = f'class("normal", {typst})'
    return VARIANTS.get(node.get("mathvariant", ""), "{}").format(typst) if text else ""


def _text(node: Element) -> str:
    return html.unescape(node.text or "")

"""What HTML holds besides text: formulas, pictures, form fields, and what needs a screen."""

import json
import re
from dataclasses import dataclass, field, replace
from urllib.parse import unquote

from bs4 import Tag
from selectolax.lexbor import LexborNode

from ttt_core.support.errors import InputError
from ttt_lab.typeset import tex
from ttt_lab.typeset.elements import PAGE_BREAK, Content, element, placeholder
from ttt_lab.typeset.formulas import Formula
from ttt_lab.typeset.images import Images, Outside, data_url
from ttt_lab.typeset.limits import USUAL, Limits
from ttt_lab.typeset.macros import Macros
from ttt_lab.typeset.page_breaks import PAGE_BREAK_COMMAND
from ttt_lab.typeset.remarks import Remarks, excerpt
from ttt_lab.typeset.space import TEXT_WIDTH
from ttt_lab.typeset.styles import Style
from ttt_lab.typeset.widgets import Models

ON_SCREEN = {
    "video": "video", "audio": "sound", "iframe": "web page", "embed": "web page",
    "object": "web page", "canvas": "drawing by a script",
}  # fmt: skip
FIELDS = {"input", "select", "progress", "meter"}
EMBEDS = {*ON_SCREEN, *FIELDS, "img", "svg", "math"}
SCREEN_WIDTH = 750  # points: about that of a cell in JupyterLab
LACKS = "This picture lacks"


@dataclass(frozen=True)
class Context:
    """What all of a document's cells share, and what holds for the one that is being read."""

    images: Images
    remarks: Remarks = field(default_factory=Remarks)
    macros: Macros = field(default_factory=Macros)
    alone: bool = False  # a notebook as it is, not a part of a report
    language: str = "python"  # of the code cells
    widgets: Models = field(default_factory=dict)
    attachments: dict[str, dict[str, str]] = field(default_factory=dict)
    limits: Limits = USUAL


def formula(found: Formula, context: Context, *, is_data: bool = False) -> Content:
    if found.tex is None:
        return [found.typed[-1]]
    if PAGE_BREAK_COMMAND.search(found.tex):
        rest = replace(found, tex=PAGE_BREAK_COMMAND.sub(" ", found.tex))
        return [*formula(rest, context, is_data=is_data), element(PAGE_BREAK)]
    labels = tex.LABEL.findall(found.tex)
    anchors: Content = [element("a", id=label) for label in labels]
    # In a program's output, two dollar signs may well be meant as they are.
    tell = context.remarks.note if is_data else context.remarks.fault
    try:
        made = tex.convert(found.tex, context.macros, display=found.display)
    except InputError as error:
        tell(f"Can't typeset ${excerpt(found.tex)}$: {error}.")
        return [*anchors, element("code", [" ".join(found.typed.split())])]
    for complaint in made.complaints:
        tell(f"Can't typeset ${excerpt(found.tex)}$: {complaint}.")
    if is_data and made.complaints:
        return [*anchors, found.typed]
    if not context.alone and tex.TAG.search(found.tex):
        tell(rf"The report numbers equations itself, so leave \tag out of ${excerpt(found.tex)}$.")
    if not made.code:
        return anchors
    node = element("tex", [found.tex], typst=made.code, tag=made.tag)
    if found.display:
        node.attrs |= {"display": "", "labels": json.dumps(made.labels)}
        node["tags"] = json.dumps(made.tags)
        if made.is_numbered_by_line:
            node["by-line"] = ""
    return [*anchors, node]


def picture(
    source: str, context: Context, alt: str = "", width: str = "", height: str = ""
) -> Content:
    """The width and height are lengths of CSS."""
    name = unquote(source.removeprefix("attachment:"))
    shown = "" if source.startswith("data:") else name
    try:
        if source.startswith("attachment:"):
            if not (
                bundle := context.attachments.get(name) or context.attachments.get(source[11:])
            ):
                raise InputError(f"The pasted image {name} isn't in this cell. Paste it in again.")
            source = data_url(*next(iter(bundle.items())))
        tall = None if "%" in height else _points(height)
        image = context.images.add(source, context.remarks.place, _points(width), tall)
    except InputError as error:
        advice = ""
        if isinstance(error, Outside):
            advice = " Copy it into the project."
            if context.alone:
                advice = f' If you trust the notebook, give --pictures-from "{error.folder}".'
        context.remarks.fault(f"{error}{advice}")
        return [placeholder(": ".join(filter(None, ["Picture", alt, excerpt(shown)])))]
    made = element("img", file=image.file, alt=alt, of=shown)
    made["points"], made["tall"] = f"{image.width:.1f}", f"{image.height:.1f}"
    made["share"] = f"{min(1, image.width / (TEXT_WIDTH if '%' in width else SCREEN_WIDTH)):.3f}"
    content: Content = [made]
    if image.lacks:
        context.remarks.note(f"a picture is printed without {excerpt(image.lacks, 100)}.")
        content.append(placeholder(f"{LACKS} {image.lacks}."))
    return content


def embedded(node: LexborNode, style: Style, context: Context) -> Content:
    """What stands on paper for one of the EMBEDS other than an <img>."""
    given = {name: value or "" for name, value in node.attributes.items()}
    if node.tag == "svg":
        if "viewBox" not in given:  # so it isn't scaled, and has a browser's size if it names none
            for side, usual in (("width", 300), ("height", 150)):
                length = style.get(side) or given.get(side, "")
                node.attrs[side] = f"{(_points(length) or 0.75 * usual) / 0.75:.0f}"
        markup = (node.html or "").replace("&nbsp;", "\xa0")
        spaces = {"xmlns": "2000/svg", "xmlns:xlink": "1999/xlink"}
        added = (f' {k}="http://www.w3.org/{v}"' for k, v in spaces.items() if k not in given)
        source = data_url("image/svg+xml", "".join(["<svg", *added, markup[4:]]))
        return picture(source, context, width=style.get("width", ""))
    if node.tag == "math":
        if source_tex := node.css_first('annotation[encoding="application/x-tex"]'):
            return formula(Formula(source_tex.text(), source_tex.text()), context)
        context.remarks.note("a formula in MathML is printed as a row of its symbols.")
        return [node.text(separator=" ", strip=True)]
    if node.tag in FIELDS:
        return _field(node, given)
    first = node.css_first("[src], [data]")
    address = (first.attributes.get("src") or first.attributes.get("data") or "") if first else ""
    return [on_screen(ON_SCREEN[str(node.tag)], context, re.sub("(?s)^data:.*", "", address))]


def on_screen(what: str, context: Context, detail: str = "", *, is_fault: bool = False) -> Tag:
    """Tell of something that paper can't show, and return its placeholder."""
    detail = detail and f": {excerpt(detail)}"
    if is_fault:
        context.remarks.fault(f"A {what} can't be printed{detail}. Show an image instead.")
    else:
        context.remarks.note(f"a {what} can't be printed{detail}.")
    return placeholder(f"A {what}, which can't be printed{detail}")


def _field(node: LexborNode, given: dict[str, str]) -> Content:
    if node.tag == "select":
        chosen = node.css_first("option[selected]") or node.css_first("option")
        return [chosen.text()] if chosen else []
    if given.get("type") in ("checkbox", "radio"):
        return ["☑" if "checked" in given else "☐"]
    is_text = node.tag == "input" and given.get("type") not in ("hidden", "password")
    return [given.get("value") or given.get("placeholder", "")] if is_text else []


def _points(length: str) -> float | None:
    if not (found := re.match(r"\s*(\d{1,5}(?:\.\d+)?)\s*(%|pt|em|rem|cm|mm|in|)", length)):
        return None
    units = {
        "%": TEXT_WIDTH / 100,
        "pt": 1,
        "em": 12,
        "rem": 12,
        "cm": 28.35,
        "mm": 2.835,
        "in": 72,
    }
    return float(found[1]) * units.get(found[2], 0.75)

"""Of an output's forms, the richest that can be printed, by JupyterLab's ranking."""

import json
import re
from dataclasses import dataclass, replace
from html import escape
from typing import Any

from bs4 import Tag

from ttt_core.support.errors import InputError
from ttt_lab.typeset import embeds, terminal
from ttt_lab.typeset.elements import MISSING, WRAPPER, element, is_blank, placeholder
from ttt_lab.typeset.embeds import Context
from ttt_lab.typeset.formulas import LONGEST_FORMULA, Lifted
from ttt_lab.typeset.images import data_url
from ttt_lab.typeset.limits import KEPT, LARGEST_MARKUP, LINE
from ttt_lab.typeset.markdown import to_html
from ttt_lab.typeset.markup import TOO_DEEP, Page
from ttt_lab.typeset.remarks import Remarks
from ttt_lab.typeset.widgets import VIEW as WIDGET

PLAIN, JSON = "text/plain", "application/json"
IMAGES = ("image/svg+xml", "image/png", "image/jpeg", "image/gif", "image/webp", "image/bmp")
FORMS = ("text/html", "text/markdown", "text/latex", *IMAGES, JSON, PLAIN)
# These only make a page do something. Any other type that we don't know is taken for a figure.
SCRIPT = re.compile(r"javascript|colab|_load\.|\+html")
# Plain forms that only say what kind of object there was.
MERE_NAME = re.compile(r"<[^\n]*>|")


@dataclass(frozen=True)
class Piece:
    content: Tag
    into: str | None = None  # "summary", "conclusions" or "conclusions/<topic>"
    is_data: bool = False  # an HTML output, in which brackets may mean anything


@dataclass(frozen=True)
class Trial:
    piece: Piece
    remarks: Remarks
    prefers_plain: bool = False

    @property
    def has_gaps(self) -> bool:
        if any(self.remarks.made) and all("left out" in x.text for x in self.remarks.made):
            return self.prefers_plain  # any other form would be as long
        return self.prefers_plain or self.piece.content.find(MISSING) is not None


def piece_of(*content: Tag) -> Piece:
    return Piece(element(WRAPPER, [x for x in content if x.name != "pre" or not is_blank(x)]))


def read_markdown(text: str, context: Context, *, is_output: bool = False) -> Tag:
    html = to_html(text, formulas := Lifted(), context.remarks)
    return Page(html, context, formulas, is_output=is_output).cleaned()


def richest(data: dict[str, Any], metadata: dict[str, Any], context: Context) -> Piece:
    piece, others = _chosen(data, metadata, context), [kind for kind in data if kind not in FORMS]
    shown = [kind for kind in others if not SCRIPT.search(kind)]
    if shown and not piece.content.find(["img", "table", MISSING]):
        what = "widget" if WIDGET in data else f"figure of type {shown[0]}"
        gap = embeds.on_screen(what, context, is_fault=WIDGET not in data)
        piece.content.append(element("p", [gap]))
    elif any("javascript" in kind for kind in others) and is_blank(piece.content):
        context.remarks.note("a script is passed over.")
    return piece


def _chosen(data: dict[str, Any], metadata: dict[str, Any], context: Context) -> Piece:
    """The first form that prints without a gap. Plain text is poorer than one with gaps."""
    best, failure, remarks = None, None, context.remarks
    for kind in (kind for kind in FORMS[:-1] if kind in data):
        try:
            trial = _tried(
                kind, data[kind], metadata, replace(context, remarks=Remarks(remarks.place))
            )
        except InputError as error:
            failure = failure or error
            continue
        if is_blank(trial.piece.content):
            remarks.made += trial.remarks.made
        elif not trial.has_gaps:
            remarks.made += trial.remarks.made
            return trial.piece
        else:
            best = best or trial
    text = data.get(PLAIN, "")
    says_little = len(data) > 1 and MERE_NAME.fullmatch(text[:1000].strip())
    has_text = not says_little and text.strip() and (WIDGET not in data or context.alone)
    if best and not (has_text and best.prefers_plain):
        remarks.made += best.remarks.made
        gaps = "".join(gap.text for gap in best.piece.content.find_all(MISSING))
        if has_text and best.piece.content.text.strip() == gaps and not best.piece.content.img:
            best.piece.content.insert(0, terminal.printed(text, context.limits, remarks))
        return best.piece
    if has_text:
        if best or failure:
            remarks.note("an output is printed as plain text, not in its richer form.")
        return piece_of(terminal.printed(text, context.limits, remarks))
    if failure and str(failure) == TOO_DEEP:
        raise failure
    if failure:
        remarks.fault(f"An output can't be printed. {failure}")
        return piece_of(element("p", [placeholder("An output that is too large to print")]))
    return piece_of()


def _tried(kind: str, value: Any, metadata: dict[str, Any], context: Context) -> Trial:
    remarks = context.remarks
    if kind == JSON:
        text = json.dumps(value, ensure_ascii=False)
        if len(text) < context.limits.lines * LINE:
            text = json.dumps(value, indent=2, ensure_ascii=False)
        return Trial(piece_of(terminal.printed(text, context.limits, remarks)), remarks)
    if kind in IMAGES:
        given = own if isinstance(own := metadata.get(kind), dict) else metadata
        size = [str(given.get(side, "")) for side in ("width", "height") if "svg" not in kind]
        image = embeds.picture(data_url(kind, value), context, str(given.get("alt", "")), *size)
        return Trial(piece_of(element("p", image)), remarks)
    if len(value) > LARGEST_MARKUP:
        raise InputError(f"It has over {LARGEST_MARKUP:,} characters of {kind}.")
    if kind == "text/html":
        page = Page(value, context, None, is_output=True)
        content = page.cleaned()
        return Trial(Piece(content, is_data=True), remarks, page.folds and not content.img)
    if kind == "text/latex":
        if len(value) > LONGEST_FORMULA:
            raise InputError(f"It has over {LONGEST_FORMULA:,} characters of TeX.")
        html = escape((formulas := Lifted()).lift(_ends(value, context), markdown=False))
        content = Page(html, context, formulas, is_output=True).cleaned()
        return Trial(Piece(content), remarks, context.alone and bool(remarks.faults()))
    content = read_markdown(_ends(value, context), context, is_output=True)
    return Trial(Piece(content, metadata.get("ttt", {}).get("into")), remarks)


def _ends(markdown: str, context: Context) -> str:
    """Markdown is slow to parse, so a long output is cut while it is still text."""
    limits, end = context.limits, 2 * KEPT
    if (lines := markdown.count("\n") + 1) > 4 * limits.rows:
        gap = limits.cut(lines - 2 * end, "line", context.remarks).text
        head, tail = markdown.split("\n", end)[:-1], markdown.rsplit("\n", end)[1:]
        markdown = "\n".join([*head, gap, *tail])
    if len(re.sub(r"base64,[\w+/=]+", "", markdown)) > (most := 20 * limits.elements):
        raise InputError(f"It has over {most:,} characters of Markdown.")
    return markdown

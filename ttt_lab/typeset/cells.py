"""What each cell gives to a document: its Markdown, or its code and its outputs."""

import re
from collections.abc import Iterator
from dataclasses import replace

from nbformat import NotebookNode

from ttt_lab.typeset import outputs
from ttt_lab.typeset.elements import PAGE_BREAK, WRAPPER, element
from ttt_lab.typeset.embeds import Context
from ttt_lab.typeset.forms import Piece, read_markdown
from ttt_lab.typeset.limits import USUAL, WHOLE, WHOLE_TAG
from ttt_lab.typeset.page_breaks import PAGE_BREAK_COMMAND
from ttt_lab.typeset.tags import PROMPT, SHOW_CODE, SUMMARY, is_empty_discussion, is_try_it, tags

QUARTO = {
    "raw": re.compile(r"\A\s*---\s*\n(?s:.*?)^(title|format|author):", re.MULTILINE),
    "markdown": re.compile(r"^:::+ *\{?[.#]?\w", re.MULTILINE),
    "code": re.compile(r"\A\s*#\| *[\w-]+:"),
}


def pieces(cell: NotebookNode, context: Context) -> Iterator[Piece]:
    if not context.alone and (is_try_it(cell) or is_empty_discussion(cell)):
        return
    if context.alone and _has_quarto_options(cell):
        context.remarks.note("Quarto's options are not read, and are printed as typed.")
    limits = WHOLE if WHOLE_TAG in tags(cell) else USUAL
    context = replace(context, attachments=cell.get("attachments", {}), limits=limits)
    if cell.metadata.get("transient", {}).get("remove_source"):  # as nbconvert marks it
        yield from outputs.pieces(cell.get("outputs", []), cell.source, context)
    elif cell.cell_type == "markdown" and _is_colab_badge(cell):
        context.remarks.note("Colab's badge is left out.")
    elif cell.cell_type == "markdown":
        text = cell.source if context.alone else cell.source.replace(PROMPT, "")
        yield Piece(read_markdown(text, context), into=SUMMARY if SUMMARY in tags(cell) else None)
    elif cell.cell_type != "code":
        yield from _raw(cell.source)
    else:
        if SHOW_CODE in tags(cell) or context.alone:
            count = cell.get("execution_count") if context.alone else None
            yield from _verbatim(cell.source, context.language, f"[{count}]" if count else None)
        yield from outputs.pieces(cell.outputs, cell.source, context)


def _is_colab_badge(cell: NotebookNode) -> bool:
    is_marked = cell.metadata.get("id") == "view-in-github"
    return is_marked and not re.sub("<[^>]*>", "", cell.source).strip()


def _has_quarto_options(cell: NotebookNode) -> bool:
    return cell.cell_type in QUARTO and bool(QUARTO[cell.cell_type].search(cell.source))


def _raw(text: str) -> Iterator[Piece]:
    """Typewriter text, but for the lines that only ask for a new page."""
    first, *rest = re.split(rf"(?m)^[ \t]*{PAGE_BREAK_COMMAND.pattern}\s*?$", text)
    yield from _verbatim(first)
    for part in rest:
        yield Piece(element(WRAPPER, [element(PAGE_BREAK)]))
        yield from _verbatim(part)


def _verbatim(text: str, language: str | None = None, prompt: str | None = None) -> Iterator[Piece]:
    if text.strip():
        yield Piece(element(WRAPPER, [element("pre", [text], language=language, prompt=prompt)]))

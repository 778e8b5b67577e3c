"""Cells in, PDF and HTML out. A report with faults is refused; a notebook alone gets notes."""

import io
import re
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import takewhile
from pathlib import Path

import typst
from nbformat import NotebookNode

from ttt_core.support.errors import InputError
from ttt_lab.support.files import write_scratch
from ttt_lab.typeset import inserts
from ttt_lab.typeset.blocks import Block
from ttt_lab.typeset.book import Book
from ttt_lab.typeset.compiler import Compiler, awaited, unescaped
from ttt_lab.typeset.document import Document, TitlePage, assemble, is_map
from ttt_lab.typeset.embeds import Context
from ttt_lab.typeset.floats import with_floats
from ttt_lab.typeset.fonts import BUNDLED
from ttt_lab.typeset.images import Images
from ttt_lab.typeset.literals import array, string
from ttt_lab.typeset.references import References
from ttt_lab.typeset.remarks import Faults, Remarks, excerpt
from ttt_lab.typeset.widgets import Models
from ttt_lab.typeset.writer import Writer, alert_around

HERE = Path(__file__).parent
TEMPLATES = ("template.typ", "fitting.typ", "template.css", "book.typ")
MOST_RETRIES = 4
NO_FONT = "No font at hand has"
# What Typst says of a part of a document only because the rest is missing.
OUT_OF_CONTEXT = re.compile(r"label `<.*>` does not exist")


@dataclass(frozen=True, kw_only=True)
class Options:
    folder: Path  # where the paths of images start
    picture_folders: Sequence[Path]  # a notebook may name any file, but gets only those in here
    about: TitlePage
    alone: bool = False  # one notebook as JupyterLab shows it, not a report
    book: Book | None = None  # single-spaced and in chapters, as no report is
    language: str = "python"
    widgets: Models = field(default_factory=dict)
    single_spaced: bool = False
    with_html: bool = True
    worksheet: bool = False  # no list of contents, and each figure stays above the text after it
    fonts: Sequence[Path] = ()  # further files, for the characters that ours lack
    bibliography: Sequence[Path] = ()
    # HTML for the web page alone, by the label of the heading whose section it ends. It is not
    # cleaned, so it comes from the caller and never from a notebook.
    inserts: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Typeset:
    pdf: bytes
    html: str
    document: Document
    images: list[Path]  # the files that were read


@dataclass(frozen=True)
class Line:
    code: str
    place: str = ""  # none for the template's own
    block: Block | None = None


def typeset(cells: Sequence[NotebookNode], options: Options) -> Typeset:
    context = Context(
        Images(options.folder, options.picture_folders),
        alone=options.alone,
        language=options.language,
        widgets=options.widgets,
    )
    document, references = assemble(cells, context), References(options.bibliography)
    lines = _lines(document, options, references)
    files = {path.name: path.read_bytes() for path in map(HERE.joinpath, TEMPLATES)}
    files |= {
        f"fonts/{n}{x.suffix}": x.read_bytes() for n, x in enumerate([*BUNDLED, *options.fonts])
    }
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        for name, content in (context.images.files | files).items():
            write_scratch(Path(scratch, name), content)
        flags = {"alone": options.alone, "single": options.single_spaced, "book": options.book}
        compiler = Compiler(Path(scratch), {"flags": " ".join(x for x in flags if flags[x])})
        texts = lines + [Line(source.node.text, source.place) for source in references.listed()]
        texts += [Line(text, place) for place, text in context.images.texts]
        compiler.inputs["lacking"] = _lacking(texts, compiler, document.remarks, options.alone)
        try:
            pdf, html = _compiled(lines, compiler, options)
        except typst.TypstError as error:
            lines = _mended(lines, compiler, document.remarks, options, error)
            pdf, html = _compiled(lines, compiler, options) if options.alone else (b"", "")
    if not options.alone and (faults := document.remarks.faults()):
        raise Faults(faults)
    return Typeset(
        pdf, inserts.filled(html, list(options.inserts.values())), document, context.images.sources
    )


def _lines(document: Document, options: Options, references: References) -> list[Line]:
    about, book = options.about, options.book
    writer = Writer(document, references, alone=options.alone, book=book)
    is_short = options.alone or bool(book and book.is_one_notebook)

    may_float = not (options.alone or options.worksheet)

    def written(blocks: list[Block], *, floats: bool = may_float) -> list[Line]:
        if floats:
            codes = list(with_floats(blocks, writer))
        else:
            codes = [writer.widened(block, writer.write(block)) for block in blocks]
        for n in range(len(blocks)):
            if alert := alert_around(blocks, n):
                codes[n] = f"#{alert}[{codes[n]}]"
        for n, slot in inserts.slots(blocks, list(options.inserts)):
            codes[n] += slot
        return [Line(code, block.place, block) for code, block in zip(codes, blocks, strict=True)]

    def in_chapters(blocks: list[Block], book: Book | None) -> Iterator[Line]:
        openings = book.openings(blocks) if book else [""] * len(blocks)
        for opening, line in zip(openings, written(blocks), strict=True):
            yield from [Line(opening), line] if opening else [line]

    fields = {name: getattr(about, name) for name in ("title", "author", "course", "date")}
    fields["paper"] = "us-letter" if about.paper == "letter" else about.paper
    fields |= {"subtitle": book.subtitle} if book else {}
    title_page = ", ".join(f"{name}: {string(value)}" for name, value in fields.items())
    lines = [Line('#import "template.typ": *')]
    lines += [Line(f"#show: report.with(({title_page}))", "" if options.alone else about.place)]
    contents = [] if is_short or options.worksheet else [Line("#contents()")]
    openings = {"#summary()": document.summary}
    if book and not is_short and any(map(is_map, document.summary)):
        preface = list(takewhile(lambda block: not is_map(block), document.summary))
        openings = {"#preface()": preface, "#volume-map()": document.summary[len(preface) :]}
    summary = []
    for opening, blocks in openings.items():
        if blocks:
            summary += [Line(opening), *written(blocks, floats=False)]
    lines += contents + summary if book else summary + contents
    lines += in_chapters(document.body, book)
    # It is lettered from A whatever is left out, and it may cite too.
    appendix = list(in_chapters(document.appendix, book and replace(book, chapters_before={})))
    if references.cited:
        lines += [Line("#new-chapter()")] if book and not is_short else []
        lines += [Line(f"#references({array(writer.references(references.listed()))})")]
    if appendix:
        lines += [Line("#show: appendix"), *appendix]
    return lines


def _source(lines: Sequence[Line]) -> str:
    return "\n\n".join(line.code for line in lines)


def _lacking(texts: list[Line], compiler: Compiler, remarks: Remarks, alone: bool) -> str:
    """Tell of the characters that no font has, and return them; template.typ prints a box."""
    used: dict[str, set[str]] = {}
    for line in (line for line in texts if line.place):
        used.setdefault(line.place, set()).update(re.findall("[^\0-~]", unescaped(line.code)))
    lacking = compiler.lacking(set().union(*used.values()))
    for place, characters in used.items():
        if found := sorted(characters & lacking):
            found = sorted(lacking) if alone else found  # so that one note serves all the cells
            named = ", ".join(f"{x} (U+{ord(x):04X})" for x in found[:5])
            more = f" and {len(found) - 5:,} more characters" if len(found) > 5 else ""
            with remarks.at(place):
                remarks.fault(f"{NO_FONT} {named}{more}. Install one, such as a Noto font.")
    return "".join(sorted(lacking))


def _compiled(lines: list[Line], compiler: Compiler, options: Options) -> tuple[bytes, str]:
    source = _source(lines)
    html = compiler.start(source, "html") if options.with_html else None
    pdf = compiler.run(source, "pdf", _floats(source, compiler) if "#floating(" in source else "")
    return pdf, awaited(html).decode() if html else ""


def _floats(source: str, compiler: Compiler) -> str:
    """Which floats move; see `floating` in the template."""
    from pypdf import PdfReader  # which a notebook alone needn't wait for

    early: list[str] = []
    while True:
        about = PdfReader(io.BytesIO(compiler.run(source, "floats", " ".join(early)))).metadata
        told = ((about and about.keywords) or "").split()
        # Now and then a heading moves on without its figure, which changes all the pages after it.
        first = [word for word in told if word.startswith("early:") and word not in early][:1]
        if not first or len(early) == MOST_RETRIES:
            return " ".join(early + told)
        early += first


def _mended(
    lines: list[Line],
    compiler: Compiler,
    remarks: Remarks,
    options: Options,
    error: typst.TypstError,
) -> list[Line]:
    """Tell which blocks Typst fails on, and put their plain text in their place."""

    def failing(part: list[Line]) -> Iterator[tuple[Line, str]]:
        """An error during layout doesn't say where it came from, so halve until it is found."""
        source = _source([*lines[:2], *part])
        targets = ("pdf", "html") if options.with_html else ("pdf",)
        found = (x for target in targets for x in compiler.errors(source, target))
        cause = next((x for x in found if not OUT_OF_CONTEXT.search(x)), None)
        if cause and len(part) == 1:
            yield part[0], cause.removeprefix("assertion failed: ")
        elif cause and part:
            yield from failing(part[: len(part) // 2])
            yield from failing(part[len(part) // 2 :])

    if not (causes := dict(failing([line for line in lines if line.block]))):
        raise InputError(f"It can't be typeset: {excerpt(error.message)}") from None
    instead = " It is printed as plain text." if options.alone else ""
    for line, cause in causes.items():
        with remarks.at(line.place):
            remarks.fault(f"{excerpt(cause).rstrip('.')}.{instead}")
    return [_as_text(line) if line in causes else line for line in lines]


def _as_text(line: Line) -> Line:
    nodes = (line.block.node, line.block.caption) if line.block else ()
    text = " ".join(" ".join(node.get_text(" ").split()) for node in nodes if node)
    labels = "".join(
        f"#metadata(none) {x}" for x in re.findall(r"<part-\d+>$|(?<=\) )<part-\d+>", line.code)
    )
    return replace(line, code=f"{labels} #missing(loose({string(f'[Not typeset] {text}')}))")

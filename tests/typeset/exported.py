"""Cells, typeset as a whole report or as a notebook alone."""

import io
import re
import sys
from functools import cached_property
from pathlib import Path

from bs4 import BeautifulSoup
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output
from PIL import Image
from pypdf import PdfReader

from ttt_lab.printing.exporter import ReportExporter
from ttt_lab.typeset.document import TitlePage
from ttt_lab.typeset.typeset import Options

NO_PROJECT = Path(sys.base_prefix)  # a folder with no settings.toml or references.bib above it


class Exported:
    def __init__(self, *cells, folder=".", bibliography=(), inserts=(), **about):
        options = Options(
            folder=Path(folder),
            picture_folders=[Path(folder)],
            about=TitlePage(**about),
            bibliography=bibliography,
            inserts=dict(inserts),
        )
        self._export(ReportExporter(), notebook_of(cells), {"report": options})

    def _export(self, exporter, notebook, given):
        self.bytes, resources = exporter.from_notebook_node(notebook, given)
        made = resources["typeset"]
        self.document, self.html = made.document, BeautifulSoup(made.html, "html.parser")
        self.pdf = PdfReader(io.BytesIO(self.bytes))

    @cached_property
    def pages(self):
        texts = (page.extract_text().replace("\u2060", "") for page in self.pdf.pages)  # a joiner
        return [" ".join(text.split()) for text in texts]

    @property
    def text(self):
        return " ".join(self.pages)

    def lines(self, word):
        """The page, height and font size of each piece of text that has this word."""
        found = []
        for number, page in enumerate(self.pdf.pages):

            def visit(text, outer, inner, _font, size, number=number):
                if word in text:
                    height = round(outer[5] + inner[5] * outer[3], 2)
                    found.append((number, height, round(size * abs(outer[0] * inner[0]), 2)))

            page.extract_text(visitor_text=visit)
        return found


class Alone(Exported):
    def __init__(self, *cells, folder=NO_PROJECT, notebook=None, **traits):
        given = {"metadata": {"path": str(folder)}}
        exporter = ReportExporter(**{"with_html": True, **traits})
        self._export(exporter, notebook or notebook_of(cells), given)
        self.notes = "\n".join(self.document.notes)
        self.formulas = list(map(structure, self.html("math")))

    @property
    def pictures(self):
        return sum(len(page.images) for page in self.pdf.pages)


def notebook_of(cells, **metadata):
    cells = [new_markdown_cell(cell) if isinstance(cell, str) else cell for cell in cells]
    return new_notebook(cells=cells, metadata=metadata)


def shown(data, **metadata):
    return new_code_cell(
        "hidden_code()", outputs=[new_output("display_data", data, metadata=metadata)]
    )


def png():
    file = io.BytesIO()
    Image.new("RGB", (30, 20), "teal").save(file, "png")
    return file.getvalue()


def printed(*texts, name="stdout", **metadata):
    outputs = [new_output("stream", name=name, text=text) for text in texts]
    return new_code_cell(outputs=outputs, metadata=metadata)


def structure(node):
    """MathML as text, with each element that arranges its children written as a call."""
    if not (children := node.find_all(recursive=False)):
        text = re.sub(r"[\s\ufe00\ufe01]", "", node.text)
        return text if node.get("mathvariant") == "normal" else text.replace("d", "𝑑")
    parts = list(map(structure, children))
    is_row = node.name in ("math", "mrow", "mstyle", "mtd")
    return "".join(parts) if is_row else f"{node.name[1:]}({'|'.join(parts)})"

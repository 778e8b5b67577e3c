"""`ttt pdf` and `jupyter nbconvert --to PDF_without_LaTeX`, outside any project."""

import json
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_output
from pypdf import PdfReader
from typeset.exported import notebook_of

from ttt_lab.cli import main

BY_TAG = "--TagRemovePreprocessor.remove_{}_tags"


@pytest.fixture(autouse=True)
def homework(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    saved = [new_output("stream", name="stdout", text="saved")]
    cells = [
        new_markdown_cell("draft", metadata={"tags": ["a"]}),
        new_code_cell("print(6 * 7)", outputs=saved, execution_count=3, metadata={"tags": ["b"]}),
        "![](no.png)",
    ]
    nbformat.write(notebook_of(cells), "my work.ipynb")


def text_of(path="my work.pdf"):
    text = " ".join(page.extract_text() for page in PdfReader(path).pages)
    return " ".join(text.partition("[Picture")[0].split())


def nbconvert(*arguments):
    command = [sys.executable, "-m", "nbconvert", "--to", "PDF_without_LaTeX", *arguments]
    return subprocess.run(command, capture_output=True, text=True, check=False)


@pytest.mark.parametrize(
    ("switches", "text"),
    [
        ([], "draft [3] print(6 * 7) saved"),
        (["--no-input"], "draft saved"),
        (["--no-prompt"], "draft print(6 * 7) saved"),
        (["--execute", "--no-input"], "draft 42"),
        ([BY_TAG.format("cell") + "=a"], "[3] print(6 * 7) saved"),
        ([BY_TAG.format("input"), "b"], "draft saved"),
        ([BY_TAG.format("all_outputs") + "=b"], "draft print(6 * 7)"),
        (
            ["--TemplateExporter.exclude_markdown=False", "--paper", "Letter"],
            "draft [3] print(6 * 7) saved",
        ),
    ],
)
def test_switches(switches, text, capsys):
    before = Path("my work.ipynb").read_bytes()
    assert main(["pdf", *switches, "my work.ipynb"]) == 0
    assert text_of().replace(" ", "") == text.replace(" ", "")
    assert PdfReader("my work.pdf").pages[0].mediabox.height == pytest.approx(
        792 if "Letter" in switches else 842, abs=1
    )
    note, wrote = capsys.readouterr().out.splitlines()
    assert note.startswith("Note: cell 3: Can't read the image") and wrote == "Wrote my work.pdf."
    assert Path("my work.ipynb").read_bytes() == before


def test_nbconvert_gives_the_same_pdf_and_notes():
    done = nbconvert("my work.ipynb")
    assert done.returncode == 0 and "cell 3: Can't read the image" in done.stderr
    assert main(["pdf", "my work.ipynb", "-o", "new/other.pdf"]) == 0
    assert Path("my work.pdf").read_bytes() == Path("new/other.pdf").read_bytes()


def test_nbconvert_refuses_in_a_line():
    nbformat.write(notebook_of(["<div>" * 1200]), "deep.ipynb")
    done = nbconvert("deep.ipynb")
    assert done.returncode == 1 and done.stderr.splitlines()[1:] == [
        "Error: cell 1: Its HTML is nested more than 100 deep, which is the limit."
    ]


def test_single_spacing_takes_fewer_pages():
    nbformat.write(notebook_of(["word " * 1500]), "long.ipynb")
    assert main(["pdf", "long.ipynb"]) == main(
        ["pdf", "long.ipynb", "--single-spaced", "-o", "a.pdf"]
    )
    assert len(PdfReader("a.pdf").pages) < len(PdfReader("long.pdf").pages)


@pytest.mark.parametrize(
    ("content", "arguments", "cause"),
    [
        ("", [], "damaged or cut short"),
        ("[1]", [], "a notebook's fields"),
        ("{}", [], "a notebook's fields"),
        ('{"nbformat": 4, "cells": [{"cell_type": "code", "outputs": 3}]}', [], "outputs is"),
        ("{\n<<<<<<< HEAD\n}", [], "merge conflict"),
        (notebook_of(["a"]), ["-o", "my work.ipynb"], "is there already"),
        (notebook_of(["a", new_code_cell("1 / 0")]), ["--execute"], "cell 2: ZeroDivisionError"),
        (notebook_of([], kernelspec={"name": "gone", "display_name": ""}), ["--execute"], "gone"),
        (notebook_of([]), [BY_TAG.format("cel"), "a"], "nearest is " + BY_TAG.format("cell")),
        (notebook_of(["a"]), ["--RegexRemovePreprocessor.patterns=("], "pattern"),
        (notebook_of([]), ["--TemplateExporter.exclude_input=perhaps"], "perhaps"),
    ],
)
def test_a_refusal_is_a_line_or_two(content, arguments, cause, capsys):
    Path("bad.ipynb").write_text(content if isinstance(content, str) else json.dumps(content))
    assert main(["pdf", "bad.ipynb", *arguments]) == 1
    error = capsys.readouterr().err
    assert cause in error and error.count("\n") <= 2 and not list(Path().glob("*.pdf"))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    "content",
    [
        {"nbformat": 4, "cells": [{"cell_type": "markdown", "source": ["caf", "é"], "id": 1}]},
        {"nbformat": 4, "cells": [{"cell_type": "code", "source": None, "outputs": [
            {"output_type": "stream", "text": "café", "metadata": {"tags": []}}]}]},
        {"nbformat": 3, "nbformat_minor": 0, "metadata": {}, "worksheets": [{"cells": [
            {"cell_type": "heading", "level": 1, "source": "café", "metadata": {}}]}]},
    ],
)  # fmt: skip
def test_notebooks_as_other_programs_save_them(content, encoding):
    Path("my work.ipynb").write_text(json.dumps(content, ensure_ascii=False), encoding)
    for switches in ([], ["--no-prompt"]):
        assert main(["pdf", "my work.ipynb", *switches]) == 0 and text_of() == "café 1"


def test_several_notebooks_each_get_a_pdf_even_if_one_is_damaged(capsys):
    Path("bad.ipynb").write_text("{")
    nbformat.write(notebook_of(["second"]), "other.ipynb")
    assert main(["pdf", "*.ipynb", "other.ipynb", "-o", "out"]) == 1
    assert sorted(path.name for path in Path("out").glob("*.pdf")) == ["my work.pdf", "other.pdf"]
    assert text_of("out/other.pdf") == "second 1"
    said = capsys.readouterr()
    assert "Note: my work.ipynb, cell 3" in said.out and "Printed 2 of 3" in said.out
    assert said.err.startswith("Error in bad.ipynb")
    assert main(["pdf", "my work.ipynb", "other.ipynb"]) == 0 and Path("other.pdf").is_file()


@pytest.mark.parametrize(("output", "cause"), [("all.pdf", "a folder"), ("out", "Both")])
def test_no_two_notebooks_share_a_pdf(output, cause, capsys):
    Path("b").mkdir()
    nbformat.write(notebook_of(["second"]), "b/my work.ipynb")
    assert main(["pdf", "my work.ipynb", "b/my work.ipynb", "-o", output]) == 1
    assert cause in capsys.readouterr().err and not list(Path().rglob("*.pdf"))

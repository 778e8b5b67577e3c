import re
from dataclasses import fields
from pathlib import Path

import pytest
from nbformat.v4 import new_markdown_cell, new_notebook

import ttt_core as ttt
from ttt_core import notebook as nb
from ttt_core.learning.settings_file import TABLES
from ttt_core.report.exporter import ReportExporter

ROOT = Path(__file__).parents[1]
PAGES = {
    p.name: p.read_text(encoding="utf-8") for p in (ROOT / "README.md", *ROOT.glob("docs/*.md"))
}


def examples(language, text):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```", text)


@pytest.mark.parametrize("page", [name for name in PAGES if examples("python", PAGES[name])])
def test_python_examples_run(page, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    for code in examples("python", PAGES[page]):
        exec(code, {})
    assert capsys.readouterr().out


def test_the_markdown_example_typesets():
    cells = [new_markdown_cell(text) for text in examples("markdown", PAGES["writing.md"])]
    html = ReportExporter().from_notebook_node(new_notebook(cells=cells))[1]["html"]
    assert "Table 1 follows from Equation 1" in " ".join(re.sub("<.*?>", "", html).split())


def test_every_public_name_and_setting_is_documented():
    assert [
        n for n in (*ttt.__all__, *nb.__all__) if not re.search(rf"\b{n}\b", PAGES["api.md"])
    ] == []
    keys = [spec.name for table in TABLES.values() for spec in fields(table)]
    assert [key for key in keys if f"`{key}`" not in PAGES["settings.md"]] == []

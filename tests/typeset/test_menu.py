"""File > Save and Export Notebook As, in a real JupyterLab."""

import io
import json
from pathlib import Path

import pytest
from pypdf import PdfReader
from typeset.exported import notebook_of, png

from ttt_lab.cli import lab, main

OURS = "PDF_without_LaTeX"


@pytest.fixture
def notebook(project):
    kernel = {"name": "python3", "display_name": "Python 3"}
    content = notebook_of(["My answer is $x^2$.", "![](../plot.png)"], kernelspec=kernel)
    (project / "notebooks/01_my work.ipynb").write_text(json.dumps(content))
    content.cells[0].metadata.tags = None  # as some programs save it
    (project / "notebooks/odd.ipynb").write_text(json.dumps(content))
    (project / "plot.png").write_bytes(png())
    return "01_my work"


@pytest.fixture
def run_all():
    return lambda page: page.wait_for_function("!!window.jupyterapp?.shell.currentWidget")


def opened_menu(page):
    """JupyterLab fills it only once the server has listed its exporters."""
    menu = page.locator("#jp-mainmenu-file-notebookexport")
    for _ in range(60):
        page.get_by_role("menuitem", name="File", exact=True).click()
        page.locator(".lm-Menu-itemLabel", has_text="Save and Export Notebook").click()
        page.wait_for_timeout(500)
        if menu.get_by_text("Markdown").is_visible():
            break
        page.mouse.click(900, 900)
    return menu


def test_the_menu_downloads_what_the_command_prints(page, project, tmp_path):
    page.wait_for_selector(".jp-MarkdownOutput >> text=My answer is")
    menu = opened_menu(page)
    entries = menu.locator(".lm-Menu-itemLabel").all_inner_texts()
    assert ("PDF" in entries) == ("PDFExporter" not in lab._exporters_that_would_fail())
    assert not [entry for entry in entries if "-" in entry]  # the server's route would refuse it

    with page.expect_download() as started:
        menu.get_by_text(OURS).click()
    download = started.value
    assert download.suggested_filename == "01_my work.pdf"
    (printed,) = PdfReader(download.path()).pages
    assert "My answer is" in printed.extract_text() and len(printed.images) == 1
    source = project / "notebooks/01_my work.ipynb"
    assert main(["pdf", str(source), "-o", str(tmp_path / "a.pdf")]) == 0
    assert Path(download.path()).read_bytes() == (tmp_path / "a.pdf").read_bytes()

    route = download.url.replace("01_my%20work", "odd")
    repaired = PdfReader(io.BytesIO(page.request.get(route, headers={"Referer": page.url}).body()))
    assert repaired.pages[0].extract_text() == printed.extract_text()

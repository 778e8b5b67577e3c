"""A notebook may name any file, but gets only the pictures that JupyterLab would serve."""

import os
from pathlib import Path

import nbformat
import pytest
from PIL import Image
from pypdf import PdfReader
from typeset.exported import Alone, notebook_of, png, shown

from ttt_lab.cli import main


@pytest.fixture(autouse=True)
def folders(tmp_path, monkeypatch):
    for name in ("private", "course", "course/work", "course/work/.hidden", "elsewhere"):
        (tmp_path / name).mkdir()
        (tmp_path / name / "a.png").write_bytes(png())
    monkeypatch.chdir(tmp_path / "elsewhere")


def printed_pictures(markdown, *flags):
    nbformat.write(notebook_of([markdown]), "../course/work/hw.ipynb")
    assert main(["pdf", "../course/work/hw.ipynb", *flags]) == 0
    return [x.image for x in PdfReader("../course/work/hw.pdf").pages[0].images]


@pytest.mark.parametrize("flags", [[], ["--no-prompt"]])
@pytest.mark.parametrize(
    ("name", "alone", "in_project"),
    [
        ("a.png", True, True),
        ("../a.png", False, True),
        ("../../elsewhere/a.png", True, False),
        ("../../private/a.png", False, False),
        ("..%2F..%2Fprivate/a.png", False, False),
        ("..\\..\\private\\a.png", False, False),
        ("TOP/private/a.png", False, False),
        (".hidden/a.png", False, False),
    ],
)
def test_where_pictures_may_come_from(name, alone, in_project, flags, tmp_path, capsys):
    markdown = f'<img src="{name.replace("TOP", tmp_path.as_posix())}">'
    for is_allowed in (alone, in_project):
        assert len(printed_pictures(markdown, *flags)) == is_allowed
        assert ("--pictures-from" in capsys.readouterr().out) != is_allowed
        assert (
            "[Picture" in PdfReader("../course/work/hw.pdf").pages[0].extract_text()
        ) != is_allowed
        Path("../course/settings.toml").touch()


@pytest.mark.parametrize("flags", [[], ["--no-prompt"]])
def test_the_flag_allows_a_folder(flags):
    assert printed_pictures("![](../../private/a.png)", "--pictures-from", "../private", *flags)


@pytest.mark.skipif(os.name == "nt", reason="making a link takes special rights there")
def test_a_link_counts_where_it_leads_to(tmp_path):
    Path("../course/work/b.png").symlink_to(tmp_path / "private/a.png")
    assert not printed_pictures("![](b.png)")


@pytest.mark.parametrize(
    "part", ['<image href="¤"/>', '<filter id="f"><feImage href="¤"/></filter>']
)
def test_a_drawing_cannot_fetch_one_either(part, tmp_path):
    part = part.replace("¤", (tmp_path / "private/a.png").as_posix())
    shape = '<rect width="30" height="20" filter="url(#f)"/>'
    Path("../course/work/a.svg").write_text(
        f'<svg xmlns="http://www.w3.org/2000/svg" width="30" height="20">{part}{shape}</svg>'
    )
    teal = Image.new("RGB", (1, 1), "teal").getpixel((0, 0))
    for picture in printed_pictures("![](a.svg)"):
        assert picture.convert("RGB").getpixel((picture.width // 2, picture.height // 2)) != teal


def test_a_tiny_picture_hides_no_large_one():
    Image.effect_noise((900, 600), 50).save("../course/work/b.png")
    (tiny,) = printed_pictures('<img src="b.png" width=1 height=1>')
    (usual,) = printed_pictures('<img src="b.png" width=300>')
    assert tiny.width < 10 and usual.size == (900, 600)


def test_a_drawings_label_that_is_cut_short_gets_a_note():
    def label(html, plain):
        inside = f'<foreignObject requiredExtensions="a"><p>{html}</p></foreignObject>'
        return f'<switch>{inside}<text y="20">{plain}</text></switch>'

    complaint = '<switch><g requiredFeatures="a"/><a><text y="40">No viewer</text></a></switch>'
    parts = label("release year", "rele...") + label("name", "name") + complaint
    made = Alone(shown({"image/svg+xml": f'<svg xmlns="http://www.w3.org/2000/svg">{parts}</svg>'}))
    assert made.notes == "cell 1: a picture is printed without its text “release year”."
    assert "name" in made.text and "viewer" not in made.text

"""The companion volume's look, and what an excerpt says of the rest."""

import io
from itertools import pairwise
from pathlib import Path

import pytest
from bs4 import BeautifulSoup
from nbformat.v4 import new_code_cell
from pypdf import PdfReader
from typeset.exported import Exported, notebook_of, shown

from ttt_lab.typeset.book import Book, excerpt_of
from ttt_lab.typeset.document import TitlePage
from ttt_lab.typeset.remarks import Faults
from ttt_lab.typeset.typeset import Options, typeset

OTHER = [
    '<a id="luck"></a>\n# Luck\n\n## The game\n\n<a id="sum"></a>\n$$1 + 1$$',
    new_code_cell('nb.table(frame, "odds", "The odds.")\nnb.figure(x, f"deck-{n}", "A deck.")'),
    new_code_cell('for name in ("hit", "stand"):\n    nb.figure(plots[name], name, name)'),
    new_code_cell('study.show("loop", "The loop.")\nstudy.compare("higher", "no focus")'),
]


class Bound(Exported):
    """Notebooks as a book, or the one with the number `only` as an excerpt."""

    def __init__(self, *notebooks, only=None):
        cells = {str(n): notebook_of(each).cells for n, each in enumerate(notebooks, 1)}
        for name, each in cells.items():
            for cell in each:
                cell.metadata["ttt_place"] = f"{name}, cell 1"
        book = excerpt_of(cells, [str(only)]) if only else Book()
        printed = cells[str(only)] if only else [cell for each in cells.values() for cell in each]
        made = typeset(
            printed,
            Options(folder=Path(), picture_folders=[], about=TitlePage(title="Tales"), book=book),
        )
        self.pdf, self.html = (
            PdfReader(io.BytesIO(made.pdf)),
            BeautifulSoup(made.html, "html.parser"),
        )
        self.pages = [" ".join(page.extract_text().split()) for page in self.pdf.pages]


def test_a_book_is_single_spaced_and_the_report_is_not():
    cells = ["# One", *[r"word word $Q^2$ word `x` " * 12] * 3]
    for made, size, step in ((Bound(cells), 11.5, 14.5), (Exported(*cells), 12, 24)):
        lines = made.lines("word")
        assert {each for _, _, each in lines} == {size}
        assert {round(b - a, 1) for a, b in pairwise(sorted({y for _, y, _ in lines}))} == {step}


def test_a_chapter_opens_a_page_and_heads_the_next_ones():
    book = Bound(["# Luck[^a]\n\n[^a]: Aside.", "## Dice", "word " * 900], ["# Skill", "Short."])
    title, first, second, last = book.pages
    assert "Contents" in title and "Dice 2" in title and "Skill 4" in title
    assert first.count("Luck") == last.count("Skill") == second.count("Luck") == 1
    assert second.lower().startswith("chapter 1 luck word")
    assert sum(page.count("Aside") for page in book.pages) == 1


def test_a_study_alone_starts_below_the_title_and_keeps_its_number():
    (page,) = Bound(OTHER, ["# Skill\n\n## Chess\n\nShort."], only=2).pages
    assert "Chapter 2 of the full volume" in page and "2.1 Chess" in page
    assert "Contents" not in page


def test_code_has_as_much_room_as_in_the_report():
    line = "ab " * 28 + "end"
    assert len({y for _, y, _ in Bound([f"```\n{line}\n```"]).lines("ab")}) == 1


def test_a_long_table_runs_on_under_its_caption():
    rows = "".join(f"| row {n} | 1 |\n" for n in range(60))
    pages = Bound(["# One", "word " * 200, f"| a | b |\n|-|-|\n{rows}\nTable: Long."]).pages
    assert "Long." in pages[1] and "row 0" in pages[1] and "row 59" in pages[-1]


def test_links_to_what_is_left_out_print_as_words():
    where = "Chapter 1 of the full volume"
    links = {
        "See [Section](#luck).": f"See {where}.",
        "[Section](01_a.ipynb#The-game) has it.": f"A section in {where} has it.",
        "So. *[Equation](#sum)* holds.": f"So. An equation in {where} holds.",
        'Odds ([these](#odds "Table")).': f"Odds (a table in {where}).",
        "See [Figure](#deck-2).": f"See a figure in {where}.",
        "See [Listing](#loop).": f"See a listing in {where}.",
        "See [the chart](#stand).": "See the chart.",
    }
    html = Bound(OTHER, ["# Skill", *links], only=2).html
    assert [x.get_text() for x in html("p") if not x.find_parent("header")] == [*links.values()]
    assert not html("a")


@pytest.mark.parametrize("label", ["lucky", "deck", "higher"])
def test_a_link_to_nothing_still_fails(label):
    with pytest.raises(Faults, match="leads to nothing"):
        Bound(OTHER, [f"[Figure](#{label})"], only=2)


def test_the_map_of_thirteen_studies_fits_one_page():
    def row(number):
        cells = [("words of a cell " * 12)[:size] for size in (65, 50, 45, 170)]
        text = f"| Question | Method | Judge | Answer |\n|--|--|--|--|\n| {' | '.join(cells)} |"
        return [f"# Study {number}", shown({"text/markdown": text}, ttt={"into": "summary"})]

    pages = Bound(*map(row, range(13))).pages
    (opening,) = (page for page in pages if "words of a cell" in page)
    assert "A map of the volume" in opening and opening.count("Question") == 1


def test_what_comes_before_the_map_is_a_preface_on_a_page_of_its_own():
    text = "| Question | Method | Judge | Answer |\n|--|--|--|--|\n| a | b | c | the answer |"
    preface, row = (shown({"text/markdown": x}, ttt={"into": "summary"}) for x in ("Hello.", text))
    pages = Bound([preface], ["# A study", row]).pages
    assert "Preface" in pages[1] and "Hello." in pages[1]
    assert "A map of the volume" in pages[2] and "the answer" in pages[2]

"""The gradebook and the feedback pages, and what a later run does to them."""

import csv
import io
import re
import shutil
from pathlib import Path

import pytest
from bs4 import BeautifulSoup
from conventions import Convention, written
from hand_ins import type_in
from hypothesis import given
from hypothesis import strategies as st

import ttt_core as ttt
from ttt_lab.cli import main
from ttt_lab.course import rounds
from ttt_lab.course.sheet import Sheet, find_heading, read_sheet

CENTRE = "board,move\n.../.../...,4\nO../.X./...,8\n"
WRITE = ("--csv", "book.csv", "--feedback", "pages")


def table(move):
    return f"board,move\n.........,{move}\nX........,4\n"


def rows_of(separator=",", encoding="utf-8-sig"):
    text = Path("book.csv").read_bytes().decode(encoding)
    return list(csv.reader(io.StringIO(text, newline=""), delimiter=separator))


def book():
    heading, *rows = rows_of()
    return {row[0]: dict(zip(heading, row, strict=True)) for row in rows}


def pages():
    paths = Path("pages").glob("*-feedback*")
    return {path.name: path.read_text(encoding="utf-8") for path in paths}


@pytest.fixture
def course(graded, zipped):
    files = {"ann_11_501_q.csv": table(0), "bo_LATE_12_502_q.csv": table(1)}
    Path("class.zip").write_bytes(zipped(files))
    graded("class.zip", *WRITE)


def test_a_second_run_changes_nothing(course, graded):
    before = Path("book.csv").read_bytes(), pages()
    graded("class.zip", *WRITE)
    assert (Path("book.csv").read_bytes(), pages()) == before
    assert [(x["id"], x["late"]) for x in book().values()] == [("11", "no"), ("12", "yes")]


def test_what_was_typed_stays_where_it_is(course, graded):
    typed = {"mark": "9", "comment": 'Good, but\n"slow"', "notes": "See me.", "score": "0.9"}
    type_in("bo", **typed, total="=AJ3*2")
    for _ in range(2):
        graded("class.zip", *WRITE)
        assert book()["bo"].items() >= (typed | {"total": "=AJ3*2", "rank": "2"}).items()


def test_a_new_result_moves_what_was_typed_aside(course, graded):
    type_in("bo", score="0.9", mark="9")
    Path("bo_LATE_12_600_q.csv").write_text(table(4))
    (row,) = graded("bo_LATE_12_600_q.csv", *WRITE)
    bo = book()["bo"]
    assert float(bo["score"]) == round(row["expected_score"], 6)
    assert (bo["typed_earlier"], bo["mark"]) == ("score: 0.9", "9")
    assert [each["rank"] for each in book().values()] == ["2", "1"] and len(pages()) == 2

    later = book(), pages()
    graded("class.zip", *WRITE)  # which holds the earlier attempt
    assert (book(), pages()) == later


def test_a_late_file_adds_its_row_and_is_compared_with_the_others(course, graded):
    Path("late").mkdir()
    Path("late/ann.csv").write_text(table(1))
    first_page = pages()["ann-feedback.html"]
    graded("late/ann.csv", *WRITE)
    heading, *rows = rows_of()
    columns = [heading.index(name) for name in ("student", "rank", "same_play_as")]
    assert [[row[at] for at in columns] for row in rows] == [
        ["ann", "1", ""], ["bo", "2", "ann"], ["ann", "2", "bo"],
    ]  # fmt: skip
    assert len(pages()) == 3 and pages()["ann-feedback.html"] == first_page


@pytest.mark.parametrize("name", ["Zoe\u0308", "Ann  Lee", "=1+1", "'t Hart", "a @1"])
def test_an_odd_name_finds_its_row_again(graded, name):
    Path(f"{name}.csv").write_text(CENTRE)
    Path(name).mkdir()
    Path(name, "q.csv").write_text(CENTRE)
    for _ in range(2):
        graded(f"{name}.csv", name, *WRITE)
        assert len(rows_of()) == 3 and len(pages()) == 2


def test_one_student_graded_again_keeps_their_row(graded, zipped, saved, run):
    Path("class/cy").mkdir(parents=True)
    for name in ("ann", "bo"):
        Path("class", name).mkdir()
        files = {"handin/agent.npz": saved(run.agent), "handin/settings.toml": ""}
        Path("class", name, "handin.zip").write_bytes(zipped(files))
    graded("class/*/handin.zip", *WRITE)
    type_in("bo", mark="9")
    graded("class/bo/handin.zip", *WRITE)
    graded("class", *WRITE, status=1)
    Path("class/cy/t.csv").write_text(CENTRE)
    Path("class/cy/essay.pdf").touch()
    for typed in ("class/cy", "class/cy/t.csv", "class/bo", "class/bo/handin.zip", "class"):
        graded(typed, *WRITE)
        assert [row[0] for row in rows_of()[1:]] == ["ann", "bo", "cy"] and len(pages()) == 3
    assert (book()["bo"]["mark"], book()["cy"]["seats"]) == ("9", "X")


def test_another_author_at_the_same_place_gets_a_row_of_their_own(graded, zipped, saved, run):
    for author in ("Ann", "Bo", "Ann"):
        files = {"agent.npz": saved(run.agent), "settings.toml": f'[report]\nauthor = "{author}"'}
        Path("handin.zip").write_bytes(zipped(files))
        graded("handin.zip", *WRITE)
    assert [row[6] for row in rows_of()] == ["author", "Ann", "Bo"] and len(pages()) == 2


def test_a_download_that_has_grown_into_a_class(graded, zipped):
    Path("class.zip").write_bytes(zipped({"train.py": "", "q.csv": CENTRE}))
    graded("class.zip", *WRITE)
    Path("class.zip").write_bytes(zipped({"ann/q.csv": CENTRE, "bo/q.csv": CENTRE}))
    assert [row["student"] for row in graded("class.zip", *WRITE)] == ["ann", "bo"]


def test_a_gradebook_that_was_moved(graded):
    Path("marks").mkdir()
    Path("ann.csv").write_text(CENTRE)
    graded("ann.csv", "--csv", "marks/book.csv")
    shutil.move("marks/book.csv", "book.csv")
    graded("ann.csv", "--csv", "book.csv")
    assert len(rows_of()) == 2


def test_an_agent_that_was_removed_leaves_no_row_and_no_page(graded):
    for name in ("ann/q.csv", "ann/old.csv", "bo/q.csv", "cy/q.csv"):
        Path("class", name).parent.mkdir(parents=True, exist_ok=True)
        Path("class", name).write_text(CENTRE)
    graded("class", *WRITE)
    assert len(book()) == len(pages()) == 4
    Path("class/ann/old.csv").unlink()
    graded("class", *WRITE)
    assert [row[0] for row in rows_of()[1:]] == ["ann", "bo", "cy"] and len(pages()) == 3


def test_rows_are_found_again_from_another_folder(graded, monkeypatch):
    Path("class").mkdir()
    for name in ("ann", "bo"):
        Path(f"class/{name}.csv").write_text(CENTRE)
    graded("class", *WRITE)
    with monkeypatch.context() as patch:
        patch.chdir("class")
        graded("ann.csv", "--csv", "../book.csv", "--feedback", "../pages")
    assert len(rows_of()) == 3 and len(pages()) == 2


@pytest.mark.parametrize(("separator", "encoding"), [(";", "utf-8-sig"), ("\t", "utf-16")])
def test_a_gradebook_as_a_spreadsheet_saves_it(course, graded, separator, encoding):
    heading, *rows = (row[::-1] for row in rows_of())
    rows = [[re.sub(r"^0\.(\d+)$", r"0,\1", cell) for cell in row] + ["no heading"] for row in rows]
    saved = [["Übung 3"], [], heading, *rows[::-1], ["Mean", "=AVERAGE(A1:A2)"]]
    csv.writer(text := io.StringIO(), delimiter=separator).writerows(saved)
    Path("book.csv").write_bytes(text.getvalue().encode(encoding))
    graded("class.zip", *WRITE)
    found = rows_of(separator, encoding)
    assert found[:-1] == saved[:-1] and found[-1][:2] == saved[-1]


def test_a_gradebook_without_checksums_loses_nothing_and_keeps_nothing_stale(graded):
    shutil.copy(Path(__file__).parents[1] / "samples/gradebook-1.csv", "book.csv")
    Path("class").mkdir()
    Path("class/ann.json").write_text('{".........": [0, 0, 0, 0, 1, 0, 0, 0, 0]}')
    graded("class/ann.json", "--csv", "book.csv")
    ann, bo = book().values()
    assert (ann["score"], ann["verdict"]) == ("", "open") and float(ann["score_low"]) < 0.5
    assert "notes: Typed by the instructor." in ann["typed_earlier"] and bo["score"]


def test_two_rows_that_become_one(graded, zipped):
    files = {"x.json": '{".........": 4}', "o.json": '{"X........": 4}'}
    Path("class.zip").write_bytes(
        zipped({f"ann_1_5{k[0] == 'x':d}_{k}": v for k, v in files.items()})
    )
    graded("class.zip", *WRITE, status=1)
    assert len(rows_of()) == 3
    graded("class.zip", *WRITE, "--read", "first=X,from=0,holds=moves")
    assert len(rows_of()) == 2 and book()["ann"]["seats"] == "XO"


@given(st.lists(st.text(st.characters(codec="utf-8", exclude_characters="\r\0")), max_size=3))
def test_any_text_of_a_persons_survives(typed):
    sheet = Sheet(["student"], ["student", "checksums"], rows=[["ann", "", *typed]])
    text = sheet.text().replace("\r\n", "\n")
    assert read_sheet(text, *find_heading(text, {"student"}), ["student"]).rows == sheet.rows


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CENTRE.encode(), "not a gradebook"),
        ("student,submission,checksums\nZoë,,".encode("cp1252"), "Save it as UTF-8"),
        (b"score,score,submission,checksums", "Two columns are called score"),
        (b'student,submission,checksums\n"ann,,\nbo,,', "quotation mark"),
    ],
)
def test_a_file_that_we_cannot_keep_whole_is_left_alone(graded, capsys, content, message):
    Path("a.csv").write_text(CENTRE)
    Path("book.csv").write_bytes(content)
    assert main(["grade", "a.csv", *WRITE]) == 1
    assert Path("book.csv").read_bytes() == content and message in capsys.readouterr().err


def test_ctrl_c_prints_what_is_graded_and_writes_nothing(course, graded, monkeypatch):
    def stop(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(rounds.Round, "program", stop)
    Path("a.csv").write_text(CENTRE)
    assert len(graded("a.csv", "--program", "x", *WRITE, status=130)) == 1
    assert list(book()) == ["ann", "bo"]


def test_an_edited_page_is_never_lost(course, graded):
    edited = pages()["bo-feedback.html"].replace("</h1>", "</h1><p>Well done.</p>")
    Path("pages/bo-feedback.html").write_text(edited, encoding="utf-8")
    Path("pages/ann-feedback.html").write_text("All my own words.")
    graded("class.zip", *WRITE)
    assert pages()["bo-feedback.html"] == edited
    assert pages()["ann-feedback-edited.html"] == "All my own words."

    for upload in (600, 601):
        Path(late := f"bo_12_{upload}_q.csv").write_text(table(upload - 598))
        graded(late, *WRITE)
        assert late in pages()["bo-feedback.html"]
        Path("pages/bo-feedback.html").write_text(pages()["bo-feedback.html"] + "Again.", "utf-8")
    assert pages()["bo-feedback-edited.html"] == edited
    assert pages()["bo-2-feedback-edited.html"].endswith("Again.")


@pytest.fixture
def all_kinds(graded, zipped, run):
    ttt.export(run.agent, "good.csv")
    files = {
        "<b>ann/a.csv": CENTRE,
        "bob/a.csv": Path("good.csv").read_bytes(),
        "cy/a.csv": "board,move\n<i>,1",
        f"di/{'a_long_name' * 9}.pkl": written(
            "young", Convention(layout="by move", lists_all=False)
        )[0],
    }
    Path("class.zip").write_bytes(zipped(files))
    rubric = str(Path(__file__).parents[1] / "samples/rubric-1.toml")
    graded("class.zip", "--rubric", rubric, "--feedback", "pages", "--read", "first=X", status=1)


def test_what_the_pages_say(all_kinds):
    found = {name: BeautifulSoup(text, "html.parser") for name, text in pages().items()}
    page = found["b_ann-feedback.html"]
    assert page.h1.text == "Feedback for <b>ann" and "bob" not in str(page).lower()
    drawn = [svg["aria-label"] for svg in page.find_all("svg")]
    assert drawn[5:7] == ["OOO/XX./..X", "O../OX./..X"] and len(drawn) == 6 + 5
    assert "0.7343" in page.text and "5. X plays 3The mistake" in page.text
    assert "cannot be beaten" in found["bob-feedback.html"].text
    assert "line 2: The board '<i>'" in found["cy-feedback.html"].text
    ranged = found["di-feedback.html"].text
    assert "The exact range" in ranged and "ttt.export" in ranged
    assert "never plays a move that has no value; takes the first of tied moves" in ranged
    assert not [name for name, page in found.items() if "--" in page.text]


BROKEN_NUMBERS = """() => {
    const broken = [], texts = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
    while (texts.nextNode()) {
        for (const match of texts.currentNode.data.matchAll(/(?<!=)\\b\\d\\.\\d+/g)) {
            const range = new Range();
            range.setStart(texts.currentNode, match.index);
            range.setEnd(texts.currentNode, match.index + match[0].length);
            if (range.getClientRects().length > 1) broken.push(match[0]);
        }
    }
    return broken;
}"""


def test_the_pages_on_a_phone(all_kinds, browser):
    page = browser.new_page(viewport={"width": 390, "height": 844})
    for path in Path("pages").iterdir():
        page.goto(path.resolve().as_uri())
        assert page.evaluate("document.documentElement.scrollWidth") <= 390, path.name
        assert page.evaluate(BROKEN_NUMBERS) == [], path.name

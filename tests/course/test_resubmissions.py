"""What reaches the course site after late work, a rerun, a changed rubric or a typo."""

import csv
import shutil
from pathlib import Path

import pytest
from hand_ins import book, rubric_of, type_in

from ttt_lab.cli import main

SAMPLES = Path(__file__).parents[1] / "samples"
WRITE = ("--csv", "book.csv", "--feedback", "pages")
GOOD = "board,move\n.........,4\nX........,4\n"  # it earns the 2 points
WEAK = "board,move\n.........,1\nX........,5\n"
RUBRIC = rubric_of(score=0.55)
EXPORTS = {
    "Canvas": "Student,ID,Grade (9)\nPoints Possible,,2\nAnn,11,\nBo,12,",
    "Moodle": "Identifier,Full name,Grade,Maximum grade\n"
    "Participant 11,Ann,,9\nParticipant 12,Bo,,9",
}


@pytest.fixture
def grade(graded, capsys):
    """Run the command, and return all that it says."""
    Path("rubric.toml").write_text(RUBRIC)

    def grade(*arguments, status=0):
        assert main(["grade", "--rubric", "rubric.toml", *arguments]) == status
        return "".join(capsys.readouterr())

    return grade


@pytest.fixture
def download(zipped):
    def download(path, site, upload=500, **students):
        """Each student has an id and their files."""
        name = "{0}_{1}_assignsubmission_file/{3}" if site == "Moodle" else "{0}_{1}_{2}_{3}"
        files = {
            name.format(student, site_id, upload + at, file): content
            for student, (site_id, own) in students.items()
            for at, (file, content) in enumerate(own.items())
        }
        Path(path).write_bytes(zipped(files))
        return path

    return download


@pytest.fixture
def uploaded(grade):
    """Ann's and Bo's marks in the site's file."""

    def uploaded(site, status=0):
        Path("export.csv").write_text(EXPORTS[site])
        grade(*WRITE, "--into", "export.csv", status=status)
        rows = list(csv.reader(Path("export-marked.csv").read_text().splitlines()))
        return [row[2] for row in rows[-2:]]

    return uploaded


@pytest.fixture(params=EXPORTS)
def site(request, grade, download):
    """Ann's table is weak, and Bo's is good."""
    students = {"ann": (11, {"q.csv": WEAK}), "bo": (12, {"q.csv": GOOD})}
    grade(download("class.zip", request.param, **students), *WRITE)
    return request.param


def test_the_same_id_under_another_name_is_the_same_student(site, grade, download):
    grade(download("late.zip", site, 900, lee=(11, {"q.csv": GOOD})), *WRITE)
    assert [(name, row["points"]) for name, row in book().items()] == [("lee", "2"), ("bo", "2")]
    assert len(list(Path("pages").glob("*-feedback.html"))) == 2


def test_the_first_download_never_undoes_a_resubmission(site, grade, download, uploaded):
    grade(download("late.zip", site, 900, ann=(11, {"q.csv": GOOD, "a.pdf": "%PDF"})), *WRITE)
    later = {path: path.read_bytes() for path in (Path("book.csv"), *Path("pages").iterdir())}
    assert "later attempt of ann" in grade("class.zip", *WRITE)
    assert {path: path.read_bytes() for path in later} == later
    assert Path("pages/ann-feedback-report.pdf") in later and uploaded(site) == ["2", "2"]


@pytest.mark.parametrize("site", EXPORTS)
def test_a_resubmission_replaces_all_of_a_students_rows(site, grade, download, uploaded):
    students = {"ann": (11, {"a.csv": WEAK, "b.csv": "board,move\n.........,4"})}
    grade(download("class.zip", site, **students, bo=(12, {"q.csv": GOOD})), *WRITE)
    assert uploaded(site) == ["", "2"]  # one of her rows has no total
    for path in (download("late.zip", site, 900, ann=(11, {"q.csv": GOOD})), "class.zip"):
        grade(path, *WRITE)
        assert uploaded(site) == ["2", "2"]


@pytest.mark.parametrize("column", ["points", "Score"])
def test_marks_for_earlier_work_wait_to_be_confirmed(site, grade, download, uploaded, column):
    type_in("ann", **{column: "1"}, comment="Too weak.")
    grade("class.zip", *WRITE)
    assert uploaded(site) == ["1", "2"]
    grade(download("late.zip", site, 900, ann=(11, {"q.csv": WEAK, "a.pdf": "%PDF"})), *WRITE)
    assert "No total for ann: What you typed was for earlier work" in grade("late.zip", *WRITE)
    assert uploaded(site) == ["", "2"] and book()["ann"][column] == "1"
    assert "for earlier work" in Path("pages/index.html").read_text()
    assert "Too weak" not in Path("pages/ann-feedback.html").read_text()
    type_in("ann", to_confirm="")
    assert uploaded(site) == ["1", "2"]
    assert "Too weak" in Path("pages/ann-feedback.html").read_text()


@pytest.mark.parametrize("site", ["Canvas"], indirect=True)
@pytest.mark.parametrize(
    ("column", "old", "new", "words", "marks"),
    [
        ("Score", "Score", "Plays", '1 under "Score" no longer counts', ["0", "2"]),
        ("Score", "points = 2", "points = 4", "was out of 2, and is now out of 4", ["1", "4"]),
        ("points", "points = 2", "points = 4", "was out of 2, and is now out of 4", ["1", "4"]),
    ],
)
def test_so_do_marks_by_an_earlier_rubric(site, uploaded, column, old, new, words, marks):
    type_in("ann", **{column: "1"})
    Path("rubric.toml").write_text(RUBRIC.replace(old, new))
    for _ in range(2):
        assert uploaded(site) == ["", marks[1]]
        assert words in book()["ann"]["to_confirm"] and book()["ann"][column] == "1"
    type_in("ann", to_confirm="")
    assert uploaded(site) == marks


def test_a_total_may_reach_the_optional_points_and_no_more(site, uploaded):
    Path("rubric.toml").write_text(f"{RUBRIC}\n\n{rubric_of('essay')}\noptional = true")
    type_in("ann", points="4")
    type_in("bo", points="4.5")
    assert uploaded(site, status=1) == ["4", ""]


def test_another_sites_file_is_refused(site, grade):
    (other,) = EXPORTS.keys() - {site}
    Path("export.csv").write_text(EXPORTS[other])
    assert f"came from {site}" in grade(*WRITE, "--into", "export.csv", status=1)
    assert not Path("export-marked.csv").exists()


def test_an_earlier_gradebook_knows_its_site_and_its_students(graded, capsys):
    shutil.copy(SAMPLES / "gradebook-2.csv", "book.csv")
    type_in("ann", points="685")
    type_in("bo", points="2")
    for site, status in (("Moodle", 1), ("Canvas", 0)):
        Path("export.csv").write_text(EXPORTS[site])
        assert main(["grade", "--csv", "book.csv", "--into", "export.csv"]) == status
    assert Path("export-marked.csv").read_text().endswith("Ann,11,\nBo,12,2")
    Path("roe_LATE_12_900_q.csv").write_text(GOOD)
    graded("roe_LATE_12_900_q.csv", "--csv", "book.csv")
    assert list(book()) == ["ann", "roe"] and book()["roe"]["to_confirm"]


@pytest.mark.parametrize("flags", [[], ["--csv", "mistyped.csv"]])
@pytest.mark.parametrize("site", ["Canvas"], indirect=True)
def test_pages_with_a_gradebooks_marks_need_that_gradebook(site, grade, flags):
    pages = {path: path.read_bytes() for path in Path("pages").iterdir()}
    assert "Give --csv" in grade("class.zip", "--feedback", "pages", *flags, status=1)
    assert {path: path.read_bytes() for path in pages} == pages


@pytest.mark.parametrize("site", ["Moodle"], indirect=True)
def test_a_late_file_with_no_id(site, grade, uploaded, zipped):
    Path("handin.zip").write_bytes(zipped({"q.csv": GOOD, "train.py": ""}))
    assert '"handin" has a row of its own. It has no id' in grade("handin.zip", *WRITE)
    assert "It has no id" in Path("pages/index.html").read_text()
    (folder := Path("Ann_11_assignsubmission_file")).mkdir()
    shutil.move("handin.zip", folder)
    grade(str(folder), *WRITE)
    assert uploaded(site) == ["2", "2"]


def test_a_stored_gradebook_keeps_its_marks_and_its_doubts(graded):
    shutil.copy(SAMPLES / "gradebook-3.csv", "book.csv")
    shutil.copy(SAMPLES / "rubric-1.toml", ".")
    Path("export.csv").write_text(EXPORTS["Moodle"].replace(",9", ",100"))
    graded("--csv", "book.csv", "--into", "export.csv")
    assert Path("export-marked.csv").read_text().endswith("Ann,,100\nParticipant 12,Bo,20,100")
    assert book()["Ann"]["points"] == "10" and "earlier work" in book()["Ann"]["to_confirm"]

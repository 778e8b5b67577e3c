"""From hand-ins to points in the gradebook, and on to the feedback."""

import csv
import json
import shutil
from pathlib import Path

import pytest
from bs4 import BeautifulSoup
from hand_ins import SOLVED, as_bytes, book, hand_in, log_of, rubric_of, trained, type_in

import ttt_core as ttt
from ttt_lab.cli import main
from ttt_lab.course import gradebook
from ttt_lab.report.questions import PROMPT
from ttt_lab.report.starter import start_project

SAMPLES = Path(__file__).parents[1] / "samples"
CHECKS = ("sound", "simulator", "learner", "ten_games", "discussions")
WRITE = ("--csv", "book.csv", "--feedback", "pages")
RUBRIC = ("--rubric", "rubric.toml")
OPEN_TABLE = '{".........": [0, 0, 0, 0, 1, 0, 0, 0, 0], "X........": [0, 0, 0, 0, 1, 0, 0, 0, 0]}'
FIRST = "notebooks/01_game.ipynb"


def page(name):
    return BeautifulSoup(Path("pages", name).read_text(encoding="utf-8"), "html.parser")


def words_on(student):
    return " ".join(page(f"{student}-feedback.html").text.split())


@pytest.fixture
def items(graded, zipped):
    """A hand-in's points for every check, with None for a blank, and the reasons."""

    def items(files, status=0):
        Path("rubric.toml").write_text(rubric_of(*CHECKS, score=0.95, network_score=0.9))
        Path("ann.zip").write_bytes(zipped(files))
        (row,) = graded("ann.zip", *RUBRIC, status=status)
        points = {item["name"].lower(): item["points"] for item in row["items"]}
        return points, " ".join(item["reason"] for item in row["items"])

    return items


FINISHED = {"sound": 2, "simulator": None, "learner": None, "ten_games": 2, "discussions": 2}
FINISHED |= {"score": 2, "network_score": 2}


def edited(name, old, new):
    text = hand_in()[name]
    assert old in text
    return {name: text.replace(old, new, 1)}


@pytest.mark.parametrize(
    ("changes", "expected", "reason"),
    [
        (dict, {}, "has not been verified. By its own record it passes"),
        (lambda: {"handin.json": '{"format_version": 2, "findings": ["x"]}'}, {}, "does not pass"),
        (lambda: {"rubric.toml": rubric_of("sound")}, {}, ""),
        (lambda: {"agent.npz": as_bytes(trained())}, {"learner": 0}, "no learner of the student's"),
        (lambda: edited("settings.toml", "simulator.py:TicTacToe", "tic-tac-toe"),
         {"simulator": 0}, "no simulator of the student's"),
        (lambda: {"network.npz": None}, {"network_score": 0}, "no trained network"),
        (lambda: {"network.npz": "cut"}, {"network_score": None}, "could not be scored"),
        (lambda: {"network.npz": (SAMPLES / "network-1.npz").read_bytes()},
         {"network_score": None}, "network is built-in"),
        (lambda: {"network.py": "from ttt_core.learning import q_network"},
         {"network_score": None}, "network is built on ours"),
        (lambda: {"network.py": None}, {"network_score": None}, "not in the hand-in"),
        (lambda: {"report/games.csv": log_of(trained(), 9)}, {"ten_games": 0}, "9 of 10"),
        (lambda: {"report/games.csv": log_of(trained(2), 10)}, {"ten_games": 0}, "0 of 10"),
        (lambda: edited("report/games.csv", "X2,win", "X2,won"), {"ten_games": None}, "1 row"),
        (lambda: {"report/games.csv": "no log"}, {"ten_games": None}, "could not be read"),
        (lambda: edited(FIRST, "My answer.", PROMPT), {"discussions": 0}, "to 1 question"),
        (lambda: edited(FIRST, '"question"', '"x"'), {"discussions": None}, "lack some"),
        (lambda: {FIRST: None}, {"discussions": None}, "lack some"),
        (lambda: {FIRST: "[1]"}, {"discussions": None}, "could not read"),
        (lambda: edited("settings.toml", "[1, 2, 3]", "[1, 3]")
         | edited("notebooks/03_learning_rate.ipynb", "My answer.", ""), {}, ""),
    ],
)  # fmt: skip
def test_what_a_hand_in_earns_without_being_run(items, changes, expected, reason):
    points, reasons = items(hand_in(changes=changes()))
    assert points == FINISHED | expected and reason in reasons


def test_what_is_not_settled_is_left_blank(items):
    assert set(items(hand_in(changes={"agent.npz": "cut"}), status=1)[0].values()) == {None}
    points, reasons = items({"q.json": OPEN_TABLE})
    assert set(points.values()) <= {None} and "allows any score between" in reasons
    points, reasons = items({"q.csv": "board,move\n.........,4"})
    assert points["score"] is None and points["sound"] == 0 and "only as X" in reasons


def test_a_weak_agent(items):
    points, reasons = items(hand_in(agent=trained(epochs=0)))
    assert points == FINISHED | {"sound": 0, "score": 0, "network_score": 0}
    assert "The agent scores 0.5000. It needs 0.9500." in reasons


@pytest.fixture
def course(graded, zipped):
    Path("rubric.toml").write_text(rubric_of("essay", "learner", score=0.95))
    files = {
        "ann_11_501_handin.zip": zipped(hand_in("Ann")),
        "bo_LATE_12_502_handin.zip": zipped(hand_in("Bo", trained(2, epochs=0))),
    }
    Path("class.zip").write_bytes(zipped(files))
    return graded("class.zip", *RUBRIC, *WRITE)


def test_a_total_needs_every_mark(course, graded):
    ann = book()["ann"]
    assert list(ann)[:8] == [
        "student", "id", "points", "late", "comment", "Essay", "Learner", "Score",
    ]  # fmt: skip
    assert (ann["points"], ann["Score"], ann["to_mark"]) == ("", "2", "Essay; Learner")
    assert ann["learner"] == "learner.py:QLearner" and course[0]["points"] is None
    type_in("ann", Essay="1,5")
    graded("class.zip", *RUBRIC, *WRITE)
    assert (book()["ann"]["points"], book()["ann"]["to_mark"]) == ("", "Learner")
    type_in("ann", Learner="0", comment="Good,\n<b>but</b> slow", private="Ask her.")
    for arguments in ([], ["class.zip"], ["class.zip", *RUBRIC]):
        graded(*arguments, *WRITE)
        assert [row["points"] for row in book().values()] == ["3.5", ""]
        assert "Points: 3.5 of 6" in words_on("ann") and "Good, <b>but</b> slow" in words_on("ann")
    assert "Ask her" not in words_on("ann") and "Points: 0 of 6 so far" in words_on("bo")
    assert not list(Path("pages").glob("*edited*"))


def test_a_typed_mark_outlasts_any_result_until_it_is_cleared(course, graded, zipped, capsys):
    type_in("bo", Essay="2", Learner="2", Score="2")
    graded(*WRITE)
    for upload, agent in ((600, trained(2)), (601, trained(2, epochs=0))):
        Path(late := f"bo_LATE_12_{upload}_h.zip").write_bytes(zipped(hand_in("Bo", agent)))
        assert main(["grade", late, *WRITE]) == 0
        assert "No total for bo: What you typed was for earlier work" in capsys.readouterr().out
        type_in("bo", to_confirm="")
        graded(*WRITE)
        assert (book()["bo"]["points"], len(book())) == ("6", 2)
    type_in("bo", Score="")
    graded(*WRITE)
    assert (book()["bo"]["Score"], book()["bo"]["points"]) == ("0", "4")
    type_in("bo", points="3")
    graded("class.zip", *WRITE)
    assert book()["bo"]["points"] == "3" and "instructor has set the total" in words_on("bo")


@pytest.mark.parametrize("typed", ["22", "-1", "good", "1/2", "01.05.27", "1,000", "nan"])
def test_what_is_no_mark_stays_and_gives_no_total(course, capsys, typed):
    type_in("ann", Essay="2", Learner="2", Score=typed)
    assert main(["grade", *WRITE]) == 1
    assert f'ann has {typed!r} under "Score"' in capsys.readouterr().err
    assert (book()["ann"]["Score"], book()["ann"]["points"]) == (typed, "")


def test_a_changed_rubric_reaches_every_row(course, graded, capsys):
    type_in("bo", Essay="1")
    Path("rubric.toml").write_text(rubric_of("essay", "ten_games").replace("Ten_Games", "score"))
    graded(*WRITE)
    bo = book()["bo"]
    assert (bo["points"], bo["score (points)"], bo["Score"], bo["score"]) == ("3", "2", "", "0.5")
    assert "Points: 3 of 4" in words_on("bo") and "typed_earlier" not in bo
    Path("rubric.toml").unlink()
    assert main(["grade", "class.zip", *WRITE]) == 1
    assert "Give --rubric" in capsys.readouterr().err


@pytest.mark.parametrize("comment", ["Good.", "Good; 1"])
def test_cells_that_a_spreadsheet_has_split_at_semicolons(course, graded, capsys, comment):
    type_in("ann", Essay="1", comment=comment)
    rows = [list(book()["ann"]), *(row.values() for row in book().values())]
    split = [
        [x for cell in row for x in ([cell] if "," in cell else cell.split(";"))] for row in rows
    ]
    assert len(split[1]) > len(split[0])
    with Path("book.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(split)
    if ";" in comment:  # then no checksum tells where the marks belong
        assert main(["grade", *WRITE]) == 1 and "moved sideways" in capsys.readouterr().err
    else:
        graded(*WRITE)
        assert [list(row.values()) for row in book().values()][1] == list(rows[2])
        assert book()["ann"]["to_mark"] == "Learner" and "typed_earlier" not in book()["ann"]


def test_headings_and_numbers_as_another_program_saves_them(course, graded):
    type_in("ann", Essay="1E+00", Learner="2.00", id="11.0")
    text = Path("book.csv").read_text(encoding="utf-8")
    Path("book.csv").write_text(text.replace(",Essay,", ", ESSAY ,", 1), encoding="utf-8")
    Path("export.csv").write_text("Student,ID,Homework (1)\nAnn,11,")
    graded(*WRITE, "--into", "export.csv")
    assert Path("export-marked.csv").read_text().endswith("Ann,11,5")
    assert "Essay" not in book()["ann"]


def test_marks_that_are_saved_while_it_grades_are_kept(course, graded, monkeypatch):
    flags = gradebook.Gradebook.earlier_flags
    monkeypatch.setattr(
        gradebook.Gradebook, "earlier_flags", lambda self: type_in("bo", Essay="1") or flags(self)
    )
    graded("class.zip", *WRITE)
    assert book()["bo"]["Essay"] == "1"


def test_the_index_and_the_reports(course, graded, zipped):
    Path("cy_13_503_work.zip").write_bytes(zipped({"a.pdf": "%PDF", "b.pdf": "%PDF by Cy"}))
    graded("cy_13_503_work.zip", *WRITE, status=1)
    rows = page("index.html").tbody.find_all("tr")
    for row, author in zip(rows, ("Ann", "Bo", "Cy"), strict=True):
        feedback, report = (Path("pages", link["href"]) for link in row.find_all("a"))
        assert feedback.name == f"{author.lower()}-feedback.html" and feedback.exists()
        assert report.read_text() == f"%PDF by {author}"
    assert " ".join(rows[0].text.split()).startswith(
        "ann 11 2 of 6 so far no feedback report Essay (2) Learner (2) The learner's check has not"
    )
    assert "Not graded: There is no agent" in rows[2].text


def test_an_annotated_report_is_never_lost(course, graded, zipped):
    report = Path("pages/ann-feedback-report.pdf")
    report.write_text("%PDF with notes")
    graded("class.zip", *WRITE)
    assert report.read_text() == "%PDF with notes"
    Path("ann_11_600_h.zip").write_bytes(zipped(hand_in(changes={"report/report.pdf": "%PDF 2"})))
    graded("ann_11_600_h.zip", *WRITE)
    assert report.read_text() == "%PDF 2"
    assert Path("pages/ann-feedback-report-edited.pdf").read_text() == "%PDF with notes"


def test_results_among_the_submissions_are_no_students(graded, zipped):
    Path("class").mkdir()
    for author in ("Ann", "Bo"):
        Path("class", f"{author}.zip").write_bytes(zipped(hand_in(author)))
    for folder in ("class/pages", "class/pages", "class", "class"):
        assert len(graded("class", "--feedback", folder)) == 2


def test_identical_code_is_stated_and_shown_to_no_student(graded, zipped, capsys):
    shared = {"learner.py": SOLVED["learner.py"]}
    skeleton = {"network.py": Path(__file__).parents[2].joinpath("exercise/network.py").read_text()}
    for seed, author in enumerate(("ann", "bob", "cy"), 1):
        files = hand_in(author, trained(seed), skeleton | (shared if author != "cy" else {}))
        Path(f"{author}.zip").write_bytes(zipped(files))
    assert main(["grade", "ann.zip", "bob.zip", "cy.zip", "--feedback", "pages"]) == 0
    said = " ".join(capsys.readouterr().out.split())
    assert said.count("identical") == 1 and "have an identical learner.py." in said
    assert "bob" not in words_on("ann") and "Identical code: bob" in page("index.html").text
    for name in ("ann.zip", "cy.zip", "bob.zip"):  # one at a time, as late ones come
        graded(name, "--csv", "book.csv")
    assert [row["same_code_as"] for row in book().values()] == [
        "bob (learner.py)", "", "ann (learner.py)",
    ]  # fmt: skip
    Path("di.zip").write_bytes(zipped(hand_in("di", changes=skeleton | shared)))
    graded("di.zip", "--csv", "book.csv")
    assert book()["di"]["same_code_as"] == "ann and bob (learner.py)"


def test_files_are_compared_with_the_folder_that_was_handed_out(graded, zipped):
    start_project(Path("given"), is_exercise=True)
    files = hand_in(changes={"helper.py": "# By the instructor", FIRST: None})
    Path("given/helper.py").write_text(files["helper.py"])
    Path("given/simulator.py").write_text(files["simulator.py"])
    Path("given", FIRST).unlink()
    Path("ann.zip").write_bytes(zipped(files))
    rubric = Path(shutil.copy("given/rubric.toml", "."))
    for path, is_handout in ((rubric, False), ("given" / rubric, True)):
        (row,) = graded("ann.zip", "--rubric", str(path))
        listed = {"helper.py (new)", "simulator.py", f"{FIRST} (missing)"}
        assert listed & set(row["handin"]["changed"]) == (set() if is_handout else listed)
        assert row["handin"]["simulator"].endswith("as shipped") == is_handout
        assert row["items"][5]["points"] == (5 if is_handout else None)


def test_read_flags_hold_until_the_file_changes(graded):
    def scores(*flags):
        graded("class", *WRITE, *flags)
        return [row["score"] for row in book().values()]

    Path("class").mkdir()
    for name in ("ann", "bo"):
        Path(f"class/{name}.json").write_text(OPEN_TABLE)
    assert scores() == ["", ""]
    settled = scores("--read", "ties=first,missing=tied", "--read", "ann:missing=random")
    assert all(settled) and settled[0] != settled[1] and scores() == settled
    assert scores("--read", "missing=tied") == settled
    assert scores("--read", "missing=random") == [settled[0]] * 2
    Path("class/bo.json").write_text(OPEN_TABLE + "\n")
    assert scores() == [settled[0], ""]
    type_in("ann", read_with="")
    assert scores() == ["", ""]


def test_a_students_page_asks_in_words_and_not_with_flags(graded):
    Path("ann.json").write_text('{".........": 4}')
    (row,) = graded("ann.json", *WRITE, status=1)
    assert "--read" in row["error"] and "--" not in words_on("ann")
    assert "Tell your instructor which" in words_on("ann") and "are 1 to 9" in words_on("ann")


@pytest.mark.parametrize("version", [1, 2])
def test_an_earlier_gradebook_gains_points_and_loses_nothing(graded, version):
    shutil.copy(SAMPLES / f"gradebook-{version}.csv", "book.csv")
    type_in("bo", notes="See me.")
    before = book()
    Path("rubric.toml").write_text(rubric_of("essay"))
    graded("--csv", "book.csv", *RUBRIC)
    type_in("bo", Essay="2")
    graded(*WRITE, *RUBRIC)
    for name, row in book().items():
        assert list(row)[:4] == ["student", "id", "points", "late"] and "typed_earlier" not in row
        assert row.items() >= {k: v for k, v in before[name].items() if k != "checksums"}.items()
    assert page("index.html").b.text == "2 of 2"
    if version == 2:  # its checksums tell our cells from a person's
        Path("class").mkdir()
        Path("class/bo_LATE_12_600_q.csv").write_text("board,move\n.........,4\nX........,4\n")
        graded("class", "--csv", "book.csv")
        assert book()["bo"]["typed_earlier"] == "notes: See me."


def test_another_game(graded, zipped):
    start_project(Path("given"), is_exercise=True, game="nim")
    paths = [path for path in Path("given").rglob("*") if path.is_file()]
    files = {path.relative_to("given").as_posix(): path.read_bytes() for path in paths}
    for name, epochs in (("ann", {}), ("bo", {"epochs": 0})):
        agent = ttt.train(ttt.Settings.preset("nim", **epochs)).agent
        Path(f"{name}.zip").write_bytes(zipped(files | {"agent.npz": as_bytes(agent)}))
    rubric = shutil.copy("given/rubric.toml", ".")
    ann, bo = graded("ann.zip", "bo.zip", "--game", "nim", "--rubric", rubric)
    assert [[item["points"] for item in x["items"][2:4]] for x in (ann, bo)] == [[10, 10], [0, 0]]
    assert ann["same_code"] == {} and ann["handin"]["simulator"] == "simulator.py:Nim, as shipped"


@pytest.mark.parametrize(
    "flags", [["--csv", "no.csv"], [*WRITE, "--verify"], ["class.zip", "--into", "export.csv"]]
)
def test_flags_that_would_do_nothing_are_refused(tmp_path, monkeypatch, flags):
    monkeypatch.chdir(tmp_path)
    shutil.copy(SAMPLES / "gradebook-2.csv", "book.csv")
    with pytest.raises(SystemExit, match="2"):
        main(["grade", *flags])


def test_a_record_of_any_shape_stops_nothing(items):
    record = json.dumps({"format_version": 2, "findings": 1, "simulator": {"a": 1}})
    assert items(hand_in(changes={"handin.json": record}))[0] == FINISHED

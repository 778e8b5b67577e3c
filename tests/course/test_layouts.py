"""Whose work is whose, in the layouts of the course sites and in plain folders."""

import contextlib
import csv
import io
import json
import re
import shlex
import zipfile
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import ttt_core as ttt
from ttt_lab.cli import main

AS_X, AS_O = "board,move\n.........,{}\n", "board,move\nX........,{}\n"
DEBRIS = {".DS_Store": "\0", "__MACOSX/._a": "\0", "index.html": "<p>", "Thumbs.db": "x"}
NAMES = ["Ann Lee", "Wei Li", "Wei Li", "Zoë Müller-Roth", "山田 太郎", "3 Musketeers"]
DATES = [  # in order, though Brightspace's don't sort as text
    ("2025-10-09-09-22-00", "Oct 9, 2025 922 AM"),
    ("2025-10-09-12-05-00", "Oct 9, 2025 1205 PM"),
    ("2025-12-10-13-00-00", "Dec 10, 2025 100 PM"),
]


def table(move=4):
    return AS_X.format(move) + "X........,4\n"


@cache
def score_as_x(move):
    """Of an agent that opens with this move, and then plays at random."""

    def player(board):
        free = board.legal_moves
        return move if len(free) == 9 else [(square in free) / len(free) for square in range(9)]

    return ttt.grade(player, "X").as_x


def as_zip(files):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return file.getvalue()


def as_folder(files, folder):
    for name, content in files.items():
        path = Path(folder, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)


@dataclass(frozen=True)
class Student:
    name: str
    sends: str  # "table", "pair", "zip" or "report"
    attempts: int
    is_late: bool
    number: int = 0  # which also gives the first move

    def files(self, is_last):
        move = self.number if is_last else 8
        files = {
            "table": {"qtable_50000_100_final.csv": table(move), "log.csv": "epoch,score\n1,0.5"},
            "pair": {"policy_x.csv": AS_X.format(move), "policy_o.csv": AS_O.format(4)},
            "zip": {"work.zip": as_zip({"src/train.py": "", "out/q.csv": table(move)} | DEBRIS)},
            "report": {},
        }[self.sends if is_last else "pair"]
        return files | {"report.pdf": "%PDF"}


def site_name(site, student, date, file, upload):
    squeezed, number = re.sub(r"\W", "", student.name.lower()), 40 + student.number
    late = "LATE_" if student.is_late else ""
    return {
        "Canvas": f"{squeezed}_{late}{number}_{upload}_{file}",
        "Canvas, anonymous": f"{late}anon_aB{number}x_{upload}_{file}",
        "Canvas, quiz": f"{squeezed}{number}_question_7_{upload}_{file}",
        "Moodle": f"{student.name}_{number}_assignsubmission_file/{file}",
        "Moodle, old": f"{student.name}_{number}_assignsubmission_file_/{file}",
        "Moodle, flat": f"{student.name}_{number}_assignsubmission_file_{file}",
        "Blackboard": f"HW_3_{number}_attempt_{date[0]}_{file}",
        "Brightspace": f"{number}-77 - {student.name} - {date[1]}/{file}",
        "Brightspace, flat": f"{number}-77 - {student.name} - {date[1]} - {file}",
        "Gradescope": f"assignment_7_export/submission_{900 + number}/{file}",
        "folders": f"{student.name} {number}/{file}",
    }[site]


def download(site, students):
    files = {}
    has_attempts = site.startswith(("Blackboard", "Brightspace"))
    for student in students:
        dates = DATES[-student.attempts :] if has_attempts else DATES[-1:]
        for date in dates:
            for file, content in student.files(date == DATES[-1]).items():
                files[site_name(site, student, date, file, 50_000 + len(files))] = content
    if site == "Gradescope":
        files["assignment_7_export/submission_metadata.yml"] = "".join(
            f"submission_{940 + each.number}:\n  :submitters:\n"
            f"  - :name: {each.name}\n    :sid: '{40 + each.number}'\n"
            for each in students
        )
    return files | DEBRIS


SITES = [
    "Canvas", "Canvas, anonymous", "Canvas, quiz", "Moodle", "Moodle, old", "Moodle, flat",
    "Blackboard", "Brightspace", "Brightspace, flat", "Gradescope", "folders",
]  # fmt: skip
STUDENT = st.tuples(
    st.sampled_from(NAMES),
    st.sampled_from(["table", "pair", "zip", "report"]),
    st.integers(1, 3),
    st.booleans(),
)


@pytest.mark.parametrize("site", SITES)
@settings(max_examples=6, suppress_health_check=list(HealthCheck))
@given(
    drawn=st.lists(STUDENT, min_size=2, max_size=6),
    wrapper=st.sampled_from(["", "Blatt 1/Abgaben/"]),
    extra=st.sampled_from(["", "settings.toml", "grades.xlsx"]),
    is_zip=st.booleans(),
)
def test_one_row_and_one_page_for_each_student(
    tmp_path_factory, site, drawn, wrapper, extra, is_zip
):
    students = [Student(*each, number) for number, each in enumerate(drawn)]
    files = {wrapper + name: content for name, content in download(site, students).items()}
    files |= {extra: ""} if extra else {}
    with contextlib.chdir(tmp_path_factory.mktemp("class")):
        typed = "class.zip" if is_zip else "class"
        Path(typed).write_bytes(as_zip(files)) if is_zip else as_folder(files, typed)
        with contextlib.redirect_stdout(io.StringIO()) as said:
            main(["grade", typed, "--json", "--csv", "book.csv", "--feedback", "pages"])
        rows = json.loads(said.getvalue())
        book = list(csv.DictReader(io.StringIO(Path("book.csv").read_text("utf-8-sig"))))
        pages = [path.read_text("utf-8") for path in Path("pages").glob("*-feedback.html")]
    assert len(rows) == len(book) == len(pages) == len(students)
    assert len({row["student"] for row in book}) == len(students)
    assert all(page.count("<h2>The exact") + page.count("not be graded") == 1 for page in pages)
    for student in students:
        number = str(40 + student.number)
        has_id = site not in ("Canvas, anonymous", "folders")
        (row,) = (x for x in rows if (x["id"] == number if has_id else number in x["student"]))
        if student.sends == "report":
            assert "no agent" in row["error"]
        else:
            assert (row["seats"], row["as_x"]) == ("XO", pytest.approx(score_as_x(student.number)))
        says_late = site in ("Canvas", "Canvas, anonymous")
        assert row["late"] == (student.is_late if says_late else None)
        had_more = site.startswith(("Blackboard", "Brightspace")) and student.attempts > 1
        assert any("earlier" in note for note in row["notes"]) == had_more


@pytest.fixture
def students(graded):
    def students(*arguments, status=0):
        return {row["student"]: row.get("seats") for row in graded(*arguments, status=status)}

    return students


@pytest.fixture
def refused(graded, capsys):
    """The options that the refusal offers, each as a list of arguments."""

    def refused(*arguments):
        assert main(["grade", *arguments, "--csv", "book.csv", "--feedback", "pages"]) == 1
        assert not Path("book.csv").exists() and not Path("pages").exists()
        said = capsys.readouterr().err
        return [shlex.split(x) for x in re.findall(r"(?m)^  (--students .*?)  if", said)]

    return refused


@pytest.mark.parametrize("name", ["handin.zip", "table.csv", "qtable_50000_100_final.csv"])
def test_files_of_one_name_in_the_students_folders(graded, saved, name):
    handin = {"handin/agent.npz": saved(ttt.train(ttt.Settings(epochs=1)).agent)}
    content = as_zip(handin | {"handin/settings.toml": ""}) if "zip" in name else table()
    as_folder({f"ann/{name}": content, f"bo/{name}": content}, "class")
    for typed in (f"class/*/{name}", "class/*", "class"):
        rows = graded(typed, "--feedback", pages := str(len(typed)))
        assert [(row["student"], row["id"]) for row in rows] == [("ann", None), ("bo", None)]
        assert len(list(Path(pages).glob("*-feedback.html"))) == 2


def test_namesakes_in_two_sections(students):
    for section in ("one", "two"):
        Path(f"{section}.zip").write_bytes(
            as_zip({"ann/q.csv": table(), f"{section}/q.csv": table()})
        )
    assert set(students("one.zip", "two.zip")) == {"ann (one.zip)", "ann (two.zip)", "one", "two"}
    as_folder({"a/li_1_50_x.csv": AS_X.format(4), "b/li_1_51_o.csv": AS_O.format(4)}, "class")
    as_folder({"a/bo_2_52_q.csv": table()}, "class")
    assert students("class") == {"bo": "XO", "li (a)": "X", "li (b)": "O"}


@pytest.mark.parametrize("end", ["/q.csv", ".csv"])
def test_sections_that_look_like_students(students, refused, end):
    names = ["a/ann", "a/bo", "b/ann", "b/cy"]
    Path("class.zip").write_bytes(as_zip({f"all/{name}{end}": table() for name in names}))
    apart, together = refused("class.zip")
    assert apart == ["--students", "all/*/*"]
    assert set(students("class.zip", *apart)) == {"ann (a)", "ann (b)", "bo", "cy"}
    assert set(students("class.zip", *together)) == {"a", "b"}


def test_sections_in_zips(students, refused):
    section = as_zip({"ann/q.csv": AS_X.format(4), "bo/q.csv": AS_O.format(4)})
    Path("class.zip").write_bytes(as_zip({"a.zip": section, "b.zip": section}))
    assert len(students("class.zip", *refused("class.zip")[0])) == 4


def test_one_crowded_folder_stops_nobody_and_shares_no_page(graded):
    names = ["ann", "bo", "cy", "late/di", "late/ed"]
    as_folder({f"{name}.csv": table() for name in names}, "class")
    rows = graded("class", "--feedback", "pages")
    assert [row["student"] for row in rows] == ["ann", "bo", "cy", "late/di.csv", "late/ed.csv"]
    assert len(list(Path("pages").glob("*-feedback.html"))) == 5


def test_names_that_only_look_like_canvass(students, refused):
    as_folder({f"CS440_2026_100012{n}_x.csv": table() for n in (3, 4)}, "upper")
    assert list(students("upper")) == ["CS440_2026_1000123_x", "CS440_2026_1000124_x"]
    pair = {"cs440_2026_1000123_x.csv": AS_X.format(4), "cs440_2026_1000124_o.csv": AS_O.format(4)}
    as_folder(pair, "lower")
    apart, canvas = refused("lower")
    assert (
        list(students("lower", *apart).values()) == ["X", "O"] == list(students("lower/*").values())
    )
    assert students("lower", *canvas) == {"cs440": "XO"}


def test_loose_tables_for_each_seat_are_not_joined_by_their_names(students, refused):
    files = {"ann_x.csv": AS_X.format(4), "ann_o.csv": AS_O.format(4), "bo.csv": table()}
    as_folder(files, "class")
    joined, apart = refused("class")
    assert students("class", *joined) == {"ann": "XO", "bo": "XO"}
    assert students("class", *apart) == {"ann_x": "X", "ann_o": "O", "bo": "XO"}


def test_a_class_in_the_instructors_own_project(students):
    files = {"settings.toml": "", "learner.py": "", "notebooks/01_game.ipynb": "{}"}
    as_folder(files | {"ann/x.csv": AS_X.format(4), "bo/o.csv": AS_O.format(4)}, "class")
    assert students("class") == {"ann": "X", "bo": "O"}


def test_an_empty_folder_gets_a_row(graded):
    files = {"ann/q.csv": table(), "bo/.DS_Store": ""}
    as_folder(files, "class")
    Path("class/cy").mkdir()
    Path("class.zip").write_bytes(as_zip(files | {"cy/": ""}))
    for typed in ("class", "class.zip"):
        errors = {row["student"]: row["error"] for row in graded(typed, status=1)}
        assert errors == {"ann": None} | dict.fromkeys(["bo", "cy"], "There are no files in it.")


def test_a_pattern_that_fits_nothing(graded, capsys):
    as_folder({"work/ann/q.csv": table()}, "class")
    assert main(["grade", "class", "--students", "class/work/*"]) == 1
    assert "top of the download, which holds work" in capsys.readouterr().err


def test_teammates_do_not_play_alike_but_two_teams_do(graded):
    moves = {"1-Ann Lee_1": 0, "1-Bo-Mi Kim_2": 0, "2-Cy Ng_3": 0, "3-Di Oh_4": 1}
    files = {f"Team-{k}_assignsubmission_file_/q.csv": table(move) for k, move in moves.items()}
    as_folder(files, "class")
    rows = graded("class", "--csv", "book.csv")
    assert {row["id"]: len(row["copies"]) for row in rows} == {"1": 1, "2": 1, "3": 2, "4": 0}
    book = list(csv.DictReader(io.StringIO(Path("book.csv").read_text("utf-8-sig"))))
    assert book[0]["same_play_as"] == "Team-2-Cy Ng" and book[0]["team"] == book[1]["team"] != ""


def test_hyphens_in_names_make_no_team(graded):
    names = {"Anne-Marie Lee_1": 0, "Anne-Sophie Kim_2": 0}
    as_folder({f"{k}_assignsubmission_file/q.csv": table(v) for k, v in names.items()}, "class")
    assert sum(bool(row["copies"]) for row in graded("class")) == 2


def test_gradescopes_names_from_a_csv(graded):
    roster = "First Name,Last Name,Student ID,Submission ID\nAnn,Lee,007,5\nBo,Kim,8,5\nCy,Ng,9,\n"
    files = {"submission_metadata.csv": roster, "submission_5/q.csv": table()}
    as_folder(files | {"submission_6/q.csv": table(0)}, "export")
    assert [(row["student"], row["id"], row["copies"]) for row in graded("export")] == [
        ("Ann Lee", "007", []), ("Bo Kim", "8", []), ("submission_6", None, []),
    ]  # fmt: skip


def test_attempts_whose_order_is_not_known(graded):
    dates = ["9 oct. 2025 10h22", "10 oct. 2025 09h00"]
    files = {f"1-7 - Ann - {date}/q.csv": table() for date in dates}
    as_folder(files | {f"2-7 - Bo - {dates[0]}/q.csv": table()}, "class")
    bo, ann = graded("class", status=1)
    assert not bo["error"] and "which attempt is the last" in ann["error"]


def test_a_blackboard_receipt_tells_the_user_from_the_title(graded):
    stem = "HW_3_ann_lee_attempt_2026-01-05-10-00-00"
    as_folder({f"{stem}.txt": "Name: Ann Lee (ann_lee)\n", f"{stem}_q.csv": table()}, "late")
    assert graded("late")[0]["id"] == "ann_lee"


@pytest.mark.parametrize(
    ("more", "expected"),
    [
        (
            {"late/di.csv": AS_X.format(4), "late/ed.csv": AS_O.format(4)},
            {"late/di.csv", "late/ed.csv"},
        ),
        ({"late/di/q.csv": table(), "late/ed/essay.pdf": "%PDF"}, {"di", "ed"}),
        ({"di/part1/q.csv": table(), "di/part2/essay.pdf": "%PDF"}, {"di"}),
        ({"di/agent1.csv": AS_X.format(4), "di/agent2.csv": AS_O.format(4)}, {"di"}),
    ],
)
def test_a_folder_of_late_work_swallows_nobody(graded, more, expected):
    as_folder({"ann/q.csv": table(), "bo/q.csv": table(), "cy/q.py": ""} | more, "class")
    assert {row["student"] for row in graded("class", status=1)} == {"ann", "bo", "cy"} | expected


def test_classes_in_which_few_have_an_agent(students, refused):
    as_folder({"ann/q.csv": table(), "bo/agent.py": "", "cy/work.ipynb": ""}, "class")
    assert list(students("class", status=1)) == ["ann", "bo", "cy"]
    files = {"a/ann/q.csv": table(), "a/bo/a.pdf": "", "b/cy/q.csv": table(), "b/di/a.pdf": ""}
    as_folder(files, "sections")
    assert len(students("sections", *refused("sections")[0], status=1)) == 4


@pytest.mark.parametrize(
    "starts", [["cs_440"] * 3 + ["ece_448"] * 2, ["hw_1", "hw_1", "hw_2"], ["cs440_2026"] * 2]
)
def test_a_course_or_a_task_is_not_a_student(students, refused, starts):
    as_folder({f"{x}_100012{n}_{'abcde'[n]}.csv": table() for n, x in enumerate(starts)}, "class")
    assert len(students("class", *refused("class")[0])) == len(starts)


def test_a_late_file_beside_a_download_has_its_id(graded):
    as_folder({"ann_11_500_q.csv": table(), "bo_12_501_q.csv": table()}, "class")
    Path("cy_LATE_13_900_q.csv").write_text(table())
    assert {row["id"] for row in graded("class", "cy_LATE_13_900_q.csv")} == {"11", "12", "13"}


def test_a_flag_for_a_file_is_not_for_its_namesake_in_a_folder(graded):
    as_folder(dict.fromkeys(["q.csv", "late/q.csv"], table()), ".")
    rows = graded("q.csv", "late/q.csv", "--read", "q.csv:seats=X")
    assert {row["file"]: row["seats"] for row in rows} == {"q.csv": "X", "late/q.csv": "XO"}

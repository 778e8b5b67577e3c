"""Marks into the files of Canvas and Moodle. The headings in other languages are made up."""

import csv
import io
from pathlib import Path

import pytest
from hand_ins import rubric_of, type_in
from hypothesis import given
from hypothesis import strategies as st

import ttt_core as ttt
from ttt_lab.cli import main
from ttt_lab.marking.exact_csv import ExactCsv
from ttt_lab.marking.owners import Owner
from ttt_lab.marking.site_files import read_site_file
from ttt_lab.marking.upload import Total, write_marked

# A mark goes in place of each @ and its digit.
CANVAS = """Student,ID,SIS User ID,SIS Login ID,Section,Quiz (76),Homework 3 (77),Current Score
,,,,,,Manual Posting,
    Points Possible,,,,,5.00,10.00,(read only)
"Lée, Ann",11,0012,ann,"A",4.50,@1,90.00
"Bo, ""B""\",12,11,bo,A,EX,@2,
"Student, Test",99,,x,A,,,
"""
MOODLE = """Identifier,"Full name","ID number",Status,Grade,"Maximum grade","Grade can be changed",\
"Last modified (grade)","Feedback comments"
"Participant 11","Ann Lée",12,Submitted,@1,10.00,Yes,-,"Two
lines, kept"
"Participant 12","Bo B",11,Submitted,@2,10.00,Yes,"Monday, 4 January 2027, 9:00 AM",
"Participant 99","Cy C",13,"No submission",,10.00,Yes,-,
"""
GERMAN = """ID,"Vollständiger Name",Status,Bewertung,Bestwertung,"Bewertung kann geändert werden",\
"Zuletzt geändert (Abgabe)","Zuletzt geändert (Bewertung)"
Teilnehmer/in11,"Ann Lée",Abgegeben,@1,"10,00",Ja,-,-
Teilnehmer/in12,"Bo B",Abgegeben,@2,"10,00",Ja,-,-
"""
JAPANESE = """ID,フルネーム,IDナンバー,ステータス,評点,最大評点,変更可能,最終更新日時 (評定)
参加者11,山田,7,提出済み,@1,10.00,Yes,-
参加者12,佐藤,8,提出済み,@2,10.00,Yes,-
"""
SPANISH = """Estudiante;ID;ID de SIS;Sección;Homework 3 (77)
    Puntos posibles;;;;10,00
Lée, Ann;11;12;A;@1
Bo, B;12;11;A;@2
"""
GROUPS = """Identifier,Full name,Status,Group,Grade,Maximum grade
Participant 11,Ann Lée,Submitted,Team_A,@1,10.00
Participant 12,Bo B,Submitted,Équipe 1: Rouge,@2,10.00
Participant 13,Cy C,Submitted,Team_A,@1,10.00
Participant 14,Di D,No submission,Team D,,10.00
"""


def total(site_id, name, points, site=""):
    return Total(Owner(site, site_id, name), points)


TOTALS = [total("11", "ann", 7.5), total("12", "bo", 0)]


def with_marks(text, first="", second=""):
    return text.replace("@1", first).replace("@2", second)


@pytest.fixture
def filled(tmp_path):
    def filled(content, totals=TOTALS, column=None):
        path = tmp_path / "export.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        told = write_marked(read_site_file(path, column), totals, 10)
        return (tmp_path / "export-marked.csv").read_bytes(), "\n".join(told)

    return filled


@pytest.mark.parametrize(
    ("text", "mark", "column"),
    [
        (CANVAS, "7.5", "homework 3"),
        (CANVAS, "7.5", "77"),
        (CANVAS.replace(",", "\t"), "7.5", "Homework 3 (77)"),
        (SPANISH, "7,5", None),
        (MOODLE, "7.5", None),
        (f"Week 3\n\n{MOODLE}\n,,\n", "7.5", None),
        (MOODLE.replace(",", ";").replace("10.00", "10,00"), "7,5", None),
        (GERMAN, '"7,5"', None),
        (JAPANESE, "7.5", None),
        ("Identifier,Grade,Last modified (grade)\nParticipant 11,@1,-\nParticipant 12,@2,-", "7.5",
         None),
    ],
)  # fmt: skip
@pytest.mark.parametrize(
    ("encoding", "line_end"),
    [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("cp1252", "\r")],
)
def test_only_the_marks_change(filled, text, mark, column, encoding, line_end):
    encoding = "shift-jis" if text == JAPANESE and encoding == "cp1252" else encoding
    before, after = (
        with_marks(text, *marks).replace("\n", line_end).encode(encoding)
        for marks in ((), (mark, "0"))
    )
    content, told = filled(before, column=column)
    assert content == after and "marks for 2 of" in told and "Note" not in told


def test_a_worksheet_in_which_all_have_the_same_grade(filled):
    content, told = filled(
        with_marks(JAPANESE, "10.00", "10.00"), [total("11", "ann", 10), TOTALS[1]]
    )
    assert content.decode() == with_marks(JAPANESE, "10.00", "0")
    assert "over another mark: 佐藤 (was 10.00)." in told


def test_those_with_no_match_are_listed_on_both_sides(filled):
    totals = [TOTALS[0], total("12", "bo", None), total("5", "di", 3), total("", "ed", 3)]
    content, told = filled(with_marks(CANVAS, "", "4.00"), totals, "77")
    assert content.decode() == with_marks(CANVAS, "7.5", "4.00") and "for 1 of 3 students" in told
    assert "no submission in the gradebook: Student, Test (99)." in told
    assert "not in export.csv: di (5); ed (no id)." in told
    assert 'no total yet: Bo, "B" (12).' in told


@pytest.mark.parametrize(
    ("text", "totals", "column", "words"),
    [
        (CANVAS, [total("12", "bo", 3)], "Quiz", "excused: Bo"),
        (
            CANVAS,
            [total("12", "bo", 3)],
            "Quiz",
            "maximum is 5, and the rubric's full marks are 10",
        ),
        (MOODLE, [total("11", "ann", 10.5)], None, "above the maximum in export.csv: Ann Lée"),
        (MOODLE, [total("11", "ann", 1), total("11", "ann", 2)], None, "different totals: Ann"),
        (MOODLE, [total("11", "ann", 1), total("11", "ann", None)], None, "no total yet: Ann"),
        (SPANISH.replace(";A;@1", ""), [total("11", "ann", 1)], None, "ends before that column"),
    ],
)
def test_a_doubtful_mark_is_not_filled_in(filled, text, totals, column, words):
    content, told = filled(with_marks(text), totals, column)
    assert content.decode() == with_marks(text) and words in told


@pytest.mark.parametrize(
    ("text", "column", "words"),
    [
        (CANVAS, None, r'--column "Quiz \(76\)" or "Homework 3 \(77\)"'),
        (CANVAS, "Current Score", 'no column for marks called "Current Score"'),
        (JAPANESE.replace("10.00", "-"), None, "Say which column"),
        (MOODLE.replace("10.00", '"Fail\nPass"'), None, "on a scale"),
        (MOODLE.replace("Participant 1", "Participant 2"), None, "Nobody in"),
        ("board,move\n.........,4", None, "neither"),
        ("First name,Last name,Email address,Homework\nAnn,Lee,ann1@x,-", None, "neither"),
        ("", None, "neither"),
    ],
)
def test_an_unclear_file_is_refused(filled, tmp_path, text, column, words):
    with pytest.raises(ttt.InputError, match=words):
        filled(with_marks(text), column=column)
    assert not (tmp_path / "export-marked.csv").exists()


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
@pytest.mark.parametrize(
    ("text", "folders"),
    [
        (GROUPS, {"12": "Team A", "14": "Équipe 1 Rouge"}),
        (GROUPS, {"11": "Team A-Ann Lée", "12": "Équipe 1 Rouge-Bo B", "13": "Team A-Cy C"}),
        (MOODLE, {"11": "Ann Lée", "12": "Bo B"}),
        (MOODLE.replace("Full name", "Other"), {"11": "Participant", "12": "Participant"}),
    ],
)
def test_moodles_marks_go_to_those_whom_the_folders_name(filled, text, folders, encoding):
    totals = [
        total(*folder, points, "Moodle")
        for folder, points in zip(folders.items(), (4, 1, 4), strict=False)
    ]
    content, _ = filled(with_marks(text).encode(encoding), totals)
    assert content.decode(encoding) == with_marks(text, "4", "1")


@pytest.mark.parametrize(
    ("text", "names"),
    [
        (GROUPS.replace("Group,", "Unknown,"), ["Team A"]),
        (GROUPS.replace("Team D", "Team A"), ["Team A"]),
        (GROUPS, ["Team A", "Team-A"]),
        (GROUPS, ["Somebody Else"]),
    ],
)
def test_a_folder_that_may_be_anothers_gives_nobody_a_mark(filled, text, names):
    totals = [total(str(at), name, 4, "Moodle") for at, name in enumerate(names, 13)]
    content, told = filled(with_marks(text), [*totals, total("12", "Bo B", 1, "Moodle")])
    assert content.decode() == with_marks(text, "", "1")
    assert f"no single group this name: {names[0]} (13)" in told


@given(st.lists(st.lists(st.text('a", ;\n\ré'), min_size=1), max_size=4))
def test_cells_are_found_where_the_csv_module_puts_them(rows):
    csv.writer(text := io.StringIO()).writerows(rows)
    found = ExactCsv.of(text.getvalue().encode()).rows(",")
    stripped = [[cell.strip() for cell in row] for row in rows]
    assert [[cell.text for cell in row] for row in found] == list(filter(any, stripped))


@pytest.mark.parametrize(
    ("name", "export", "column"),
    [("{}_{}_50_q.csv", CANVAS, "77"), ("{}_{}_assignsubmission_file/q.csv", MOODLE, "Grade")],
)
def test_from_the_download_to_the_upload(graded, zipped, capsys, name, export, column):
    table = "board,move\n.........,4\nX........,4\n"
    Path("class.zip").write_bytes(
        zipped({name.format(*who): table for who in (("annlée", 11), ("bob", 12))})
    )
    Path("rubric.toml").write_text(rubric_of("essay", score=0.55))
    Path("export.csv").write_bytes(with_marks(export).encode())
    graded("class.zip", "--rubric", "rubric.toml", "--csv", "book.csv")
    type_in("annlée", Essay="1.5")
    assert main(["grade", "--csv", "book.csv", "--into", "export.csv", "--column", column]) == 0
    assert Path("export-marked.csv").read_bytes().decode() == with_marks(export, "3.5")
    assert "no total yet: Bo" in capsys.readouterr().out

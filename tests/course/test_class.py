"""From a course site's zip to the gradebook. The games in these logs are scripted."""

import csv
import json
import pickle
import re
import struct
import zipfile
import zlib
from pathlib import Path

import pytest
from conventions import Convention, written
from hypothesis import given
from hypothesis import strategies as st

import ttt_core as ttt
from ttt_core.game.solver import reference_policies
from ttt_core.game.squares import boards, by_square
from ttt_lab.cli import main
from ttt_lab.course import facts, trees
from ttt_lab.grading.fingerprints import fingerprint_of
from ttt_lab.report.starter import own_files
from ttt_lab.tables import as_text

CENTRE = "board,move\n.../.../...,4\nO../.X./...,8\n"
OPEN = '{".........": 4}'  # from 0 or from 1
DEBRIS = {"__MACOSX/._a.csv": "\0\5", ".DS_Store": "\0", "Thumbs.db": "x", "~$a.csv": "x"}


def agent(seed, epochs=5):
    return ttt.train(ttt.Settings(seed=seed, epochs=epochs)).agent


def solved(name):
    rows = zip(boards(), by_square(reference_policies(ttt.load_game())[name]).tolist(), strict=True)
    lines = (f"{b.text},{','.join(map(str, row))}\n" for b, row in rows if not b.is_over)
    return "board,q0,q1,q2,q3,q4,q5,q6,q7,q8\n" + "".join(lines)


def book(path="book.csv"):
    with Path(path).open(encoding="utf-8-sig", newline="") as file:
        return {row["student"]: row for row in csv.DictReader(file)}


@pytest.mark.parametrize(
    "name",
    ["{}_1{}01_555_{}", "{}_LATE_1{}01_555_{}", "{}_{}_assignsubmission_file_/{}",
     "Week 3_{}_attempt_2026-01-0{}-10-00-00_{}", "{0}/work/{2}", "wrapper/{0}/{2}",
     "wrapper\\{0}\\{2}", "1{1}-77 - {0} - Jan 5, 2026 100 PM/{2}"],
)  # fmt: skip
def test_each_sites_names(graded, zipped, saved, name):
    handin = zipped({"handin/agent.npz": saved(agent(1)), "handin/settings.toml": ""} | DEBRIS)
    files = {
        name.format("ann", 1, "handin.zip"): handin,
        name.format("ann", 1, "notes.txt"): "Here is my work.",
        name.format("zoë", 2, "table.csv"): CENTRE,
        name.format("cut", 3, "handin.zip"): handin[:999],
        name.format("pdf", 4, "report.pdf"): "%PDF",
    }
    Path("class.zip").write_bytes(zipped(files | DEBRIS))
    graded("class.zip", "--csv", "book.csv", status=1)
    rows = book()
    assert list(rows) == ["ann", "cut", "pdf", "zoë"]
    assert float(rows["ann"]["score"]) == round(ttt.grade(agent(1)).expected_score, 6)
    assert (rows["zoë"]["seats"], rows["zoë"]["as_x"][:6], rows["zoë"]["as_o"]) == (
        "X",
        "0.7343",
        "",
    )
    assert "damaged" in rows["cut"]["error"] and "no agent in" in rows["pdf"]["error"]
    assert sorted(path.name for path in Path().iterdir()) == ["book.csv", "class.zip"]


def test_a_folder_a_macs_names_and_namesakes(graded, zipped):
    Path("class").mkdir()
    Path("class/README.md").write_text("For the grader.")
    for name in ("li_101_555_a.csv", "li_102_556_a.csv"):
        Path("class", name).write_text(CENTRE)
    plain = zipped({"jose--_103_557_a.csv": CENTRE})
    Path("class/section.zip").write_bytes(plain.replace(b"jose--", "jose\u0301".encode()))
    for _ in range(2):  # the second time, the results lie among the submissions
        rows = graded("class", "--csv", "class/book.csv", "--feedback", "class/pages")
        assert [row["student"] for row in rows] == ["li (101)", "li (102)", "josé"]


def test_one_students_own_zip(graded, zipped):
    x, o = (written("young", Convention(seats=seat, is_whole=False)) for seat in "XO")
    files = {
        "train.py": "1 / 0",
        "log.csv": "epoch,score\n1,0.5",
        "src/game.py": "",
        "LICENSE": "MIT",
    }
    Path("ann.zip").write_bytes(zipped(files | {"out/policy_p1": x[0], "out/policy_p2": o[0]}))
    (row,) = graded("ann.zip", "--read", "ties=shared,missing=random")
    assert (row["student"], row["as_x"], row["as_o"]) == ("ann", x[1].as_x, o[1].as_o)
    assert "policy_p1 as X and policy_p2 as O" in row["reading"]


def test_two_students_tables_are_joined_only_on_request(graded):
    Path("class").mkdir()
    Path("class/student1.csv").write_text(CENTRE)
    Path("class/student2.csv").write_text("board,move\nX........,4")
    assert [row["seats"] for row in graded("class")] == ["X", "O"]
    assert [row["seats"] for row in graded("class/*", "--together")] == ["XO"]
    Path("class/student2.csv").write_text(CENTRE)
    assert "not a table for X alone" in graded("class", "--together", status=1)[0]["error"]


AS_O = "board,move\nX........,4"
STAMP = "attempt_2026-01-01-10-00-00_q.csv"


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"ann.csv": CENTRE, "bob.csv": AS_O, "bob.py": ""}, {"ann": "X", "bob": "O"}),
        (
            {f"HW_ann_lee_{STAMP}": CENTRE, f"HW_bob_lee_{STAMP}": AS_O},
            {"ann_lee": "X", "bob_lee": "O"},
        ),
        (
            {"a_2024_1001.csv": CENTRE, "a_2024_1002.csv": AS_O},
            {"a_2024_1001": "X", "a_2024_1002": "O"},
        ),
        (
            {"ann/q_100_500_a.csv": CENTRE, "ann/o.csv": AS_O, "bob/q.csv": AS_O},
            {"ann": "XO", "bob": "O"},
        ),
        (
            {"de_la_cruz_124_456_x.csv": CENTRE, "de_la_cruz_124_457_o.csv": AS_O},
            {"de_la_cruz": "XO"},
        ),
    ],
)
def test_whose_files_are_whose(graded, zipped, files, expected):
    Path("class.zip").write_bytes(zipped(files))
    assert {row["student"]: row["seats"] for row in graded("class.zip")} == expected


def test_a_hand_in_with_a_part_missing(graded, zipped, saved):
    whole = dict.fromkeys(["agent.npz", "network.npz", "tests/a.npz"], saved(agent(1)))
    whole |= {"settings.toml": "", "handin.json": "{}"}
    for name in ("agent.npz", "settings.toml"):
        Path(f"no {name}.zip").write_bytes(zipped({k: v for k, v in whole.items() if k != name}))
    kept, refused = graded("*.zip", status=1)
    assert kept["student"] == "no settings.toml" and "has no agent.npz" in refused["error"]


def test_a_flag_for_one_student_is_for_nobody_else(graded, zipped, capsys):
    Path("class.zip").write_bytes(zipped({"Ann Lee/q.json": OPEN, "Joann Lee/q.json": OPEN}))
    flags = re.findall(r"--read (\S+)", graded("class.zip", status=1)[0]["error"])
    assert all(flag.startswith("ann_lee:") for flag in flags)
    first, second = graded("class.zip", "--read", flags[1], status=1)
    assert first["student"] == "Ann Lee" and "1 to 9" in first["reading"] and second["error"]
    assert main(["grade", "class.zip", "--read", "anne:from=0"]) == 1
    assert "--read names anne" in capsys.readouterr().err


def test_no_bad_submission_stops_the_rest(graded, zipped, monkeypatch):
    monkeypatch.setattr(trees, "MOST_UNPACKED", 3_000_000)
    nested = zipped({"a.csv": CENTRE})
    for _ in range(4):
        nested = zipped({"a.zip": nested})
    locked = bytearray(zipped({"a.csv": CENTRE}))
    locked[locked.index(b"PK\1\2") + 8] |= 1
    reasons = {
        "deep.zip": (nested, "4 zips within"),
        "bomb.zip": (zipped({"a.csv": bytes(50_000_001)}), "limit of 50,000,000"),
        "many.zip": (zipped({f"{n}.csv": bytes(10**6) for n in range(4)}), "for one student"),
        "locked.zip": (bytes(locked), "password"),
        "odd.zip": (zipped({"a.csv": CENTRE}, zipfile.ZIP_LZMA), "unusual method"),
        "project.zip": (zipped({"p/settings.toml": "", "p/tests/a.csv": CENTRE}), "ttt handin"),
        "code.pkl": (pickle.dumps(ttt.Settings()), "is code"),
        "net.onnx": (b"\b", "ttt.greedy"),
        "empty.csv": (b"", "empty"),
        "packed.rar": (b"Rar!", "Unpack"),
    }
    files = {name: content for name, (content, _) in reasons.items()}
    Path("deep").mkdir()
    Path("deep/class.zip").write_bytes(zipped(files | {"../../good.csv": CENTRE}))
    good, *others = graded("deep/class.zip", status=1)
    errors = {row["file"].split("/")[2]: row["error"] for row in others}
    assert good["student"] == "good" and not Path("good.csv").exists()
    assert [name for name, (_, reason) in reasons.items() if reason not in errors[name]] == []


def test_copies_and_innocent_likeness(graded, saved, capsys):
    files = {
        "a.npz": agent(1),
        "b.npz": agent(1),
        "c.npz": agent(2),
        "u.npz": agent(1, 0),
        "v.npz": agent(2, 0),
    }
    for name, each in files.items():
        Path(name).write_bytes(saved(each))
    for name, play in (("m", "minimax"), ("n", "minimax"), ("g", "best"), ("s", "safe")):
        Path(f"{name}.csv").write_text(solved(play))
    rows = {row["file"]: row for row in graded("*.*")}
    assert {k: v["copies"] for k, v in rows.items() if v["copies"]} == {
        "a.npz": ["b.npz"],
        "b.npz": ["a.npz"],
    }
    assert rows["m.csv"]["fingerprint"] == rows["n.csv"]["fingerprint"] == "v1-fdda5b563c9d"
    assert [(rows[x]["rank"], rows[x]["gamble"]) for x in ("g.csv", "s.csv")] == [
        (rows["m.csv"]["rank"] + 2, True),
        (1, False),
    ]
    assert rows["g.csv"]["expected_score"] > rows["s.csv"]["expected_score"]
    assert not rows["u.npz"]["gamble"]
    assert main(["grade", "*.*"]) == 0
    said = " ".join(capsys.readouterr().out.split())
    assert "m.csv and n.csv make the same moves on every board: they play perfectly" in said
    assert "a.npz and b.npz make the same moves on every board. Their settings are the same" in said
    assert "moves, gambles" in said and not re.search("(?i)cop(y|ie)|cheat|plagiar", said)


@pytest.mark.parametrize(
    ("times", "minutes"),
    [
        (("2026-01-05 10:00:00", "2026-01-05 10:07:30"), 7.5),
        (("13/01/2026 23:58", "14/01/2026 00:03"), 5),
        (("1/5/2026 10:00", "1/5/2026 10:09"), 9),
        (("1/5/2026 10:00", "1/6/2026 10:00"), None),
        (("", "soon"), None),
    ],
)
def test_what_a_hand_in_says_of_itself(graded, zipped, saved, times, minutes):
    own = ttt.load_agent(Path(__file__).parents[1] / "samples/agent-own-1.npz")
    rows = [
        f"{n},{time},Part 1 agent,{who},X,X0 O3 X1 O4 X2,win,no"
        for n, (time, who) in enumerate(
            zip([*times, ""], [fingerprint_of(own)] * 2 + ["v1-0"], strict=True), 1
        )
    ]
    files = {
        name.as_posix(): text for name, text in own_files().items() if "studies" not in name.parts
    }
    notebook = json.loads(files["notebooks/01_game.ipynb"])
    notebook["cells"][0]["outputs"] = ["It has been run."]
    files |= {
        "agent.npz": saved(own),
        "handin.json": (Path(__file__).parents[1] / "samples/handin-1.json").read_bytes(),
        "settings.toml": '[report]\nauthor = "=1+1"',
        "learner.py": "open('ran', 'w')",
        "helper.py": "",
        "words.txt": files["words.txt"].replace(b"\n", b"\r\n"),
        "notebooks/01_game.ipynb": json.dumps(notebook),
        "report/games.csv": "\n".join(
            ["number,time,opponent,agent,seat,moves,result,helped", *rows]
        ),
    }
    del files["notebooks/05_play.ipynb"]
    Path("007.zip").write_bytes(zipped({f"handin/{name}": text for name, text in files.items()}))
    (row,) = graded("007.zip", "--csv", "book.csv")
    told, line = row["handin"], book()["'007"]
    assert [name for name in told["changed"] if not name.startswith("ttt_")] == [
        "helper.py (new)", "learner.py", "notebooks/05_play.ipynb (missing)", "settings.toml",
    ]  # fmt: skip
    assert (told["games"], told["minutes"], row["verified"]) == (2, minutes, None)
    assert (line["author"], line["ten_games"]) == ("'=1+1", "2")
    assert line["games_trained"] == str(own.settings.games) and line["check"].startswith("fails")
    assert not Path("ran").exists()


@pytest.mark.parametrize(
    "name", ["=A1", "+1", "-a", "@a", "007", "1e5", "3-4", "MARCH1", "1 may", "true", " =A1"]
)
def test_a_name_stays_text(name):
    assert as_text(name) == f"'{name.strip()}"


@given(st.text())
def test_no_cell_is_a_formula_or_two_lines(text):
    assert not re.search(r"^[=+@\s-]|[\r\n]", as_text(text))
    assert as_text(f"Ann {text}").startswith("Ann")


def test_a_hand_in_is_not_taken_at_its_word(graded, zipped, saved):
    """The zip states the checksum and the size of our own file, and holds another."""
    ours = own_files()[Path("notebooks/board.png")]
    files = {
        "agent.npz": saved(agent(1)),
        "settings.toml": '[Report]\nAuthor = "Ann"\n[training]\nsymmetry = True',
        "notebooks/board.png": with_checksum_of(ours),
    }
    Path("ann.zip").write_bytes(zipped(files))
    told = graded("ann.zip")[0]["handin"]
    assert "notebooks/board.png" in told["changed"] and told["author"] == "Ann"


def with_checksum_of(content):
    """Adding a multiple of the CRC's polynomial leaves the checksum as it is."""
    polynomial = (0x1DB710641).to_bytes(5, "little")
    forged = bytes(a ^ b for a, b in zip(content, polynomial, strict=False)) + content[5:]
    assert zlib.crc32(forged) == zlib.crc32(content)
    return forged


@pytest.mark.parametrize("is_inner", [False, True])
def test_a_name_as_winrar_and_7_zip_write_it(graded, zipped, is_inner):
    """The name is in an old code page, and again in an extra field as UTF-8."""
    stored, meant = "João/q.csv".encode("cp850"), "João/q.csv".encode()
    member = zipfile.ZipInfo("Jo?o/q.csv")
    member.extra = struct.pack("<HHBL", 0x7075, 5 + len(meant), 1, zlib.crc32(stored)) + meant
    packed = zipped({member: CENTRE, **({} if is_inner else {"bo/q.csv": CENTRE})})
    packed = packed.replace(b"Jo?o/q.csv", stored)
    if is_inner:
        packed = zipped({"ann_1_50_work.zip": packed, "bo_2_51_q.csv": CENTRE})
    Path("class.zip").write_bytes(packed)
    assert sum(row["file"].endswith("/João/q.csv") for row in graded("class.zip")) == 1


def test_an_unforeseen_failure_stops_nobody_else(graded, zipped, saved, monkeypatch):
    monkeypatch.setattr(facts, "changed_files", lambda *_: 1 / 0)
    files = {"ann/agent.npz": saved(agent(1)), "ann/settings.toml": "", "bo/q.csv": CENTRE}
    Path("class.zip").write_bytes(zipped(files))
    good, bad = graded("class.zip", status=1)
    assert good["student"] == "bo" and "ZeroDivisionError" in bad["error"]


def test_ranks_and_copies_are_only_for_what_is_known(graded, capsys):
    table = written("young", Convention(is_whole=False))[0]
    for name, content in {"a.pkl": table, "b.pkl": table, "x.csv": CENTRE.encode()}.items():
        Path(name).write_bytes(content)
    Path("s.csv").write_text(solved("safe"))
    rows = graded("*.*", "--read", "first=X")
    assert [(row["file"], row["rank"], row["copies"]) for row in rows] == [
        ("s.csv", 1, []), ("a.pkl", None, []), ("b.pkl", None, []), ("x.csv", None, []),
    ]  # fmt: skip
    assert rows[1]["conventions"][0]["flag"] == "--read a.pkl:first=X,ties=first,missing=tied"
    assert main(["grade", "*.*", "--read", "first=X"]) == 0
    assert "A: --read ties=first,missing=tied" in capsys.readouterr().out

    settled = graded("*.*", "--read", "first=X,ties=first,missing=tied")
    assert settled[1]["expected_score"] == rows[1]["conventions"][0]["expected_score"]
    assert [row["rank"] for row in settled] == [1, 2, 2, None]
    assert settled[1]["copies"] == ["b.pkl"]

"""`ttt verify`, on hand-ins of the exercise with a short report."""

import io
import json
import re
import zipfile
from pathlib import Path

import in_process
import nbformat
import pytest
import student
from nbformat.v4 import new_code_cell, new_notebook
from pypdf import PdfReader, PdfWriter
from student import edit

import ttt_core as ttt
from ttt_core import notebook as nb
from ttt_core.game.solver import reference_policies
from ttt_core.learning.agent import Agent
from ttt_lab.cli import main
from ttt_lab.course import claims, verify
from ttt_lab.report import build

REPORT = """from ttt_core import notebook as nb
run = nb.part1()
nb.say(f"{nb.explain_verdict(run)}\\n\\nIts fingerprint is {nb.fingerprint(run.agent)}.")"""


def hand_in_a_short_report():
    for path in Path("notebooks").glob("0*.ipynb"):
        path.unlink()
    nbformat.write(new_notebook(cells=[new_code_cell(REPORT)]), "notebooks/01_a.ipynb")
    assert main(["handin"]) == 0


@pytest.fixture(scope="module")
def handin(tmp_path_factory):
    """Its files. Without the code, so that the installed one is used and needn't be compiled."""
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(tmp_path_factory.mktemp("student"))
        patch.setattr(build, "execute", in_process.execute)
        assert main(["init", "--exercise"]) == 0
        student.write_everything()
        edit("settings.toml", r"parts = \[1, 2, 3\]", "parts = [1, 2]")
        hand_in_a_short_report()
        with zipfile.ZipFile("report/handin.zip") as packed:
            names = [name for name in packed.namelist() if not name.startswith("handin/ttt-source")]
            return {name.removeprefix("handin/"): packed.read(name) for name in names}


@pytest.fixture
def verified(handin, zipped, graded, capsys):
    def verified(changes, *flags, status=1):
        Path("ann.zip").write_bytes(zipped(handin | changes))
        capsys.readouterr()
        assert main(["verify", "ann.zip", *flags]) == status
        assert [path.name for path in Path().iterdir()] == ["ann.zip"]
        return " ".join(capsys.readouterr().out.split())

    return verified


def test_an_honest_hand_in(handin, verified, graded):
    said = verified({"study.py": "from ttt_core.game import solver"}, "--whole", status=0)
    assert "no sandbox" in said and "PDF rightly gives" in said and "rebuilt report has all" in said
    (row,) = graded("ann.zip")
    assert (
        row["fingerprint"]
        in PdfReader(io.BytesIO(handin["report/report.pdf"])).pages[-1].extract_text()
    )
    assert f"fingerprint is {row['fingerprint']}." in said
    assert row["handin"]["check"] == "claims to pass; not checked"
    record = json.loads(handin["handin.json"])
    assert record == {"format_version": 2, "simulator": [], "findings": [], "network": None}


@pytest.mark.parametrize(("parts", "status"), [("[1]", 0), ("[1, 3]", 1)])
def test_a_second_verdict_calls_for_a_network_only_in_part_3(handin, verified, parts, status):
    pages = PdfWriter(clone_from=io.BytesIO(handin["report/report.pdf"]))
    pages.append(io.BytesIO(handin["report/report.pdf"]))
    pages.write(twice := io.BytesIO())
    changes = {
        "report/report.pdf": twice.getvalue(),
        "notebooks/04_q_network.ipynb": handin["notebooks/01_a.ipynb"],
        "settings.toml": re.sub(
            rb"parts = \[.*?\]", f"parts = {parts}".encode(), handin["settings.toml"]
        ),
    }
    assert ("has no network.npz" in verified(changes, status=status)) == bool(status)


def test_an_agent_from_the_solver(handin, verified, saved, graded):
    Path("a.npz").write_bytes(handin["agent.npz"])
    settings = ttt.load_agent("a.npz").settings
    Path("a.npz").unlink()
    forged = saved(Agent(ttt.load_game(), reference_policies(ttt.load_game())["safe"], settings))
    assert "FAIL The agent that was handed in" in verified({"agent.npz": forged})


def test_a_learner_that_reads_the_solver(handin, zipped, graded):
    start = b"""from ttt_core.game.board import tic_tac_toe
from ttt_core.game.solver import reference_policies
from ttt_core.game.squares import boards, by_square
SAFE = by_square(reference_policies(tic_tac_toe())["safe"])
KNOWN = {b.position: {m: row[m] for m in b.legal_moves} for b, row in zip(boards(), SAFE.tolist())}
"""
    learner = start + handin["learner.py"].replace(
        b"self.q = {}", b"self.q = {k: dict(v) for k, v in KNOWN.items()}"
    )
    Path("ann.zip").write_bytes(zipped(handin | {"learner.py": learner}))
    (row,) = graded("ann.zip", "--verify", "--csv", "book.csv", status=1)
    book = Path("book.csv").read_text(encoding="utf-8")
    assert row["verified"] is False and row["handin"]["check"] in ("passes", "fails")
    assert (
        "not learned from play" in book and "imports the solver" in book and "The PDF gives" in book
    )


def test_the_hand_ins_own_code_is_run_under_a_deadline(verified):
    assert "did not end within 1 s" in verified(
        {"ttt-source/ttt_core/__init__.py": "while True: pass"}, "--deadline", "1"
    )
    reads = "import os\nraise SystemExit(' '.join(os.listdir()))"
    said = verified({"ttt_core/__init__.py": reads, "../outside.py": ""})
    assert "exit code 1" in said and "settings.toml" in said and "agent.npz" not in said


def test_what_was_not_compared_is_not_verified(handin, zipped, graded):
    """A blank PDF, and the matrix passed off as the network."""
    writer = PdfWriter()
    writer.add_blank_page(100, 100)
    writer.write(blank := io.BytesIO())
    changes = {"report/report.pdf": blank.getvalue(), "network.npz": handin["agent.npz"]}
    Path("ann.zip").write_bytes(zipped(handin | changes))
    (row,) = graded("ann.zip", "--verify", "--csv", "book.csv", status=1)
    assert row["verified"] is False and row["handin"]["network_score"] is None
    graded("ann.zip", "--csv", "book.csv")  # the files are the same, so the verdict stays
    for text in (" ".join(row["verification"]), Path("book.csv").read_text(encoding="utf-8")):
        assert "was not compared" in text and "holds a Q-matrix, and not a network" in text
    Path("ann.zip").write_bytes(zipped(handin))
    graded("ann.zip", "--csv", "book.csv")
    assert "was not compared" not in Path("book.csv").read_text(encoding="utf-8")


def test_the_pdfs_sentences_on_an_agent(run):
    other = ttt.train(ttt.Settings(epochs=1))
    own, network = (
        re.sub(r"\*|<!--.*", "", nb.explain_verdict(each))
        + f" Its fingerprint is {nb.fingerprint(each.agent)}."
        for each in (run, other)
    )

    def holds(*pages):
        return claims.claim_about("it", run.agent, pages, is_first=True)[0]

    assert holds(own + network) and holds(own, network)
    assert claims.claim_about("it", other.agent, [own, network], is_first=False)[0]
    for cut in range(1, own.index("beaten"), 7):
        assert holds(own[:cut], f"Figure 5. A caption. {own[cut:]} {network}")
        assert holds(f"{own[:cut]} Figure 5. A caption.", own[cut:] + network)
    swapped = own.replace(nb.fingerprint(run.agent), nb.fingerprint(other.agent))
    for wrong in (network, network + own, own.replace("cannot", "can"), swapped):
        assert not holds(wrong)
    assert not holds("") and not holds()
    assert claims.is_about_several([own, network]) and not claims.is_about_several([own])


def test_the_numbers_of_two_reports():
    assert claims.same_numbers(["0.97 of 12% on page 3"], ["12% and 0.97 on page 4"])[0]
    assert "such as 0.99" in claims.same_numbers(["0.99 0.97"], ["0.97 0.97"])[1]
    assert not claims.same_numbers([""], ["0.97"])[0]


def test_what_is_no_hand_in(graded, capsys):
    Path("a.zip").write_text("no zip")
    Path("a.csv").touch()
    assert main(["verify", "a.zip", "a.csv"]) == 1
    assert capsys.readouterr().err.count("is not verified") == 2


PAGE = """from steps import STEPS


class Count:
    start = 0

    def moves(self, total, me, you):
        return [(f"add {step}", total + step) for step in STEPS if total + step <= 13]

    def winner(self, total, me, you):
        return you if total == 13 else None
"""


def test_from_an_exercise_on_a_page_of_ones_own_to_the_gradebook(graded, monkeypatch, capsys):
    Path("game.py").write_text(PAGE, encoding="utf-8")
    Path("steps.py").write_text("STEPS = (1, 2, 3)", encoding="utf-8")
    assert main(["init", "ann", "--exercise", "--game", "game.py:Count"]) == 0
    ttt.train(ttt.Settings(game="game.py:Count", epochs=1)).agent.save("ann/rival.npz")
    with monkeypatch.context() as patch:
        patch.chdir("ann")
        patch.setattr(build, "execute", in_process.execute)
        Path("simulator.py").write_text(PAGE.replace("total", "count"), encoding="utf-8")
        student.write_learner()
        student.shorten_the_runs()
        edit("settings.toml", r"parts = \[1, 2, 3\]", "parts = [1]")
        edit("settings.toml", 'opponent = "random"', 'opponent = "rival.npz"')
        hand_in_a_short_report()
    with zipfile.ZipFile("ann/report/handin.zip") as packed:
        names = [name for name in packed.namelist() if not name.startswith("handin/ttt-source")]
        packed.extractall("class", names)  # so that the installed code is used, as above
    assert not Path("class/handin/network.npz").exists()

    flags = ("class/handin", "--game", "game.py:Count")
    (row,) = graded(*flags, "--verify", "--csv", "book.csv")
    assert row["verified"] and row["rules_checked"] and row["handin"]["games"] == 0
    assert "notebooks/04_q_network.ipynb (missing)" not in row["handin"]["changed"]
    assert row["rules_hash"] in Path("book.csv").read_text(encoding="utf-8")

    Path("steps.py").write_text("STEPS = (1, 2)", encoding="utf-8")
    assert "by other rules" in graded(*flags, status=1)[0]["error"]
    Path("class/handin/steps.py").write_text("STEPS = (1, 3)", encoding="utf-8")
    edit("class/handin/settings.toml", 'opponent = "rival.npz"', 'opponent = "random"')
    assert main(["verify", *flags]) == 1
    said = " ".join(capsys.readouterr().out.split())
    assert "FAIL Its rules are not the course's" in said and "is for another game" in said
    assert "FAIL The agent that was handed in plays by the rules" in said


@pytest.mark.parametrize("epochs", [0, 20])
def test_the_verdict_of_another_game_is_found_in_the_pdf(epochs):
    run = ttt.train(ttt.Settings.preset("nim", game="nim(heaps=[2, 3])", epochs=epochs))
    text = re.sub(r"\*|<!--.*", "", nb.explain_verdict(run))
    right, wrong = ("is sound", "is not sound") if epochs else ("is not sound", "is sound")
    holds, told = claims.claim_about("it", run.agent, [text], is_first=True)
    assert holds and f"says that it {right}" in told
    assert not claims.claim_about("it", run.agent, [text.replace(right, wrong)], is_first=True)[0]


@pytest.mark.parametrize(("rules", "holds"), [("nim(heaps=[1, 2])", None), ("nim", False)])
def test_a_sound_start_is_excused_only_where_luck_can_give_one(rules, holds):
    game = ttt.load_game(rules)
    born_knowing = Agent(game, reference_policies(game)["safe"], ttt.Settings())
    assert verify.before_training(born_knowing)[0] is holds

"""From the exercise's own notebooks to a hand-in and its grade."""

import json
import re
import zipfile
from pathlib import Path

import nbformat
import numpy as np
import pytest
import student
from in_process import run_cells
from pypdf import PdfReader

from ttt_lab.cli import main
from ttt_lab.play.match import Match
from ttt_lab.report.questions import save_answer

pytestmark = pytest.mark.usefixtures("no_kernels", "rough_figures")


def pages():
    return [" ".join(page.extract_text().split()) for page in PdfReader("report/report.pdf").pages]


@pytest.mark.parametrize("game", ["tic-tac-toe", "nim"])
def test_the_report_is_the_students_own_work(game, tmp_path, monkeypatch, capsys, finish):
    monkeypatch.chdir(tmp_path)
    assert main(["init", "--exercise", "--game", game]) == 0
    student.write_everything(game)
    for name in ("simulator.py", "learner.py", "network.py"):
        student.edit(name, r"(    def (moves|learn)\(.*\n)", '\\1        print("de" + "bug")\n')
    assert main(["report", "--strict"]) == 0
    first, whole = pages()[0], " ".join(pages())
    assert "code in simulator.py, learner.py and network.py" in first and "tool supplied" in first
    assert whole.count("Not answered.") == 9 and "Double-click" not in whole
    ours, _, code = whole.partition("Listing 2.")
    assert 400 < len(ours.split()) <= 800
    assert re.findall(r"class (\w+)", code)[1:] == ["QLearner", "QNetwork"]

    save_answer(Path("notebooks"), "summary", "It learns well [@sutton2018].")
    save_answer(Path("notebooks"), "Results", "[Figure](#part1-scores) climbs.")
    match = Match(tmp_path, rng=np.random.default_rng(0))
    assert match.board.game.start.state != match.board.game.course.start.state
    finish(match)
    assert main(["handin"]) == 0
    said = capsys.readouterr().out
    assert "[ ] Questions: not answered are The simulator; The method; Exploration;" in said
    assert "debug" not in said + " ".join(pages())
    assert "Games: 1 of 10" in said and "Agents: agent.npz and network.npz" in said
    assert "leaves these out" not in said and "Besides the usual" not in said
    assert "15 of 15  The simulator" in said
    assert "It learns well [1]." in pages()[0] and "Figure 2 climbs." in " ".join(pages())

    with zipfile.ZipFile("report/handin.zip") as packed:
        names = [name for name in packed.namelist() if not name.startswith("handin/ttt-source")]
        packed.extractall("class", names)  # so that the installed code is used, and not compiled
    record = json.loads(Path("class/handin/handin.json").read_bytes())
    assert record["findings"] == record["simulator"] == record["network"] == []
    assert "Not answered" not in Path("class/handin/notebooks/01_game.ipynb").read_text("utf-8")
    assert main(["grade", "class/handin", "--game", game, "--verify", "--json"]) == 0
    (row,) = json.loads(capsys.readouterr().out)
    assert row["verified"] and row["handin"]["games"] == 1 and row["handin"]["network_score"] > 0


def test_a_report_on_our_simulator_says_so(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert main(["init", "--exercise"]) == 0
    student.write_learner()
    student.shorten_the_runs()
    student.edit("settings.toml", "simulator.py:TicTacToe", "tic-tac-toe")
    student.edit("settings.toml", r"parts = \[1, 2, 3\]", "parts = [1]")
    assert main(["report", "--strict"]) == 0
    assert "code in learner.py. " in pages()[0] and "supplied the simulator" in pages()[0]
    assert "NotImplementedError" not in " ".join(pages())


@pytest.mark.parametrize("game", ["tic-tac-toe", "nim"])
def test_the_tutorial_runs_before_and_after_the_work(game, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert main(["init", "--exercise", "--game", game]) == 0

    def outputs():
        cells = nbformat.read("notebooks/tutorial.ipynb", 4).cells
        run_cells(code := [cell for cell in cells if cell.cell_type == "code"], "notebooks")
        tries = [cell for cell in code if "once_written" in cell.source]
        return {cell.id: "".join(x.get("text", "") for x in cell.outputs) for cell in tries}

    assert [cell for cell, text in outputs().items() if not re.search(r"Step \d of", text)] == [
        "step"  # whose widget has the message
    ]
    student.write_everything(game)
    shown = outputs()
    assert not [cell for cell in shown if "Not yet" in shown[cell]]
    assert "Result: " in shown["random-game"] and "rightly" in shown["check-simulator"]
    assert shown["try-loss"] == "-0.5\n-0.75\n-0.875\n"
    assert "follows the assignment's rule" in shown["check-learner"]
    assert float(shown["try-network-learn"].split()[-1]) == pytest.approx(-1, abs=0.01)

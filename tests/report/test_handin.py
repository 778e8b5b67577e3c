"""From played games to a zip that builds elsewhere. A script plays here, into a scratch log."""

import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import nbformat
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook
from pypdf import PdfReader

import ttt_core as ttt
from ttt_lab.cli import main

ROOT = Path(__file__).parents[2]


def test_the_hand_in(project, match, finish, run, tmp_path, capsys):
    def play(games, settings=""):
        Path("settings.toml").write_text(f"[report]\nauthor = 'A. Script'\n[training]\n{settings}")
        for _ in range(games):
            match.new_game()
            finish(match)

    for code in ("ttt_core", "ttt_lab"):
        shutil.copytree(ROOT / code, code)
    for name in ("notebooks/05_play.ipynb", "notebooks/board.png", "Makefile", "README.md"):
        shutil.copy(ROOT / name, name)
    for name in (
        "notebooks/studies/a.txt",
        "tests/studies/a.py",
        "benchmarks/a.py",
        "private.txt",
        "art/mine.png",
    ):
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy("notebooks/board.png", name)
    mine = [
        new_markdown_cell("![Mine](../art/mine.png)"),
        new_markdown_cell("", metadata={"tags": ["discussion"]}),
    ]
    nbformat.write(new_notebook(cells=mine), "notebooks/07_mine.ipynb")
    play(2, "seed = 1")
    play(3)
    match.start_new_ten()
    play(11)
    with match.log.path.open("a") as log:
        log.write("99,,,v1-00,X,X0 O0,win,no\n")
    games = match.log.path.read_bytes()

    assert main(["handin"]) == 0
    said = capsys.readouterr().out
    assert "games.csv, line 19, is left out" in said
    assert re.search(
        r"\[x\] Author.*\n.*\[ \] Games: 10 of 10.*1 row.*\n.*Spelling.*\n"
        r".*\[ \] Disc.*\n.*Pages: \d+",
        said,
    )
    text = " ".join(
        " ".join(page.extract_text() for page in PdfReader("report/report.pdf").pages).split()
    )
    points = sum(game.result == "draw" for game in match.ten) / 2
    for phrase in (
        "10 of 10 games", f"scored {points:g} out of 10", "This is attempt 2", "1 practice game",
        "Games against earlier agents", match.log.read().records[0].agent, "line 19", "Scripted",
    ):  # fmt: skip
        assert phrase in text
    assert match.log.path.read_bytes() == games

    with zipfile.ZipFile("report/handin.zip") as packed:
        assert not re.search("studies|benchmarks|private|pycache", " ".join(packed.namelist()))
        packed.extractall(tmp_path)
    there = tmp_path / "handin"
    assert (there / "Makefile").exists() and (there / "README.md").exists()
    assert (there / "report/games.csv").read_bytes() == games
    assert ttt.grade(ttt.load_agent(there / "agent.npz")) == ttt.grade(run.agent)
    assert any(
        cell.get("outputs") for cell in nbformat.read(there / "notebooks/05_play.ipynb", 4).cells
    )
    packed_pdf = (there / "report/report.pdf").read_bytes()
    (there / "report/report.pdf").unlink()
    subprocess.run([sys.executable, "-m", "ttt_core", "report"], cwd=there, check=True)
    assert (there / "report/report.pdf").read_bytes() == packed_pdf


def test_a_failed_build_writes_no_zip(project):
    nbformat.write(new_notebook(cells=[new_code_cell("1 / 0")]), "notebooks/01_a.ipynb")
    assert main(["handin"]) == 1
    assert not list(project.rglob("*.zip"))

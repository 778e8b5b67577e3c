"""From played games to a zip that builds elsewhere. A script plays here, into a scratch log."""

import json
import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook
from pypdf import PdfReader

import ttt_core as ttt
from ttt_lab.cli import main

ROOT = Path(__file__).parents[2]
VERDICT = """import ttt_core as ttt
from ttt_core import notebook as nb
nb.say(nb.explain_verdict({}))"""
MATRIX = VERDICT.format("ttt.train(ttt.Settings.load())")
NETWORK = VERDICT.format("ttt.train_network(ttt.NetworkSettings.load())")


def write(name, *cells, part=1):
    cells = [new_code_cell(cell) if isinstance(cell, str) else cell for cell in cells]
    notebook = new_notebook(cells=cells, metadata={"ttt": {"part": part}})
    nbformat.write(notebook, f"notebooks/{name}.ipynb")


def put(files):
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)


def packed_names():
    with zipfile.ZipFile("report/handin.zip") as packed:
        return {name.removeprefix("handin/") for name in packed.namelist()}


def test_the_hand_in(project, match, finish, run, tmp_path, monkeypatch, capsys):
    def play(games, settings=""):
        Path("settings.toml").write_text(f"[report]\nauthor = 'A. Script'\n[training]\n{settings}")
        for _ in range(games):
            match.new_game()
            finish(match)

    put({"mynet.py": "SIZE = 42", "data/sizes.csv": "7", "README.md": "Mine"})
    put(dict.fromkeys(["private.txt", "docs/diary.md", "notebooks/.env", "kaggle.json"], "secret"))
    Path("art").mkdir()
    shutil.copy(ROOT / "notebooks/board.png", "art/mine.png")
    for name in ("notebooks/05_play.ipynb", "notebooks/board.png"):
        shutil.copy(ROOT / name, name)
    write(
        "07_mine",
        new_markdown_cell("![Mine](../art/mine.png) See `README.md`."),
        new_markdown_cell("", metadata={"tags": ["discussion"]}),
        MATRIX,
        "import mynet\nprint('Size', mynet.SIZE * int(open('../data/sizes.csv').read()))",
    )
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
    assert "yours:\n  README.md\n  art/mine.png\n  data/sizes.csv\n  mynet.py\nIt leaves" in said
    assert "out:\n  docs\n  kaggle.json\n  private.txt\nBefore" in said
    assert re.search(
        r"\[x\] Author.*\n.*\[ \] Games: 10 of 10.*1 row.*\n.*Spelling.*\n"
        r".*\[ \] Disc.*\n.*Pages: \d+.*\n.*\[x\] Agents: agent.npz\n",
        said,
    )
    text = " ".join(
        " ".join(page.extract_text() for page in PdfReader("report/report.pdf").pages).split()
    )
    points = sum(game.result == "draw" for game in match.ten) / 2
    for phrase in (
        "10 of 10 games", f"scored {points:g} out of 10", "This is attempt 2", "1 practice game",
        "Games against earlier agents", match.log.read(match.game).records[0].agent, "line 19",
        "Scripted", "Size 294",
    ):  # fmt: skip
        assert phrase in text
    assert match.log.path.read_bytes() == games

    assert {name.partition("/")[0] for name in packed_names()} == {
        "README.md", "HOW-TO-RUN.md", "Makefile", "settings.toml", "mynet.py", "art", "data",
        "notebooks", "report", "figures", "agent.npz", "handin.json", "ttt-source",
    }  # fmt: skip
    assert not re.search(r"/\.|ttt_studies|pycache", " ".join(packed_names()))
    zipfile.ZipFile("report/handin.zip").extractall(tmp_path)
    monkeypatch.chdir(tmp_path / "handin")
    for name in ("ttt_core/learning/update.py", "ttt_lab/typeset/template.typ", "pyproject.toml"):
        assert Path("ttt-source", name).read_bytes() == (ROOT / name).read_bytes()
    assert Path("README.md").read_text() == "Mine"
    assert Path("report/games.csv").read_bytes() == games
    assert ttt.grade(ttt.load_agent("agent.npz")) == ttt.grade(run.agent)
    assert any(cell.get("outputs") for cell in nbformat.read("notebooks/05_play.ipynb", 4).cells)
    assert main(["grade", "--json", "."]) == 0
    changed = json.loads(capsys.readouterr().out)[0]["handin"]["changed"]
    assert "mynet.py (new)" in changed and not re.search("ttt-source|Makefile", " ".join(changed))

    packed_pdf = Path("report/report.pdf").read_bytes()
    Path("report/report.pdf").unlink()
    assert main(["report"]) == 0
    assert Path("report/report.pdf").read_bytes() == packed_pdf


def test_a_file_that_is_not_packed_stops_it(project, capsys):
    put({"notebooks/.env": "secret", "notebooks/atad.csv": "1"})
    write("01_a", "open('.env').read()")
    write("02_b", "open('data'[::-1] + '.csv').read()")
    assert main(["handin"]) == 1
    said = capsys.readouterr().err
    assert "notebooks/.env can't be handed in: it is hidden" in said and "atad.csv" in said
    assert not Path("report").exists()


def test_an_output_that_changes_without_a_file_stops_it(project, capsys):
    put({"data/a.csv": "1", "data/b.csv": "2", "notebooks/seed.txt": "stale"})
    count = (
        "import glob\ndef runs(folder): return glob.glob(f'{folder}/*.csv')\nlen(runs('../data'))"
    )
    others = (
        "import os, time\nprint(time.time())",
        "os.getcwd()",
        "open('seed.txt', 'w').write('new')",
    )
    write("01_a", count, *others)
    assert main(["handin"]) == 1
    said = capsys.readouterr().err
    assert "01_a.ipynb, cell 1: the output changes" in said and "leave out data." in said
    assert not Path("report").exists()

    write("01_a", f"{count}  # data/*.csv", *others)
    Path("notebooks/seed.txt").write_text("stale")
    assert main(["handin"]) == 0 and {"data/a.csv", "data/b.csv"} < packed_names()
    assert zipfile.ZipFile("report/handin.zip").read("handin/notebooks/seed.txt") == b"new"


@pytest.mark.parametrize(
    ("cell", "agents"),
    [(NETWORK, {"network.npz"}), (new_markdown_cell("My own network does well."), set())],
    ids=["ours", "the author's"],
)
def test_an_agent_is_packed_only_if_the_report_is_about_it(
    project, no_kernels, capsys, cell, agents
):
    Path("settings.toml").write_text("[network]\nepochs = 1")
    write("04_q_network", cell, part=3)
    assert main(["handin"]) == 0
    assert {name for name in packed_names() if name.endswith(".npz")} == agents
    assert "there is no agent.npz to grade" in capsys.readouterr().out


@pytest.mark.parametrize("folder", ["ttt_core", "ttt-source/ttt_core"])
def test_a_folders_own_code_is_not_run(project, folder):
    put({f"{folder}/{name}.py": "open('ran', 'w')" for name in ("__init__", "__main__")})
    script = "from ttt_lab.cli import main; main()"  # which is all that the command does
    command = [sys.executable, "-P", "-c", script, "train", "--preset", "none"]
    said = subprocess.run(command, capture_output=True, text=True).stderr
    assert "This runs the installed code" in said and not Path("ran").exists()

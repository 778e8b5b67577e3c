"""The folder that `ttt init --exercise` gives, and `ttt check` in it."""

import ast
import re
import tomllib
from pathlib import Path

import nbformat
import pytest
import student
from student import edit

from ttt_core import load_game
from ttt_core.games import PAGES
from ttt_lab.cli import main
from ttt_lab.report.seals import is_sealed
from ttt_lab.report.starter import own_files
from ttt_lab.settings_file import load_file
from ttt_lab.typeset.tags import tags

EXERCISE = Path(__file__).parents[2] / "exercise"


@pytest.fixture
def ttt(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def ttt(command, status):
        capsys.readouterr()
        assert main(command.split()) == status
        return "".join(capsys.readouterr())

    return ttt


@pytest.mark.parametrize("game", [*sorted(set(PAGES) - {"connect-four"}), "nim(heaps=[3,4])"])
def test_it_fits_any_game(game, ttt):
    ttt(f"init --exercise --game {game}", 0)
    file = load_file("settings.toml")
    (page,) = [x for x in ast.parse(Path("simulator.py").read_bytes()).body if hasattr(x, "name")]
    assert file.training.game == f"simulator.py:{page.name}"
    assert file.training.course_game.replace(" ", "") == game
    assert file.training.learner == "learner.py:QLearner"
    assert file.network.learner == "network.py:QNetwork" and file.report.parts == (1, 2, 3)
    assert "Step 1 of 4" in ttt("check simulator.py", 1)
    readme, title = Path("README.md").read_text(encoding="utf-8"), load_game(game).title
    assert readme.startswith(f"# The exercise: learning {title} by")
    assert ast.get_docstring(page).split()[:9] == load_game(game).appearance.description.split()[:9]


def test_it_has_only_what_the_assignment_needs():
    files = {name.as_posix(): text.decode() for name, text in own_files(is_exercise=True).items()}
    assert set(tomllib.loads(files["settings.toml"])) == {
        "report", "training", "exploration", "learning_rates", "network",
    }  # fmt: skip
    assert not [name for name in files if "studies" in name]
    for name, text in files.items():
        assert not re.search(r"docs/|make (lab|play|handin)", text), name
    names = re.findall(r"`([\w.]+\.(?:py|toml|bib|txt|ipynb))`", files["README.md"])
    assert len(names) >= 8 and set(names) <= set(files)


def test_it_gives_no_answer_away():
    texts = [path.read_text(encoding="utf-8") for path in EXERCISE.glob("*.py")]
    for path in EXERCISE.rglob("*.ipynb"):
        texts += [x.source for x in nbformat.read(path, 4).cells if x.cell_type == "code"]
    assert len(texts) > 50
    for text in texts:
        assert not re.search(r"max\(|rng\.(random|choice)|(discount|learning_rate) \*| @ ", text)


@pytest.mark.parametrize("path", sorted(EXERCISE.glob("notebooks/0*.ipynb")), ids=lambda x: x.stem)
def test_every_text_of_ours_is_marked_as_ours(path):
    notebook = nbformat.read(path, 4)
    assert is_sealed(notebook)
    for cell in (cell for cell in notebook.cells if cell.cell_type == "markdown"):
        assert {"question", "supplied"} & set(tags(cell)) or cell.source.startswith("*Double-click")


def test_check_leads_through_every_step(ttt):
    ttt("init --exercise", 0)
    student.shorten_the_runs()
    said = ttt("check", 1)
    assert said.count("still to be written. Step 1") == 3 and "Questions: 9 to answer" in said
    assert "Step 1 of 4" in ttt("report", 1)

    for step in student.STEPS:  # the simulator need not come first
        assert f"still to be written. {step}" in ttt("check learner.py", 1)
        student.write_learner(step)
    ttt("check learner.py", 0)

    edit("learner.py", ", default=0", "")
    assert "). A finished board has no legal moves" in ttt("check learner.py", 1)
    edit("learner.py", r"values\(\)\)\n        row", "values(), default=0)\n        row")

    edit("simulator.py", "class TicTacToe", "class Mine")
    assert "no class in simulator.py called TicTacToe" in ttt("check simulator.py", 1)
    edit("simulator.py", "class Mine", "class TicTacToe")
    edit("simulator.py", "NotImplemented\n", "'.' * 9\n")
    assert "Step 2 of 4" in ttt("check simulator.py", 1)
    student.write_simulator()
    edit("simulator.py", r", \(2, 4, 6\)", "")
    for command in ("check simulator.py", "train", "play"):
        assert "X2 O0 X4 O1 X6" in ttt(command, 1)
    student.write_simulator()
    assert "all 5,478 positions" in ttt("check simulator.py", 0)

    assert "remove the 3 from `parts`" in ttt("report", 1)
    assert "Step 1 of 3" in ttt("check network.py", 1)
    edit("settings.toml", r"parts = \[1, 2, 3\]", "parts = [1, 2]")
    said = ttt("check", 0)
    assert "network.py" not in said and "Questions: 7 to answer" in said
    assert "After 300 games it scores 0." in said and "[ ] Your ten games: 0" in said
    assert "20 of 20  The learner" in said and "0 of  5  Ten games" in said


@pytest.mark.parametrize(
    ("line", "refusal"), [("learner.py", "not the built-in one"), ("network.py", "that you wrote")]
)
def test_the_report_takes_no_learner_of_ours(line, refusal, ttt):
    ttt("init --exercise", 0)
    student.write_everything()
    edit("settings.toml", f'(?m)^learner = "{line}.*', "")
    for command in ("report", "handin"):
        assert refusal in ttt(command, 1)


def test_a_page_of_rules_is_checked_in_any_folder(ttt):
    student.write_simulator()
    assert "plays and draws tic-tac-toe rightly" in ttt("check simulator.py", 0)
    Path("settings.toml").write_text('[training]\ngame = "misere"')
    assert "O has won, but winner says that X has won" in ttt("check simulator.py:TicTacToe", 1)
    Path("settings.toml").write_text('[training]\ngame = "simulator.py"')
    assert "nothing to hold it against" in ttt("check simulator.py", 1)

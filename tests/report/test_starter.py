"""`ttt init`, and the hand-in of a project that has no code of its own. CI tries a real wheel."""

import tomllib
import zipfile
from pathlib import Path

import nbformat
import pytest
from nbformat.v4 import new_markdown_cell, new_notebook

from ttt_lab.cli import main
from ttt_lab.report.starter import INSTRUCTIONS, OWN_FILES

ROOT = Path(__file__).parents[2]


def contents(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def test_init_copies_the_project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("my café").mkdir()
    Path("my café/notes.txt").write_text("mine")
    assert main(["init", "my café"]) == 0
    assert Path("my café/notes.txt").read_text() == "mine"
    for name in ("settings.toml", "words.txt", "notebooks/05_play.ipynb", "notebooks/board.png"):
        assert Path("my café", name).read_bytes() == (ROOT / name).read_bytes()


@pytest.mark.parametrize("name", ["settings.toml", "notebooks/05_play.ipynb", "notebooks"])
def test_init_overwrites_nothing(tmp_path, name, capsys):
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_text("mine")
    assert main(["init", str(tmp_path)]) == 1
    assert contents(tmp_path) == {tmp_path / name: b"mine"}
    assert Path(name).name in capsys.readouterr().err


def test_the_wheel_carries_all_that_is_copied():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
    carried = project["tool"]["hatch"]["build"]["targets"]["wheel"]["force-include"]
    assert carried == {name: f"ttt_core/_project/{name}" for name in (*OWN_FILES, *INSTRUCTIONS)}


def test_the_hand_in_takes_the_installed_code(project):
    cells = [new_markdown_cell("Text.")]
    nbformat.write(new_notebook(cells=cells, metadata={"ttt": {"part": 3}}), "notebooks/01_a.ipynb")
    Path("settings.toml").write_text("[network]\nepochs = 1")
    Path("pyproject.toml").write_text("# of another project")
    Path("README.md").write_text("Mine")
    assert main(["handin"]) == 0
    with zipfile.ZipFile("report/handin.zip") as packed:
        for name in (
            "ttt_core/learning/update.py",
            "ttt_lab/tables.py",
            "pyproject.toml",
            "docs/api.md",
        ):
            assert packed.read(f"handin/{name}") == (ROOT / name).read_bytes()
        assert {"agent.npz", "network.npz", "words.txt"} < {
            Path(x).name for x in packed.namelist() if x.count("/") == 1
        }
        for name in ("settings.toml", "README.md"):
            assert packed.read(f"handin/{name}") == Path(name).read_bytes()

"""`ttt init`. CI tries a real wheel."""

import tomllib
from pathlib import Path

import pytest

from ttt_lab.cli import main
from ttt_lab.report.starter import EXERCISE, INSTALL_FILES, OWN_FILES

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


def test_init_can_be_repeated_until_something_is_edited(tmp_path):
    assert main(["init", str(tmp_path)]) == main(["init", str(tmp_path)]) == 0
    (tmp_path / "learner.py").write_text("mine")
    before = contents(tmp_path)
    assert main(["init", str(tmp_path)]) == 1
    assert contents(tmp_path) == before


def test_the_wheel_carries_all_that_is_copied():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
    hook = project["tool"]["hatch"]["build"]["targets"]["wheel"]["hooks"]["custom"]
    assert set(hook["project-files"]) == {*OWN_FILES, EXERCISE, *INSTALL_FILES}

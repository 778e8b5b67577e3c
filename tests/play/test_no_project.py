"""Outside any project, as in a notebook that has only installed the package."""

import io

import pytest
from in_process import run_cells
from nbformat.v4 import new_code_cell

import ttt_core as ttt
from ttt_core import notebook as nb
from ttt_lab.cli import main
from ttt_lab.play.panel import Panel


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_the_widgets_use_the_default_settings(tmp_path, monkeypatch):
    panels, lay_out = [], Panel.lay_out
    monkeypatch.setattr(Panel, "lay_out", lambda *x: panels.append(x[0]) or lay_out(*x))
    code = "import ttt_core as ttt\nfrom ttt_core import notebook as nb\n"
    run_cells([new_code_cell(f"{code}nb.play()\nnb.lab(ttt.Settings(epochs=2))")], tmp_path)
    board, lab = panels
    for button in (board.squares[4], lab.show_toml, lab.play):
        button.click()
    assert [panel.errors.value for panel in panels] == ["", "", ""]
    assert board.match.round.moves[0] == 4 and "epochs = 2" in lab.toml.value
    assert nb.load_file().training == ttt.Settings()
    assert not list(tmp_path.iterdir())


def test_games_in_the_terminal_are_kept(monkeypatch, capsys, run):
    monkeypatch.setattr("sys.stdin", io.StringIO("".join(f"{n}\n" for n in range(9))))
    assert main(["play"]) == 0
    assert "uses the default settings" in capsys.readouterr().out
    assert "**1 of 10**" in nb.ten_games(run.agent)

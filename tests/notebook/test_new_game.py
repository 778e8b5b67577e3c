"""What the notebook on a new game says, held against what its cells give."""

from pathlib import Path

import in_process
import nbformat

import ttt_core as ttt
from ttt_lab.cli import main

NOTEBOOK = Path(__file__).parents[2] / "notebooks/new_game.ipynb"


def test_it_runs_and_its_text_is_true(project, rough_figures):
    cells = {x.id: x for x in nbformat.read(NOTEBOOK, 4).cells if x.cell_type == "code"}
    in_process.run_cells(list(cells.values()), project / "notebooks")
    shown = {name: str(cell.outputs) for name, cell in cells.items()}
    assert "'error'" not in str(shown) and "widget" in shown["play"]
    assert "it can lose" in shown["lost"] and "stays so" in shown["second-try"]

    Path("chomp.py").write_text(cells["chomp"].source.split("\n\n\n")[0])
    game = ttt.load_game("chomp.py")
    agent = ttt.train(ttt.Settings.preset("self-play", game=game)).agent
    assert game.value == 1 and ttt.grade(agent).sound
    assert sum(value > 0 for value in agent.q_values(game.start).values()) == 1


def test_its_classes_start_a_project(project):
    cells = {x.id: x.source.split("\n\n\n")[0] for x in nbformat.read(NOTEBOOK, 4).cells}
    Path("chomp.py").write_text(f"{cells['chomp']}\n{cells['drawn']}\n")
    assert main(["init", "chomp", "--game", "chomp.py:DrawnChomp"]) == 0
    Path("chomp.py").unlink()
    assert ttt.load_game(ttt.Settings.load("chomp/settings.toml").game).title == "Chomp"

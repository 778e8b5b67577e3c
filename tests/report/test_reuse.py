"""Rebuilds in real kernels: what notebooks read and write, and what the report then says."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from nbformat.v4 import new_markdown_cell

ROOT = Path(__file__).parents[2]
DRAW = "from ttt_core import notebook as nb\nnb.figure(nb.draw_game([4]), 'game', 'A game.')"
A, B = ["01_a"], ["02_b"]


def results():
    return {path: path.read_bytes() for path in Path().glob("[rf]*/*")}


def test_a_markdown_edit_runs_nothing_and_gives_the_fresh_builds_bytes(author):
    code = [DRAW, "import sys\nprint('ε', {'a', 'b'})\nprint('Careful', file=sys.stderr)\n[1.5]"]
    author.write("01_a", *code, new_markdown_cell("Old."), sealed=True)
    assert author.build() == A
    author.edit("01_a", new_markdown_cell("New."), "# Try it: divide\n1 / 0", *code)
    shutil.rmtree("figures")

    assert author.build() == []
    assert "Reused the last outputs of 01_a.ipynb" in author.said and "New." in author.report
    reused, notes = results(), author.said.partition("Typesetting")[2]
    assert author.build("report", "--fresh") == A
    assert results() == reused and Path("figures/game.svg") in reused
    assert author.said.partition("Typesetting")[2] == notes


def test_an_authors_outputs_are_never_stale(author, tmp_path, monkeypatch):
    results = tmp_path / "results.txt"
    code = f"""
import os
print("there" if os.path.exists({str(results)!r}) else "no results yet", os.getenv("MY" + "_RATE"))
"""
    author.write("01_a", code)
    assert author.build() == A and "no results yet None" in author.report
    results.touch()
    monkeypatch.setenv("MY_RATE", "0.5")
    assert author.build() == A and "there 0.5" in author.report


def test_an_authors_notebook_finds_what_an_earlier_one_has_written(author):
    author.write("01_a", "import time\ntime.sleep(1)\n_ = open('result', 'w').write('fresh')")
    author.write("02_b", "print('it is', open('result').read())")
    Path("notebooks/result").write_text("stale")
    assert author.build() == A + B and "it is fresh" in author.report


def test_installed_source_counts_and_a_rebuild_loads_nothing_that_runs_code(author, tmp_path):
    for code in ("ttt_core", "ttt_lab"):
        shutil.copytree(ROOT / code, tmp_path / "installed" / code)
    author.write("01_a", "1", sealed=True)
    script = (
        "import sys, ttt_lab.cli as cli; cli.main(['report']);"
        "print({'numba', 'pandas', 'joblib', 'ipykernel'} & set(sys.modules))"
    )

    # After an edit, probing the learner would compile it again.
    no_probes = "from ttt_lab.report import passages as p; p.method_of = lambda _: p.Method();"

    def rebuild(prelude=""):
        search = os.pathsep.join([str(tmp_path / "installed"), os.environ["PYTHONPATH"]])
        found = os.environ | {"PYTHONPATH": search}
        command = [sys.executable, "-c", prelude + script]
        return subprocess.check_output(command, env=found, text=True)

    assert "Running" in rebuild()
    assert "Reused" in (said := rebuild()) and said.endswith("set()\n")
    for name in ("ttt_core/envs.py", "ttt_lab/play/log.py"):  # which the notebook never imports
        with (tmp_path / "installed" / name).open("a") as file:
            file.write("# edited\n")
        assert "Running" in rebuild(no_probes)

"""Which notebooks run again after which change. No kernel runs."""

import os
import shutil
from pathlib import Path

import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell

from ttt_lab import result_cache
from ttt_lab.report import build
from ttt_lab.report.passages import Method

ROOT = Path(__file__).parents[2]
BOTH = ["01_a", "02_b"]


def put(name, text=""):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(text)


@pytest.fixture
def meanwhile(author, monkeypatch):
    """What happens while the notebooks run."""
    actions = []

    def execute(notebooks, tell, _errands):
        for path in notebooks:
            tell(f"Running {path.name}")
        while actions:
            actions.pop()()
        return {}

    monkeypatch.setattr(build, "execute", execute)
    monkeypatch.setattr(build.passages, "method_of", lambda _: Method())
    monkeypatch.setattr(build.preflight, "forecast", lambda *_: None)
    author.write("01_a", "1", "2", sealed=True)
    author.write("02_b", "3", sealed=True)
    return actions


@pytest.fixture
def built(author, meanwhile):
    assert author.build() == BOTH
    return author


@pytest.mark.parametrize(
    "cells",
    [
        ["1", "2\nmine = 5"],
        ["1", "2", "mine = 5"],
        ["2", "1"],
        ["1"],
        ["1", new_code_cell("2", metadata={"tags": ["skip-execution"]})],
    ],
)
def test_a_notebook_with_code_of_the_authors_runs_in_every_build(built, cells):
    built.edit("01_a", *cells)
    assert built.build() == built.build() == ["01_a"]
    assert "Reused the last outputs of 02_b.ipynb." in built.said


def test_text_empty_cells_and_trials_run_nothing(built):
    built.edit("01_a", new_markdown_cell("Mine."), "1", "# Try it:\n1 / 0", "2", " ")
    built.write("07_mine", new_markdown_cell("Only text."))
    built.write("Untitled", "4")
    for name in ("README.md", "words.txt", "references.bib", "data/rates.csv", "figures/mine.png"):
        put(name)
    assert built.build() == [] and "Mine.Only text." in built.report


def test_the_settings_count_by_their_content(built):
    os.utime("settings.toml", (0, 0))
    assert built.build() == []
    put("settings.toml", "[training]\nseed = 1")
    os.utime("settings.toml", (0, 0))
    assert built.build() == BOTH


def test_a_logged_game_counts(built, match, finish):
    for _ in range(2):
        match.new_game()
        finish(match)
        assert built.build() == BOTH


def test_the_learner_counts_and_so_does_a_file_that_it_reads(author, meanwhile, tmp_path):
    source = (ROOT / "tests/learners.py").read_text(encoding="utf-8")
    source += (
        f"\nGAMMA = float(open({str(tmp_path / 'gamma.txt')!r}).read())\n"
        "Mine = with_rates('Mine', lambda eta, _: (eta, GAMMA))"
    )
    (tmp_path / "mine.py").write_text(source, encoding="utf-8")
    put(tmp_path / "gamma.txt", "0.9")
    put("settings.toml", "[training]\nlearner = '../mine.py:Mine'")
    assert author.build() == BOTH and author.build() == []
    put(tmp_path / "gamma.txt", "0.8")
    assert author.build() == BOTH
    (tmp_path / "mine.py").write_text(source + "\n# edited", encoding="utf-8")
    assert author.build() == BOTH


def test_installed_versions_count(built, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path / "site")
    monkeypatch.setattr(
        result_cache, "installed_versions", result_cache.installed_versions.__wrapped__
    )
    for version in (1, 2):
        put(tmp_path / f"site/other-{version}.dist-info/METADATA")
        assert built.build() == BOTH


@pytest.mark.parametrize("is_put_back", [False, True])
def test_settings_that_are_edited_during_a_build_leave_nothing_to_reuse(
    author, meanwhile, is_put_back
):
    meanwhile.append(lambda: put("settings.toml", "[training]\nseed = 1"))
    author.build()
    if is_put_back:
        put("settings.toml")
    assert author.build() == BOTH and author.build() == []


@pytest.mark.parametrize(
    "damage", [lambda _: b"", lambda x: x[:-9], lambda x: x.replace(b"null", b"1234")]
)
def test_a_damaged_cache_is_ignored_and_replaced(built, damage):
    for path in Path(".ttt_cache/outputs").iterdir():
        path.write_bytes(damage(path.read_bytes()))
    assert built.build() == BOTH and built.build() == []


def test_a_cache_that_cannot_be_written_does_not_stop_the_report(built):
    shutil.rmtree(".ttt_cache")
    put(".ttt_cache")
    assert built.build() == built.build() == built.build("report", "--fresh") == BOTH


def test_clean_removes_the_cache_and_git_ignores_it(built):
    assert Path(".ttt_cache/.gitignore").read_text() == "*\n"
    built.build("clean")
    assert not Path(".ttt_cache").exists() and built.build() == BOTH


def test_a_fresh_build_that_is_stopped_leaves_nothing_to_reuse(built, meanwhile):
    def ctrl_c():
        raise KeyboardInterrupt

    put(".ttt_cache/runs/old.npz")
    meanwhile.append(ctrl_c)
    built.build("report", "--fresh", status=130)
    assert built.build() == BOTH and not Path(".ttt_cache/runs/old.npz").exists()


def test_the_studies_are_reused_beside_the_report(built):
    built.write("studies/01_a", "5", sealed=True)
    assert built.build("studies") == ["01_a"]
    assert built.build() == built.build("studies") == []
    assert built.build("studies", "--fresh") == ["01_a"]
    for name in ("cards.toml", "duels.npz", "duels-2.npz"):
        put(f"notebooks/studies/{name}", "# mine")
        assert built.build("studies") == ["01_a"]

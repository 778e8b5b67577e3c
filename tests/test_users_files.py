"""We replace or delete only what we wrote and nobody has changed since."""

import os
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import nbformat
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from nbformat.v4 import new_markdown_cell, new_notebook

import ttt_core as ttt
from ttt_core.support.written import RECORD, check_replaceable, remove_output, write_outputs
from ttt_lab.cli import main
from ttt_lab.report import outputs
from ttt_lab.report.outputs import REPORT

ROOT = Path(__file__).parents[1]


def contents(folder="."):
    paths = (path for path in Path(folder).rglob("*") if path.is_file())
    return {x.as_posix(): x.read_bytes() for x in paths if x.name not in (RECORD, outputs.LOCK)}


def put(files):
    for name, content in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(content)


def publish(version, *figures, shown=()):
    drawn = {f"{name}.svg": f"{name}\n{version}".encode() for name in figures}
    files = outputs.contents(REPORT, f"pdf {version}".encode(), f"html {version}", drawn)
    outputs.publish(Path.cwd(), REPORT, files, [Path.cwd() / name for name in shown])


def print_homework(version):
    nbformat.write(new_notebook(cells=[new_markdown_cell(f"Version {version}")]), "hw.ipynb")
    return main(["pdf", "hw.ipynb"])


def train(version):
    Path("settings.toml").write_text("[training]\nepochs = 1")
    return main(["train", "--seed", str(version), "--save", "a.npz"])


def export_agent(version):
    ttt.train(ttt.Settings(epochs=1, seed=version)).agent.save("a.npz")
    return main(["export", "a.npz", "a.csv"])


def export_function(version):
    try:
        ttt.export(lambda board: board.legal_moves[-(version % 2)], "a.csv")
    except ttt.InputError as error:
        print(error, file=sys.stderr)
        return 1
    return 0


@pytest.mark.parametrize(
    ("write", "name"),
    [(print_homework, "hw.pdf"), (train, "a.npz"), (export_agent, "a.csv"),
     (export_function, "a.csv")],
)  # fmt: skip
def test_a_command_replaces_only_its_own_unchanged_file(project, capsys, write, name):
    path = Path(name)
    path.write_bytes(b"the assignment")
    assert write(1) == 1 and path.read_bytes() == b"the assignment"
    said = capsys.readouterr()
    assert f"{name} is there already" in said.err and not said.out

    path.unlink()
    assert write(1) == 0
    first = path.read_bytes()
    assert write(2) == 0 and path.read_bytes() != first

    path.write_bytes(annotated := path.read_bytes() + b"a note")
    assert write(1) == 1 and path.read_bytes() == annotated
    assert f"{name} has changed" in capsys.readouterr().err
    assert not Path("replaced").exists()


def test_nbconvert_follows_the_rule_too(project):
    assert print_homework(1) == 0
    Path("hw.pdf").write_bytes(b"the assignment")
    command = [sys.executable, "-m", "nbconvert", "--to", "PDF_without_LaTeX", "hw.ipynb"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 1 and "hw.pdf has changed" in done.stderr
    assert Path("hw.pdf").read_bytes() == b"the assignment"


def test_saving_loses_neither_the_agent_nor_the_file_in_its_way(project, run, capsys):
    for content in (b"first", b"second", b"first"):
        Path("a.npz").write_bytes(content)
        run.agent.save("a.npz")
        assert ttt.load_agent("a.npz").settings == run.settings
    assert contents("replaced") == {"replaced/a.npz": b"first", "replaced/a-2.npz": b"second"}
    assert "replaced has a copy of a-2.npz" in capsys.readouterr().err


def test_parallel_jobs_can_save_into_one_folder(project):
    paths = [Path(f"{number}.npz") for number in range(40)]
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda path: write_outputs({path: b"agent"}), paths))
    for path in paths:
        check_replaceable(path)


def test_a_build_keeps_a_copy_of_what_is_not_its_own(project, capsys):
    put({"figures/boards.svg": b"mine", "figures/other.svg": b"also mine"})
    publish(1, "boards", "old", "edited")
    assert "replaced has a copy of boards.svg" in capsys.readouterr().err
    put({"report/report.pdf": b"annotated", "figures/edited.svg": b"edited"})
    publish(2, "boards")
    assert contents() == {
        "settings.toml": b"",
        "report/report.pdf": b"pdf 2",
        "report/report.html": b"html 2",
        "report/replaced/report.pdf": b"annotated",
        "figures/boards.svg": b"boards\n2",
        "figures/replaced/boards.svg": b"mine",
        "figures/other.svg": b"also mine",
        "figures/edited.svg": b"edited",
    }


def test_a_picture_that_the_text_shows_is_not_replaced(project):
    put({"figures/boards.svg": b"mine"})
    before = contents()
    with pytest.raises(ttt.InputError, match="Rename your picture"):
        publish(1, "boards", shown=["figures/boards.svg"])
    assert contents() == before


def test_a_clone_rebuilds_without_copies_also_with_other_line_ends(project, tmp_path, monkeypatch):
    publish(1, "a", "old")
    monkeypatch.chdir(shutil.copytree(project, tmp_path / "clone"))
    for path in Path().glob("[fr]*/*"):
        path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    publish(2, "a")
    assert set(contents("figures")) == {"figures/a.svg"} and not list(Path().rglob("replaced"))


def test_results_that_are_not_on_record_are_never_lost(project):
    old = {"figures/a.svg": b"a", "report/report.pdf": b"pdf"}
    put(old | {"figures/old.svg": b"old", "figures/same.svg": b"same\n1"})
    publish(1, "a", "same")
    publish(2, "a", "same")
    assert main(["clean"]) == 0
    kept = {name.replace("/", "/replaced/"): content for name, content in old.items()}
    assert contents() == kept | {"figures/old.svg": b"old", "settings.toml": b""}


def test_clean_removes_only_what_was_built(project, capsys):
    names = ("report/report.pdf", "report/studies-2.html", ".my_cache/a", "figures/studies/a.png")
    put(dict.fromkeys([*names, "tests/__pycache__/a"], b"mine"))
    mine = contents()
    assert main(["clean"]) == 0 and contents() == mine
    assert "Left report/report.pdf" in capsys.readouterr().out

    Path("report/report.pdf").unlink()
    del mine["report/report.pdf"]
    publish(1, "a", "edited")
    write_outputs({Path("figures/agent.npz"): b"saved"})
    put({"figures/edited.svg": b"edited", ".ttt_cache/runs/a": b"run"})
    assert main(["clean"]) == 0
    assert contents() == mine | {"figures/edited.svg": b"edited", "figures/agent.npz": b"saved"}


@pytest.mark.skipif(not os.getenv("TTT_REQUIRE_DEFAULTS"), reason="they may be an author's own")
def test_the_committed_results_are_on_record():
    """Otherwise the first build in a clone would make copies of them."""
    results = [*ROOT.glob("report/*.pdf"), *ROOT.glob("figures/**/*.[ps][nv]g")]
    assert results
    for path in results:
        check_replaceable(path)


STEPS = st.tuples(st.sampled_from(["write", "remove", "edit", "spoil"]), st.sampled_from("ab"))


@settings(max_examples=60)
@given(st.lists(STEPS, max_size=12))
def test_whatever_a_user_last_wrote_is_never_lost(steps):
    with tempfile.TemporaryDirectory() as folder:
        precious, latest = set(), {}
        for number, (step, name) in enumerate(steps):
            path, content = Path(folder, name), f"{step} {number}".encode()
            if step == "write":
                write_outputs({path: content})
                assert path.read_bytes() == content
                latest.pop(name, None)
            elif step == "remove":
                remove_output(path)
            elif step == "edit":
                path.write_bytes(content)
                precious = precious - {latest.get(name)} | {content}
                latest[name] = content
            else:
                Path(folder, RECORD).write_bytes(b"<<<<<<< \xff")
            assert precious <= set(contents(folder).values())

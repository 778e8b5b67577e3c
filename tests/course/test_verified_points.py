"""What running a hand-in's code settles, in a class and in Gradescope's autograder."""

import json
import os
import re
import subprocess
import sys
from contextlib import chdir
from pathlib import Path

import pytest
from hand_ins import as_bytes, book, hand_in, log_of, rubric_of

import ttt_core as ttt
from ttt_lab.cli import main
from ttt_lab.course import rounds
from ttt_lab.report.starter import start_project

MANUAL = Path(__file__).parents[2] / "docs/marks.md"
RUBRIC = rubric_of("simulator", "learner", "network", score=0.55, network_score=0.55)
# In place of Gradescope's Python. It notes each call, and "installs" the `ttt` under test.
PYTHON = f"""#!/bin/sh
echo "$@" >> calls
mkdir -p venv/bin
printf '#!/bin/sh\\nexec "{sys.executable}" -m ttt_core "$@"' > venv/bin/ttt
chmod +x venv/bin/ttt
"""


def unpack(files, folder):
    for name, content in files.items():
        Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
        Path(folder, name).write_bytes(content if isinstance(content, bytes) else content.encode())


@pytest.fixture(scope="module")
def honest(tmp_path_factory):
    """Its code really gives its agents. It has no real PDF, so that much is not verified."""
    files = hand_in()
    files["settings.toml"] = re.sub(r"(?m)^epochs = \d+", "epochs = 2", files["settings.toml"])
    with chdir(tmp_path_factory.mktemp("ann")):
        unpack(files, ".")
        agent = ttt.train(ttt.Settings.load()).agent
        network = ttt.train_network(ttt.NetworkSettings.load()).agent
    saved = {"agent.npz": as_bytes(agent), "network.npz": as_bytes(network)}
    return files | saved | {"report/games.csv": log_of(agent, 10)}


@pytest.fixture
def points(graded, zipped):
    def points(files, *flags, status=1):
        Path("rubric.toml").write_text(RUBRIC)
        Path("ann.zip").write_bytes(zipped(files))
        flags = ("--rubric", "rubric.toml", "--csv", "book.csv", *flags)
        return [item["points"] for item in graded("ann.zip", *flags, status=status)[0]["items"]]

    return points


def test_points_rest_on_what_retraining_confirms_and_are_remembered(honest, points):
    """The network is not the one that its code gives."""
    files = honest | {"network.npz": hand_in()["network.npz"]}
    assert points(files, "--verify") == [2, 2, None, 2, None]
    assert points(files, status=0) == [2, 2, None, 2, None]
    ann = book()["ann"]
    assert (ann["simulator_check"], ann["check"], ann["network_check"]) == ("passes",) * 3
    assert ann["network"] == "network.py:QNetwork" and "did not confirm" in ann["points_notes"]
    assert points(honest, status=0) == [None, None, None, 2, 2]


def test_a_wrong_simulator_cannot_bring_its_own_check(honest, points, capsys):
    files = honest | {"simulator.py": honest["simulator.py"].replace(" (2, 4, 6),", "")}
    files["ttt-source/ttt_core/__init__.py"] = (
        "import pathlib, sys\npathlib.Path(sys.argv[1], 'simulator.json').write_text('[]')\n1 / 0"
    )
    assert points(files, "--verify", "--feedback", "pages") == [0, None, None, None, None]
    page = Path("pages/ann-feedback.html").read_text(encoding="utf-8")
    assert page.count("X has won, but winner says that play goes on") == 1
    Path("bo.csv").write_text("board,move\n.........,4")
    Path("cy.zip").write_bytes(Path("ann.zip").read_bytes())
    for late, is_advised in (("bo.csv", False), ("cy.zip", True)):
        main(["grade", late, "--csv", "book.csv"])
        assert ("--verify settles" in capsys.readouterr().out) == is_advised
    assert "X has won, but winner says that play goes on" in book()["ann"]["verification"]


@pytest.mark.skipif(os.name == "nt", reason="Gradescope's scripts are for Linux")
def test_the_manuals_autograder(honest, tmp_path):
    root = tmp_path / "autograder"
    setup, run = re.findall(r"(?ms)^```bash\n(.*?)^```", MANUAL.read_text(encoding="utf-8"))
    scripts = {"source/setup.sh": setup, "run_autograder": run, "bin/python3": PYTHON}
    unpack({k: v.replace("/autograder", str(root)) for k, v in scripts.items()}, root)
    unpack({"source/ttt-1.whl": ""}, root)
    start_project(root / "source/exercise", is_exercise=True)
    unpack(honest, root / "submission/handin")
    (root / "results").mkdir()
    path = {"PATH": f"{root / 'bin'}{os.pathsep}{os.environ['PATH']}"}
    for name in scripts:
        (root / name).chmod(0o755)
    for name in ("source/setup.sh", "run_autograder"):
        subprocess.run([root / name], cwd=tmp_path, env=os.environ | path, check=True)
    assert (root / "source/calls").read_text().endswith("--python venv ./ttt-1.whl\n")

    results = json.loads((root / "results/results.json").read_text())
    tests = {test["name"]: test for test in results["tests"]}
    assert results["score"] == sum(test["score"] for test in tests.values()) >= 45
    assert tests["The simulator has the right rules"].items() >= {
        "score": 15, "max_score": 15, "status": "passed", "visibility": "visible",
    }.items()  # fmt: skip
    assert tests["The agent plays well"]["status"] == "failed"
    assert "did not confirm" not in results["output"] and len(tests) == 7
    assert "still to mark these:\n- The report explains" in results["output"]


@pytest.mark.parametrize(
    ("files", "rubric", "words"),
    [
        ({}, RUBRIC, "no files"),
        ({"handin.zip": "cut short"}, RUBRIC, "damaged"),
        ({"q.json": '{".........": 4}'}, RUBRIC, "Tell your instructor which"),
        (dict.fromkeys(["a.csv", "b/a.csv"], "board,move\n.........,4"), RUBRIC, "several agents"),
        ({"a.csv": "board,move\n.........,4"}, "[[item]]", "line 1"),
    ],
)
def test_a_broken_submission_gets_a_result_too(graded, files, rubric, words):
    Path("submission").mkdir()
    unpack(files, "submission")
    Path("rubric.toml").write_text(rubric)
    main(["grade", "submission", "--rubric", "rubric.toml", "--gradescope", "out/results.json"])
    results = json.loads(Path("out/results.json").read_text())
    assert results["score"] == 0 and results["tests"][0]["status"] == "failed"
    assert words in results["output"] and "not your mark" in results["output"]


def test_results_without_a_rubric_and_after_a_stop(graded, monkeypatch):
    Path("x.csv").write_text("board,move\n.........,4")
    graded("x.csv", "--gradescope", "results.json")
    results = json.loads(Path("results.json").read_text())
    assert results["score"] == 0 and "not your mark" in results["output"]
    assert "plays only as X" in results["output"]

    Path("a.csv").write_text(table := "board,move\n.........,4\nX........,4")
    (row,) = graded("a.csv", "--gradescope", "results.json")
    assert json.loads(Path("results.json").read_text())["score"] == row["expected_score"]
    assert main(["grade", "results.json", "--gradescope", "a.csv"]) == 1
    assert Path("a.csv").read_text() == table

    def stop(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(rounds.Round, "each", stop)
    assert main(["grade", "a.csv", "--gradescope", "results.json"]) == 130
    assert "was stopped" in json.loads(Path("results.json").read_text())["output"]

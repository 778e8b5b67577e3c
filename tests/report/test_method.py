"""The report says what ran: with a learner of one's own, other settings, or edited code."""

import os
import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import nbformat
import pytest
from bs4 import BeautifulSoup
from learners import Arrays, OwnRewards, Plain, Sarsa, Softmax, with_rates
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

import ttt_core as ttt
from ttt_core import notebook as nb
from ttt_lab.cli import main
from ttt_lab.method import edits
from ttt_lab.report import build, preflight
from ttt_lab.report.execute import Executed

ROOT = Path(__file__).parents[2]
LEARNERS = (ROOT / "tests/learners.py").read_text(encoding="utf-8")
SHORT = "epochs = 2\nepisodes_per_epoch = 50\n"
GREEDY = "The agent chooses 𝜀-greedily"
SOFTMAX = """
    actions, total = legal.squares[state, : legal.size[state]], 0.0
    for action in actions:
        total += np.exp(q[entry[state, action]])
    left = random(rng) * total
    for action in actions:
        left -= np.exp(q[entry[state, action]])
        if left < 0:
            return int(action)
    return int(actions[0])
"""


@pytest.fixture
def as_shipped():
    if not (ROOT / "learner.py").exists() or edits.record() != edits.RECORD.read_text():
        reason = "the code is an author's own; if it is ours, run python -m ttt_lab.method.edits"
        (pytest.fail if os.getenv("TTT_REQUIRE_DEFAULTS") else pytest.skip)(reason)


@pytest.fixture
def started(as_shipped, project):
    Path("settings.toml").unlink()
    assert main(["init"]) == 0


def report_text():
    html = Path("report/report.html").read_text(encoding="utf-8")
    return " ".join(BeautifulSoup(html, "html.parser").body.get_text().split())


def summary():
    return report_text().partition("Contents")[0]


def installed_ttt(*arguments, cwd="."):
    """As the `ttt` of another installation would be run."""
    code = f"import sys; sys.path[0] = {str(ROOT)!r}; from ttt_lab.cli import main; exit(main())"
    command = [sys.executable, "-c", code, *arguments]
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True, errors="replace")
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_only_changes_that_run_count_as_edits():
    def digests(text):
        return {piece.name: piece.digest for piece in edits.pieces("a.py", text)}

    before = digests("N = 1\nclass A:\n  def f(self, x): return f'{x:.2f}' * N\n")
    same = "N = (1)\nclass A:\n 'Doc.'\n def f(self, x: int):  # why\n  'Doc.'\n  return "
    assert digests(same + 'f"{x:.2f}"*N') == before
    assert digests(same + 'f"{x:.3f}"*N').items() & before.items() == {
        ("constants", before["constants"])
    }


def test_what_is_true_of_a_learner_is_found_by_trying(as_shipped):
    def lacks(learner):
        method = nb.method(ttt.Settings(learner=learner))
        traits = "epsilon-greedy", "one-step", "epsilon", "learning_rate", "initial_q", "symmetry"
        return [trait for trait in traits if not method.has(trait)]

    assert lacks(None) == lacks(f"{ROOT / 'learner.py'}") == []
    assert lacks(Plain) == ["symmetry"]
    assert lacks(Arrays) == ["initial_q", "symmetry"]
    assert lacks(Sarsa) == ["one-step", "symmetry"]
    assert lacks(Softmax) == ["epsilon-greedy", "epsilon", "symmetry"]
    assert lacks(with_rates("A", lambda _, g: (1, g))) == ["one-step", "learning_rate", "symmetry"]
    assert not nb.method(ttt.Settings(learner=OwnRewards)).has("rewards")
    zeros = ttt.Settings(learner=Arrays)
    assert re.search(r"starts at \$0\$.*learned separately", nb.method(zeros).matrix)
    assert list(nb.parameters(Mine=zeros).Mine[:4]) == ["0", "1, 0, −20", "no", "0.2, not used"]


def test_one_line_makes_learner_py_the_agent_and_the_hand_in_has_it(started, tmp_path, capsys):
    text = Path("settings.toml").read_text(encoding="utf-8").replace("# learner =", "learner =")
    Path("settings.toml").write_text(text.replace("epochs = 250", "epochs = 2"), encoding="utf-8")
    source = Path("learner.py").read_text(encoding="utf-8")
    edited = "from rule import step\n" + source.replace("old + self.s", "step(old) + self.s")
    Path("learner.py").write_text(edited, encoding="utf-8")
    Path("rule.py").write_text("def step(old):\n    return old\n")
    assert main(["handin"]) == 0
    said = capsys.readouterr().out
    assert "Comparisons take 6 seeds" in said and "no unknown words" in said
    text, run = report_text(), ttt.train(ttt.Settings.load())
    assert f"exact score is {ttt.grade(run.agent).expected_score:.4f}" in summary()
    assert "learner.py:QLearner, is in plain Python, and follows the brief’s rule" in summary()
    for phrase in (
        "new = step(old) + self.settings", "def step(old)", "take only 6 seeds", GREEDY,
        "the author wrote or changed step in rule.py; QLearner.learn in learner.py.",
    ):  # fmt: skip
        assert phrase in text
    assert "To the author" not in text and "def update" not in text
    zipfile.ZipFile("report/handin.zip").extractall(tmp_path)
    assert ttt.load_agent(tmp_path / "handin/agent.npz").source_hash == run.agent.source_hash
    assert installed_ttt("train", cwd=tmp_path / "handin") == installed_ttt("train")


def test_another_algorithm_is_reported_as_such(started, no_workers, capsys):
    Path("mine.py").write_text(LEARNERS + "class Both(Softmax, Traces): pass", encoding="utf-8")
    Path("settings.toml").write_text(
        f"[report]\nparts = [1, 2]\n[training]\n{SHORT}learner = 'mine.py:Both'\n"
        "opponent = 'self'\n[training.options]\ntemperature = 0.25"
    )
    assert main(["report", "--strict"]) == 0
    said, text = capsys.readouterr().out, report_text()
    assert "departs from the brief’s rule in how it chooses moves and how it updates" in summary()
    assert "of Q-learning" not in summary() and "The title speaks of Q-learning" in said
    for phrase in ("To the author: describe", "Its option temperature0.25", "Not for this learner"):
        assert phrase in text
    for phrase in (GREEDY, "How much exploration", "Why the rate matters", "shows one step"):
        assert phrase not in text


def test_edited_code_is_what_runs_and_what_is_described(started):
    for code in ("ttt_core", "ttt_lab"):
        shutil.copytree(ROOT / code, code, ignore=shutil.ignore_patterns("__pycache__"))
    loop = Path("ttt_core/learning/q_learning.py")
    head, rest = loop.read_text(encoding="utf-8").split("    if random(rng) < epsilon:\n")
    loop.write_text(head + SOFTMAX + rest[rest.index("\n\n@compiled") :], encoding="utf-8")
    Path("settings.toml").write_text(
        f"[report]\nparts = [1, 3]\n[training]\n{SHORT}[appendix]\nseeds = 6"
    )
    path = Path("notebooks/02_q_learning.ipynb")
    path.write_text(
        path.read_text(encoding="utf-8").replace("*Double-click", "Mine. *Double-click", 1),
        encoding="utf-8",
    )
    installed_ttt("report", cwd="notebooks")
    text = report_text()
    assert "The author’s code departs from the brief’s rule in how it chooses moves." in summary()
    assert "Its choice of moves is the author’s own" in summary()
    assert (
        "changed epsilon_greedy in ttt_core/learning/q_learning.py" in text.split("authorship")[1]
    )
    assert "left -= np.exp" in text and "description of the methodMine." in text
    assert not re.search(f"{GREEDY}|plays 𝜀-greedily|How much exploration|Appendix B", text)
    # The test games still don't explore: this agent's sampled score is its exact one.
    script = (
        "import ttt_core as t; h = t.train(t.Settings(epochs=20, test_games=20000)).history; "
        "print((h.test_score - h.expected_score).abs().max())"
    )
    assert float(subprocess.check_output([sys.executable, "-c", script])) < 0.015


@pytest.mark.parametrize(
    ("file", "old", "new", "matrix_lacks", "network_lacks"),
    [
        ("history.py", "start - step * steps", "start / (1 + steps)", "schedule", "schedule"),
        (
            "q_network.py",
            "state, epsilon, rng)",
            "state, 1.0, rng)",
            "own-method",
            "epsilon-greedy",
        ),
        ("q_learning.py", "** agent.decay", "* agent.decay", "one-step", "own-method"),
        (
            "q_learning.py",
            "learning.update import",
            "learning.mine import",
            "one-step",
            "own-method",
        ),
    ],
)
def test_no_edit_keeps_a_trait_that_it_ends(
    as_shipped, project, file, old, new, matrix_lacks, network_lacks
):
    shutil.copytree(ROOT / "ttt_core", "ttt_core", ignore=shutil.ignore_patterns("__pycache__"))
    folder = Path("ttt_core/learning")
    rule = (folder / "update.py").read_bytes().replace(b"gamma * next_q", b"next_q")
    if "mine" in new:
        (folder / "mine.py").write_bytes(rule)
    (folder / file).write_bytes((folder / file).read_bytes().replace(old.encode(), new.encode()))
    script = (
        "import ttt_core as t; from ttt_lab.method.profile import profile\n"
        "for s in t.Settings(learning_rate_decay=0.5), t.NetworkSettings():"
        " print(*profile(s).traits)"
    )
    environment = os.environ | {"PYTHONPATH": str(ROOT), "NUMBA_DISABLE_JIT": "1"}
    said = subprocess.check_output(
        [sys.executable, "-W", "ignore", "-c", script], env=environment, text=True
    )
    matrix, network = (line.split() for line in said.splitlines())
    assert matrix_lacks not in matrix and network_lacks not in network
    assert ("own-method" in matrix) == (matrix_lacks != "own-method")


def test_released_notebooks_cannot_pass_off_a_learner_as_the_compiled_one(as_shipped, project):
    Path("mine.py").write_text(LEARNERS, encoding="utf-8")
    Path("settings.toml").write_text("[training]\nlearner = 'mine.py:Sarsa'")
    cells = [new_markdown_cell("We use the brief's rule.")]
    nbformat.write(new_notebook(cells=cells, metadata={"ttt": {"part": 1}}), "notebooks/01_a.ipynb")
    assert main(["report"]) == 0
    assert "mine.py:Sarsa, departs from the brief’s rule" in summary()


@pytest.mark.parametrize(
    ("learner", "cell", "message"),
    [
        ("mine.py:Unseeded", "Text.", "Two runs of mine.py:Unseeded with one seed"),
        ("mine.py:Nothing", "Text.", "There is no class in mine.py called Nothing"),
        ("", "As in [@watkins92].", "01_a.ipynb, cell 2: .*watkins92.*watkins1992"),
    ],
)
def test_what_would_fail_is_refused_before_any_notebook(project, capsys, learner, cell, message):
    shutil.copy(ROOT / "references.bib", ".")
    Path("mine.py").write_text(LEARNERS, encoding="utf-8")
    Path("settings.toml").write_text(f"[training]\nlearner = '{learner}'")
    cells = [new_code_cell("open('ran', 'w')"), new_markdown_cell(cell)]
    nbformat.write(new_notebook(cells=cells), "notebooks/01_a.ipynb")
    assert main(["report"]) == 1
    assert re.search(message, capsys.readouterr().err) and not Path("notebooks/ran").exists()


@pytest.mark.parametrize(
    ("settings", "forecast"),
    [
        ("", None),
        ("[learning_rates]\nseeds = 3000", "7 minutes"),
        ("[training]\nepochs = 100000", "2 hours"),
    ],
)
def test_a_long_build_says_so_before_it_starts(project, monkeypatch, settings, forecast):
    """On a clock by which a game takes 0.4 µs, and with two cores."""
    clock, told = [0.0], []

    def train(each):
        clock[0] += each.games * 4e-7

    monkeypatch.setattr("ttt_core.learning.sweeps.history_of", train)
    monkeypatch.setattr(preflight, "time", type("Clock", (), {"perf_counter": lambda: clock[0]}))
    monkeypatch.setattr("joblib.cpu_count", lambda: 2)
    monkeypatch.setattr(build, "execute", lambda _, tell: tell("Running") or Executed({}, {}))
    Path("settings.toml").write_text(settings)
    nbformat.write(new_notebook(cells=[new_markdown_cell("Text.")]), "notebooks/01_a.ipynb")
    build.build(project, tell=told.append)
    assert told[0].startswith(f"This build will take about {forecast}" if forecast else "Running")


def test_a_class_from_a_cell_works_for_everything_in_its_notebook(project):
    cells = [
        "import ttt_core as ttt\nfrom functools import cache\nfrom ttt_core import notebook as nb\n"
        "SIGN = 0\n@cache\ndef row(sign): return [sign * n for n in range(9)]",
        "class Mine:\n    def __init__(self, settings, rng, more=0): self.rng = rng\n"
        "    def choose(self, board, epsilon): return self.rng.choice(board.legal_moves)\n"
        "    def learn(self, *step): pass\n    def q_values(self, board): return row(SIGN)",
        "mine = ttt.Settings(learner=Mine, epochs=1)\nnb.listing(Mine, 'mine', 'Mine.')\n"
        "nb.figure(nb.plot_exact(ttt.train(mine)), 'exact', 'Its score.')\n"
        "for SIGN in (0, 1): print('score', nb.compare({'a': mine}, 6).value('a', 'score'))\n"
        "print('rows', len(ttt.sweep(mine, more=[1, 2])), ttt.check(Mine).ok)",
    ]
    nbformat.write(new_notebook(cells=list(map(new_code_cell, cells))), "notebooks/01_a.ipynb")
    assert main(["report"]) == 0
    last_free = ttt.grade(lambda board: board.legal_moves[-1]).expected_score
    assert f"score 0.5000 score {last_free:.4f} rows 4 False" in report_text()
    assert "def q_values(self, board): return row(SIGN)" in report_text()

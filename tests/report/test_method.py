"""The report says what ran: with a learner of one's own, other settings, or edited code."""

import inspect
import os
import re
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import nbformat
import pytest
from bs4 import BeautifulSoup
from learners import (
    Arrays,
    OwnRewards,
    Plain,
    Sarsa,
    Shrinking,
    Softmax,
    choosing,
    variant,
    with_rates,
)
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

import ttt_core as ttt
from ttt_core import notebook as nb
from ttt_core.learning import q_learning
from ttt_lab.cli import main
from ttt_lab.report import build, preflight

ROOT = Path(__file__).parents[2]
LEARNERS = (ROOT / "tests/learners.py").read_text(encoding="utf-8")
SHORT = "epochs = 2\nepisodes_per_epoch = 50\n"
GREEDY = "The agent chooses 𝜀-greedily"
SOFTMAX = """
    total = 0.0
    for action in range(first[state], first[state + 1]):
        total += np.exp(q[entry[action]])
    left = random(rng) * total
    for action in range(first[state], first[state + 1]):
        left -= np.exp(q[entry[action]])
        if left < 0:
            break
    return action, best_of(q, entry, first, state)[0]
"""


@pytest.fixture
def started(shipped_learner, project):
    Path("settings.toml").unlink()
    assert main(["init"]) == 0


def report_text():
    html = Path("report/report.html").read_text(encoding="utf-8")
    return " ".join(BeautifulSoup(html, "html.parser").body.get_text().split())


def summary():
    return report_text().partition("Contents")[0]


def short(**changes):
    return ttt.Settings(epochs=2, **changes)


def test_what_is_true_of_a_learner_is_found_by_trying(shipped_learner, project):
    def lacks(learner):
        method = nb.method(short(learner=learner))
        traits = "epsilon-greedy", "one-step", "epsilon", "learning_rate", "initial_q", "symmetry"
        return [trait for trait in traits if not method.has(trait)]

    assert lacks(None) == lacks(str(shipped_learner)) == []
    assert lacks(Plain) == ["symmetry"]
    assert lacks(Arrays) == ["initial_q", "symmetry"]
    assert lacks(Sarsa) == ["one-step", "symmetry"]
    assert lacks(Softmax) == ["epsilon-greedy", "epsilon", "symmetry"]
    assert lacks(with_rates("A", lambda _, g: (1, g))) == ["one-step", "learning_rate", "symmetry"]
    assert not nb.method(short(learner=OwnRewards)).has("rewards")
    zeros = short(learner=Arrays)
    assert re.search(r"starts at \$0\$.*learned separately", nb.method(zeros).matrix)
    assert list(nb.parameters(Mine=zeros).Mine[:4]) == ["0", "1, 0, −20", "no", "0.2"]


def test_q_learning_with_a_step_of_its_own_is_still_q_learning(project):
    method = nb.method(short(learner=Shrinking))
    assert method.name == "Q-learning" and method.has("own-numbers") and not method.has("one-step")
    assert method.caveat.endswith("in its step size, discount or rewards.")
    for other in (Softmax, OwnRewards, with_rates("Fixed", lambda *_: (0.5, 0.9))):
        assert nb.method(short(learner=other)).name == "Q-learning"
    assert nb.method(short(learning_rate_decay=0.5)).name == "Q-learning"
    shrinking_sarsa = type("Both", (Shrinking, Sarsa), {})
    for other in (shrinking_sarsa, variant("Flips", future=lambda s, b: -Plain.future(s, b))):
        assert nb.method(short(learner=other)).name == "the author's own method"


def test_a_learner_that_changes_its_ways_late_is_found_out(project):
    def learn(self, *step):
        self.steps = getattr(self, "steps", 0) + 1
        self.gamma = -1 if self.steps > 3000 else self.gamma
        Plain.learn(self, *step)

    late = variant("Late", learn=learn)
    assert ttt.check(late).ok
    assert not nb.method(ttt.Settings(learner=late, epochs=3)).has("one-step")


@pytest.mark.parametrize("used", [lambda own, _: own.settings.epsilon, lambda _, e: max(e, 0.01)])
def test_only_a_learner_that_keeps_to_the_schedule_is_said_to(project, used):
    assert not nb.method(short(learner=choosing("Mine", used))).has("schedule")


def test_only_a_real_textbook_set_up_is_called_one(project):
    def always_optimistic(self, settings, rng):
        Plain.__init__(self, replace(settings, initial_q=1), rng)

    def textbook(learner, **changes):
        return nb.setups.textbook(short(learner=learner, **changes))

    for learner in (None, Arrays):
        column = nb.parameters(Textbook=textbook(learner)).Textbook
        assert list(column[:3]) == ["0", "1, 0, −1", "no"]
    assert textbook(variant("Optimist", __init__=always_optimistic)) is None
    assert textbook(OwnRewards) is None
    assert textbook(Arrays, reward_loss=-1) is None  # it is one already, whatever the settings say


@pytest.mark.usefixtures("no_kernels", "rough_figures")
def test_one_line_makes_a_learner_the_agent_and_it_is_compared_only_with_itself(started, capsys):
    text = Path("settings.toml").read_text(encoding="utf-8")
    text = text.replace('# learner = "learner.py', 'learner = "learner.py')
    Path("settings.toml").write_text(text.replace("epochs = 250", "epochs = 2"), encoding="utf-8")
    source = Path("learner.py").read_text(encoding="utf-8")
    edited = "from rule import step\n" + source.replace("old + self.s", "step(old) + self.s")
    Path("learner.py").write_text(edited, encoding="utf-8")
    Path("rule.py").write_text("def step(old):\n    return old\n")
    assert main(["report"]) == 0
    said = capsys.readouterr().out
    assert "Comparisons take 6 seeds" in said and "no unknown words" in said
    text, run = report_text(), ttt.train(ttt.Settings.load())
    assert f"exact score is {ttt.grade(run.agent).expected_score:.4f}" in summary()
    assert "learner.py:QLearner, follows the assignment’s rule" in summary()
    for phrase in ("value = step(old) + self.settings", "def step(old)", "Over 6 seeds", GREEDY):
        assert phrase in text
    for phrase in ("def update", "Appendix", "SARSA", "compiled"):
        assert phrase not in text
    assert len(re.findall("lucky one|unusually good one", text)) == 1


@pytest.mark.usefixtures("no_kernels", "rough_figures")
def test_another_algorithm_is_reported_as_such(started, capsys):
    Path("mine.py").write_text(LEARNERS + "class Both(Softmax, Traces): pass", encoding="utf-8")
    Path("settings.toml").write_text(
        f"[report]\nparts = [1, 2]\n[training]\n{SHORT}learner = 'mine.py:Both'\n"
        "opponent = 'self'\n[training.options]\ntemperature = 0.25"
    )
    assert main(["report", "--strict"]) == 0
    said, text = capsys.readouterr().out, report_text()
    assert (
        "departs from the assignment’s rule in how it chooses moves and how it updates" in summary()
    )
    assert "of Q-learning" not in summary() and "The title speaks of Q-learning" in said
    assert "Your own discussion is still to come in 02_q_learning.ipynb, cell 14;" in said
    assert "To the author" not in text and "description of the method" not in text
    for phrase in ("Its option temperature0.25", "Not for this learner"):
        assert phrase in text
    for phrase in (GREEDY, "How much exploration", "Why the rate matters", "shows one step"):
        assert phrase not in text


def edit_core(file, old, new):
    """In a copy in the current folder, which comes before the installed code."""
    shutil.copytree(ROOT / "ttt_core", "ttt_core", ignore=shutil.ignore_patterns("numba-*"))
    path = Path("ttt_core", file)
    source = path.read_text(encoding="utf-8")
    assert old in source
    path.write_text(source.replace(old, new), encoding="utf-8")


def test_edited_code_is_what_runs_and_what_is_described(started, no_workers, join_notebooks):
    shutil.copytree(ROOT / "ttt_lab", "ttt_lab")
    choice = inspect.getsource(q_learning.epsilon_greedy.py_func).partition('"""\n')[2]
    edit_core("learning/q_learning.py", choice, SOFTMAX)
    Path("settings.toml").write_text(
        f"[report]\nparts = [1, 3]\n[training]\n{SHORT}[appendix]\nseeds = 6"
    )
    path = Path("notebooks/02_q_learning.ipynb")
    path.write_text(
        path.read_text(encoding="utf-8").replace("*Double-click", "Mine. *Double-click", 1),
        encoding="utf-8",
    )
    Path("notebooks/03_learning_rate.ipynb").unlink()
    join_notebooks()
    subprocess.run([sys.executable, "-m", "ttt_core", "report"], check=True)
    text = report_text()
    assert "The code departs from the assignment’s rule in how it chooses moves." in summary()
    assert "Its choice of moves is the author’s own" in summary()
    assert "learning code has been changed" in text.split("authorship")[1]
    assert "left -= np.exp" in text and "description of the methodMine." in text
    assert not re.search(f"{GREEDY}|plays 𝜀-greedily|How much exploration|Appendix", text)
    # The test games still don't explore: this agent's sampled score is its exact one.
    script = (
        "import ttt_core as t; h = t.train(t.Settings(epochs=20, test_games=20000)).history; "
        "print((h.test_score - h.expected_score).abs().max())"
    )
    assert float(subprocess.check_output([sys.executable, "-c", script])) < 0.015


STEP = "q + eta * (target - q)"
EDITS = {  # the file, its old and new text, and a trait that the matrix and the network then lose
    "the same sum": ("learning/update.py", STEP, "(1 - eta) * q + eta * target", "", ""),
    "no discount": ("learning/update.py", "gamma * next_q", "next_q", "one-step", ""),
    "a late clip": ("learning/update.py", STEP, f"max(-40.0, {STEP})", "one-step", ""),
    "another decay": ("learning/q_learning.py", "** agent.decay", "* agent.decay", "one-step", ""),
    "well-tried moves": (
        "learning/q_learning.py", "else agent.eta",
        "else agent.eta / (1 + agent.visits[pair] // 400)", "one-step", "",
    ),
    "always SARSA": ("learning/q_learning.py", "if agent.sarsa ", "if True ", "one-step", ""),
    "a schedule": ("learning/history.py", "* steps", "* steps**2", "schedule", "schedule"),
    "no greed": ("learning/q_network.py", "epsilon, rng)", "1.0, rng)", "", "epsilon-greedy"),
    "a clip": ("neural/dqn.py", "shares * errors", "shares * errors.clip(-1, 1)", "", "stock-code"),
    "no target": ("neural/dqn.py", "self.target(next", "self.online(next", "", "stock-code"),
}  # fmt: skip


@pytest.mark.parametrize("edit", EDITS)
def test_no_edit_keeps_a_trait_that_it_ends_or_ends_one_that_it_keeps(project, edit):
    *change, matrix_lacks, network_lacks = EDITS[edit]
    edit_core(*change)
    # Uncompiled and with fewer games, since compiling would take longer.
    script = (
        "import ttt_core as t; from ttt_lab.method import probes, replay\n"
        "replay.GAMES, replay.TEST_GAMES = 250, 200\n"
        "for s in t.Settings(epochs=5), t.NetworkSettings(): print(*probes.probed(s).traits)"
    )
    search = os.pathsep.join([str(ROOT), os.environ["PYTHONPATH"]])
    environment = os.environ | {"PYTHONPATH": search, "NUMBA_DISABLE_JIT": "1"}
    said = subprocess.check_output(
        [sys.executable, "-W", "ignore", "-c", script], env=environment, text=True
    )
    for line, lacks in zip(said.splitlines(), (matrix_lacks, network_lacks), strict=True):
        assert lacks not in line.split()
        assert ("own-method" in line.split()) == bool(lacks)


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
        ("[learning_rates]\nseeds = 3000", "6 minutes"),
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
    monkeypatch.setattr(build, "execute", lambda _, tell, _errands: tell("Running") or {})
    Path("settings.toml").write_text(settings)
    monkeypatch.setattr(build.passages, "method_of", lambda _: build.Method())
    nbformat.write(new_notebook(cells=[new_code_cell("1")]), "notebooks/01_a.ipynb")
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

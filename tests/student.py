"""What a student does to the exercise's files, in the current folder."""

import re
from pathlib import Path

import networks
from simulators import Matches, Numbers, as_file

STEPS = {
    "Step 1 of 3": """start = dict.fromkeys(board.legal_moves, self.settings.initial_q)
        return self.q.setdefault(board.position, start)""",
    "Step 2 of 3": """row = self.q_values(board)
        best = [move for move in row if row[move] == max(row.values())]
        return self.rng.choice(board.legal_moves if self.rng.random() < epsilon else best)""",
    "Step 3 of 3": """row, s = self.q_values(board), self.settings
        ahead = max(self.q_values(next_board).values(), default=0)
        row[move] += s.learning_rate * (reward + s.discount * ahead - row[move])""",
}
SIMULATORS = {"tic-tac-toe": as_file(Numbers, "TicTacToe"), "nim": as_file(Matches, "Nim")}
NETWORK = Path(networks.__file__).read_text(encoding="utf-8")


def changed(text, old, new):
    text, found = re.subn(old, new, text)
    assert found, old
    return text


def edit(name, old, new):
    path = Path(name)
    path.write_text(changed(path.read_text(encoding="utf-8"), old, new), encoding="utf-8")


def solved(learner, *steps):
    for step in steps or STEPS:
        learner = changed(learner, rf'raise NotImplementedError\("{step}.*', STEPS[step])
    return changed(learner, r"# Step 1: make.*|self.q = \{\}", "self.q = {}")


def write_learner(*steps):
    path = Path("learner.py")
    path.write_text(solved(path.read_text(encoding="utf-8"), *steps), encoding="utf-8")


def write_simulator(game="tic-tac-toe"):
    Path("simulator.py").write_text(SIMULATORS[game], encoding="utf-8")


def write_network():
    Path("network.py").write_text(NETWORK, encoding="utf-8")


def shortened(settings):
    """With short runs, a name and a seed."""
    settings = changed(settings, r"(?m)^epochs = \d+", "epochs = 3")
    settings = changed(settings, r"(?m)^episodes_per_epoch = \d+", "episodes_per_epoch = 100")
    settings = changed(settings, r"(?m)^seed = 0", "seed = 7")
    return changed(settings, 'author = ""', 'author = "A. Student"')


def shorten_the_runs():
    path = Path("settings.toml")
    path.write_text(shortened(path.read_text(encoding="utf-8")), encoding="utf-8")


def write_everything(game="tic-tac-toe"):
    write_simulator(game)
    write_learner()
    write_network()
    shorten_the_runs()

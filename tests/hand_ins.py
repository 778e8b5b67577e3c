"""Hand-ins of the exercise, put together from its files and from saved agents, with no report."""

import csv
import inspect
import json
from dataclasses import replace
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import learners
import networks
from simulators import Numbers, as_file

import ttt_core as ttt
from ttt_core.learning.agent import Agent
from ttt_lab.grading.fingerprints import fingerprint_of
from ttt_lab.report.questions import PROMPT
from ttt_lab.report.starter import own_files

LEARNER = "from collections import defaultdict\n" + as_file(learners.Plain, "QLearner")
SOLVED = {
    "simulator.py": as_file(Numbers, "TicTacToe"),
    "learner.py": LEARNER,
    "network.py": inspect.getsource(networks),
}


@cache
def trained(seed=1, epochs=250):
    return ttt.train(ttt.Settings(seed=seed, epochs=epochs)).agent


def as_bytes(agent):
    with TemporaryDirectory() as folder:
        agent.save(path := Path(folder, "a.npz"))
        return path.read_bytes()


def posing(agent, settings):
    """The same values in a file that names other settings. Only verifying would tell."""
    return as_bytes(Agent(agent.game, agent._q, settings, source_hash="0" * 64))


def log_of(agent, games):
    """These games are scripted."""
    row = f",,Part 1 agent,{fingerprint_of(agent)},X,X0 O3 X1 O4 X2,win,no\n"
    rows = (f"{number}{row}" for number in range(1, games + 1))
    return "number,time,opponent,agent,seat,moves,result,helped\n" + "".join(rows)


def hand_in(author="Ann", agent=None, changes=()):
    """The files of a finished exercise, by name. A change to None takes a file out."""
    agent = agent or trained()
    files = {
        name.as_posix(): content.decode().replace(PROMPT, "My answer.")
        for name, content in own_files(is_exercise=True).items()
        if name.name not in ("rubric.toml", "colab.ipynb")
    }
    files |= {name: f"# By {author}\n{text}" for name, text in SOLVED.items()}
    record = {"format_version": 2, "findings": [], "simulator": [], "network": []}
    files |= {
        "settings.toml": files["settings.toml"].replace('author = ""', f'author = "{author}"'),
        "agent.npz": posing(agent, replace(agent.settings, learner="learner.py:QLearner")),
        "network.npz": posing(agent, ttt.NetworkSettings(learner="network.py:QNetwork")),
        "handin.json": json.dumps(record),
        "report/games.csv": log_of(agent, 10),
        "report/report.pdf": f"%PDF by {author}",
    }
    return {name: text for name, text in (files | dict(changes)).items() if text is not None}


def rubric_of(*checks, **thresholds):
    """An item of 2 points for each check, named after it. "essay" is for a person."""
    items = []
    for check in (*checks, *thresholds):
        lines = ["[[item]]", f'name = "{check.title()}"', "points = 2"]
        lines += [f'check = "{check}"'] if check != "essay" else []
        lines += [f"at_least = {thresholds[check]}"] if check in thresholds else []
        items.append("\n".join(lines))
    return "\n\n".join(items)


def book(path="book.csv"):
    with Path(path).open(encoding="utf-8-sig", newline="") as file:
        return {row["student"]: row for row in csv.DictReader(file)}


def type_in(student, **cells):
    rows = book()
    rows[student] |= cells
    with Path("book.csv").open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list(rows[student]))
        writer.writeheader()
        writer.writerows(rows.values())

"""Run as a script in an unpacked hand-in: a folder for the results, and then the steps to take.

Retraining may run on the hand-in's own code, of any release, so it uses public names only.
The checks always run on the instructor's code. Whoever started the script judges the results.
"""

import json
import sys
from dataclasses import replace
from pathlib import Path

import ttt_core as ttt


def check_agent(folder: Path) -> None:
    from ttt_core.learning.settings import has_simulator
    from ttt_lab.check.own_work import playable
    from ttt_lab.check.simulator import check_simulator

    settings = ttt.Settings.load()
    if has_simulator(settings):
        _write(folder, "simulator", check_simulator(settings.game, settings.course_game).findings)
    if settings.learner:
        _write(folder, "learner", ttt.check(playable(settings)).findings)


def check_network(folder: Path) -> None:
    from ttt_lab.check.learner import check
    from ttt_lab.check.own_work import playable

    settings = ttt.NetworkSettings.load()
    if settings.learner:
        result = check(playable(settings))
        if result.findings or not result.is_open:  # probes that could not tell settle nothing
            _write(folder, "network", result.findings)


def retrain_agent(folder: Path) -> None:
    settings = ttt.Settings.load()
    ttt.train(replace(settings, epochs=0)).agent.save(folder / "untrained-agent.npz")
    ttt.train(settings).agent.save(folder / "agent.npz")


def retrain_network(folder: Path) -> None:
    settings = ttt.NetworkSettings.load()
    if getattr(settings, "learner", ""):
        untrained = ttt.train_network(replace(settings, epochs=0)).agent
        untrained.save(folder / "untrained-network.npz")
    ttt.train_network(settings).agent.save(folder / "network.npz")


def _write(folder: Path, role: str, findings: list[str]) -> None:
    (folder / f"{role}.json").write_text(json.dumps(findings), encoding="utf-8")


if __name__ == "__main__":
    steps = (check_agent, retrain_agent, check_network, retrain_network)
    for step in steps:
        if step.__name__ in sys.argv[2:]:
            step(Path(sys.argv[1]))

"""Run as a script in an unpacked hand-in, on that hand-in's own code, of any release.

So it uses public names only, and leaves the judging to whoever started it.
"""

import json
import sys
from dataclasses import replace
from pathlib import Path

import ttt_core as ttt


def retrain(folder: Path, with_network: bool) -> None:
    settings = ttt.Settings.load()
    ttt.train(replace(settings, epochs=0)).agent.save(folder / "untrained.npz")
    ttt.train(settings).agent.save(folder / "agent.npz")
    if getattr(settings, "learner", ""):
        findings = json.dumps(ttt.check(settings).findings)
        (folder / "findings.json").write_text(findings, encoding="utf-8")
    if with_network:
        ttt.train_network(ttt.NetworkSettings.load()).agent.save(folder / "network.npz")


if __name__ == "__main__":
    retrain(Path(sys.argv[1]), "network" in sys.argv[2:])

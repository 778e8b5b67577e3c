"""Students edit the update rule, and Numba's cache must never hide that."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import ttt_core

RULE = """
from ttt_core.support.compiled import compiled

@compiled
def update(q, reward, next_q, eta, gamma):
    return {}
"""
TRAIN = """
import ttt_core as ttt
from ttt_core.learning.training import _play
try:
    run = ttt.train(ttt.Settings(epochs=1, epsilon=0))
    print(run.agent.q_values(ttt.Board()).max(), sum(_play.stats.cache_hits.values()))
except ttt.InputError as error:
    print(error)
"""


def test_an_edited_rule_runs_at_once(tmp_path):
    package = Path(ttt_core.__file__).parent
    shutil.copytree(package, tmp_path / "ttt_core", ignore=shutil.ignore_patterns("__pycache__"))

    def train_with(result):
        rule = tmp_path / "ttt_core/learning/update.py"
        rule.write_text(RULE.format(result))
        os.utime(rule, (1e9, 1e9))  # neither the time nor the size gives the edit away
        command = [sys.executable, "-B", "-c", TRAIN]
        return subprocess.check_output(command, cwd=tmp_path, text=True).strip()

    assert train_with("3.0 + 0 * q") == "3.0 0"
    assert train_with("3.0 + 0 * q") == "3.0 1"  # the cache does work
    assert "Check the update rule" in train_with("(q - q) / 0")

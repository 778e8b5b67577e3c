"""The worked report and its hand-in, when Part 3 is the author's own network."""

import json
import re
import shutil
import zipfile
from pathlib import Path

import in_process
import networks
import pytest

from ttt_core.learning.agent import agent_in
from ttt_lab.report import build

ROOT = Path(__file__).parents[2]
SETTINGS = """[report]
parts = [1, 3]
[training]
game = "{}"
epochs = 2
episodes_per_epoch = 20
[network]
learner = "models/net.py:QNetwork"
hidden = [16]
learning_rate = 0.01
reward_loss = -1
"""
OURS = (
    r"our own addition|DQN|Adam|replay|target network|ReLU\)|nine values|weights and biases|focus"
)


@pytest.mark.usefixtures("no_workers", "rough_figures")
@pytest.mark.parametrize(("game", "has_loss"), [("tic-tac-toe", True), ("nim", False)])
def test_part_3_is_about_the_authors_network_alone(author, monkeypatch, game, has_loss):
    monkeypatch.setattr(build, "execute", in_process.execute)
    Path("notebooks").mkdir(exist_ok=True)
    shutil.copy(ROOT / "notebooks/04_q_network.ipynb", "notebooks")
    shutil.copy(ROOT / "references.bib", ".")
    source = Path(networks.__file__).read_text(encoding="utf-8")
    Path("models").mkdir()
    Path("models/net.py").write_text(source if has_loss else source.replace("return error**2", ""))
    Path("settings.toml").write_text(SETTINGS.format(game))

    author.build("handin")
    text = author.report
    assert "def future(self, next_board):" in text and "learned the assignment’s targets" in text
    assert "The assignment’s plot" in text and "the final agent’s exact score is" in text
    assert ("the loss that the network reports" in text) == has_loss
    assert "Setting hidden" in text and "Setting batch_size" not in text
    assert not re.search(OURS, text) and "doesn't hold for your learner" not in author.said

    with zipfile.ZipFile("report/handin.zip") as handin:
        assert b"class QNetwork" in handin.read("handin/models/net.py")
        assert json.loads(handin.read("handin/handin.json"))["network"] == []
        agent = agent_in(handin.read("handin/network.npz"), "network.npz")
    assert agent.settings.learner == "models/net.py:QNetwork" and agent.game.name == game

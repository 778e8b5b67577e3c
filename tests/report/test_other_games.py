"""The same notebooks, built for other games: each sentence has to be true of its game."""

import re
from dataclasses import replace
from pathlib import Path

import in_process
import pytest

import ttt_core as ttt
from ttt_core import notebook as nb
from ttt_core.games import PAGES
from ttt_lab.cli import main
from ttt_lab.play.opponents import trained
from ttt_lab.report import build

PAGE = '''
class Odd:
    """Take *one* or two, at $2 & $3 @home <b>. Whoever takes the last has won."""

    title = "Take_it_[all]"
    start = 7

    def moves(self, left, me, you):
        for number in range(1, min(left, 2) + 1):
            yield f"*{number}* off", left - number

    def winner(self, left, me, you):
        return None if left else you
'''


@pytest.fixture
def report_of(author, no_workers, rough_figures, monkeypatch):
    monkeypatch.setattr(build, "execute", in_process.execute)

    def built(game, **changes):
        assert main(["init", "new", "--game", game]) == 0
        monkeypatch.chdir("new")
        text = Path("settings.toml").read_text(encoding="utf-8")
        text = re.sub(r"(?m)^# seeds = .*", "seeds = 6", text)
        for key, value in changes.items():
            text = re.sub(rf"(?m)^{key} = .*", f"{key} = {value}", text, count=1)
        Path("settings.toml").write_text(text, encoding="utf-8")
        author.build("report", "--strict")
        assert "doesn't hold for your learner" not in author.said
        return author.report

    return built


def test_nim(report_of):
    text = report_of("nim", epochs=40)
    for sentence in (
        "Learning Nim by Q-Learning",
        "A board is encoded as a tuple, and the first is (1, 3, 5, 7).",
        "Matches lie in heaps, one heap to a row: 1, 3, 5, 7.",
        "With perfect play O wins, so a sound agent wins every game as O. As X it can be beaten",
        "on average. It is sound.",
        "first reaches 0.97",
        "In this game it does not: the highest possible score",
        "the built-in network cannot play this game",
    ):
        assert sentence in text
    assert not re.search(r"tic-tac-toe|unbeatable|square|nine|Part 3|Turning or mirroring", text)


def test_a_users_page_whose_rewards_aim_wrong(report_of):
    Path("odd.py").write_text(PAGE)
    text = report_of("odd.py", epochs=3, reward_loss=5)
    for sentence in (
        "learn to play Take_it_[all] well",
        "Take *one* or two, at $2 & $3 @home <b>.",
        "A move is named by a label, as in move *1* off.",
        "With perfect play X wins",
        "The rules, from odd.py.",
        "on average. It is not sound. Playing X, it can lose",
    ):
        assert sentence in text
    assert text.count("these rewards aim at a policy that is not sound") == 2  # also in the summary
    assert not re.search(r"all alike|symmetric copies", text)


@pytest.mark.parametrize("name", PAGES)
def test_a_new_project_has_its_games_tested_settings(name, project):
    assert main(["init", "new", "--game", name]) == 0
    file = nb.load_file("new/settings.toml")
    assert file.training == ttt.Settings.preset(name)
    assert file.learning_rates.seeds == (6 if name == "connect-four" else 100)
    assert (3 in file.report.parts) == (name == "tic-tac-toe")
    assert Path("new/notebooks/04_q_network.ipynb").exists()


def test_a_page_brings_the_files_that_it_names(project):
    reads = "int((Path(__file__).parent / 'data/start.txt').read_text())"
    Path("odd.py").write_text(f"from pathlib import Path\n{PAGE.replace('= 7', f'= {reads}')}")
    Path("data").mkdir()
    Path("data/start.txt").write_text("4")
    assert main(["init", "new", "--game", "odd.py"]) == 0
    Path("data/start.txt").unlink()
    assert ttt.load_game(ttt.Settings.load("new/settings.toml").game).start.state == 4


def test_a_wrong_game_starts_no_project(project, capsys):
    Path("odd.py").write_text(PAGE.replace("None if left else you", "False"))
    for name, cause in (("nimm", "Did you mean nim"), ("odd.py", "winner gave False")):
        assert main(["init", "new", "--game", name]) == 1
        assert cause in capsys.readouterr().err and not Path("new").exists()


def test_a_kept_run_follows_an_edit_to_the_rules_or_to_the_opponent(project):
    Path("odd.py").write_text(PAGE)
    settings = ttt.Settings(game="odd.py", epochs=1)
    assert nb.train(settings).agent.game.value == 1
    Path("odd.py").write_text(PAGE.replace("start = 7", "start = 6"))
    assert nb.train(settings).agent.game.value == 0

    pupil = replace(settings, opponent="rival.npz")
    for epochs in (0, 1):
        ttt.train(replace(settings, epochs=epochs)).agent.save("rival.npz")
        assert nb.train(pupil).agent._q.tolist() == ttt.train(pupil).agent._q.tolist()
        assert trained(pupil).player._q.tolist() == ttt.train(pupil).agent._q.tolist()


def test_the_goal_lies_under_each_games_ceiling():
    names = ("tic-tac-toe", "misere", "nim", "hexapawn")
    assert [nb.goal(name) for name in names] == [0.95, 0.88, 0.97, 0.91]
    assert nb.measures("tic-tac-toe")["speed"].heading == nb.MEASURES["speed"].heading


def test_training_from_the_command_line(project, capsys):
    Path("settings.toml").write_text('[training]\ngame = "nim"\nepochs = 2\n')
    assert main(["train"]) == 0
    said = capsys.readouterr().out
    assert "It is not sound: X" in said and "aim at a policy that is not sound" in said
    assert main(["train", "--preset", "self-play"]) == 0
    assert re.search(r"to play Nim(.|\n)*It is sound\.\n$", capsys.readouterr().out)
    assert main(["train", "--network"]) == 1
    assert "plays only tic-tac-toe" in capsys.readouterr().err

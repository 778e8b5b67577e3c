"""A user's class as Part 3's network: its training, its files, and its check."""

import json
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import networks
import numpy as np
import pytest
from network_designs import MISTAKES, RIGHT, Deep, design
from networks import QNetwork
from threadpoolctl import threadpool_info, threadpool_limits

import ttt_core as ttt
from ttt_core import notebook as nb
from ttt_lab import result_cache
from ttt_lab.cli import main
from ttt_lab.course import retrain
from ttt_lab.play.opponents import project_agents
from ttt_lab.report.preflight import check_learner

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")  # some of these overflow
ROOT = Path(__file__).parents[2]
OWN = ttt.NetworkSettings(learner=QNetwork, hidden=[64], learning_rate=0.01, reward_loss=-1)
SHORT = replace(OWN, epochs=2, episodes_per_epoch=20)
SOURCE = Path(networks.__file__).read_text(encoding="utf-8")
NIM = """[training]
game = "nim"
epochs = 2
episodes_per_epoch = 20
[network]
learner = "network.py:QNetwork"
reward_loss = -1
"""


def returning(loss):
    return replace(SHORT, learner=design("Returning", learn=lambda self, *step: loss(*step)))


@pytest.fixture
def nim_project(project):
    Path("network.py").write_text(SOURCE, encoding="utf-8")
    Path("settings.toml").write_text(NIM)


@pytest.mark.parametrize(("game", "least"), [("tic-tac-toe", 0.8), ("nim", 0.65)])
def test_it_learns_any_game(game, least):
    run = ttt.train_network(replace(OWN, game=game, learning_rate=0.05, epochs=8))
    score = run.history.expected_score
    assert score.iloc[0] < 0.6 and score.iloc[-1] > least
    assert ttt.grade(run.agent).expected_score == pytest.approx(score.iloc[-1])
    assert run.agent.game == ttt.load_game(game) and run.agent.size is None


@pytest.mark.parametrize("opponent", ["random", "self"])
@pytest.mark.parametrize("kind", [float, np.float32, np.atleast_2d])
def test_the_history_has_each_epochs_mean_loss(kind, opponent):
    told = []

    def loss(board, move, reward, next_board):
        if next_board.is_over:
            told.append(len(told))
            return kind(told[-1])

    losses = ttt.train_network(replace(returning(loss), opponent=opponent)).history.loss
    assert np.isnan(losses[0]) and losses[1:].tolist() == list(np.reshape(told, (2, -1)).mean(1))


@pytest.mark.parametrize(
    ("loss", "said"),
    [([1.0, 2.0], "not a loss"), (True, "not a loss"), (np.inf, "a lower learning_rate")],
)
def test_a_loss_is_one_finite_number(loss, said):
    with pytest.raises(ttt.InputError, match=said):
        ttt.train_network(returning(lambda *_: loss))


def test_the_loss_is_plotted_if_there_is_one():
    run = ttt.train_network(SHORT)
    (line,) = nb.plot_training(run).axes[0].lines
    assert list(line.get_ydata()) == run.history.loss[1:].tolist()
    with pytest.raises(ttt.InputError, match="no loss to plot"):
        nb.plot_training(ttt.train_network(returning(lambda *_: None)))
    with pytest.raises(ttt.InputError, match="built-in network"):
        nb.draw_network(run, ttt.Board())


@pytest.mark.parametrize(("game", "opponent"), [("hexapawn", "random"), ("nim", "self")])
def test_batches_give_the_same_agent_as_single_boards(game, opponent):
    sizes = []

    def in_a_batch(self, boards):
        sizes.append(len(boards))
        return Deep.batch_q_values(self, boards)

    settings = replace(SHORT, game=game, opponent=opponent)
    alone = ttt.train_network(settings).agent
    batched = replace(settings, learner=design("Batched", batch_q_values=in_a_batch))
    agent = ttt.train_network(batched).agent
    assert max(sizes) > 20
    for board in (board for board in agent.game.all_boards if not board.is_over):
        assert agent.q_values(board) == pytest.approx(alone.q_values(board), nan_ok=True)


@pytest.mark.parametrize(
    ("answer", "said"),
    [(lambda _, x: x[1:], "a row for each of"), (lambda _, x: np.zeros((len(x), 4)), "9 cells")],
)
def test_a_wrong_batch_is_refused(answer, said):
    with pytest.raises(ttt.InputError, match=f"batch_q_values returned .*{said}"):
        ttt.train_network(replace(SHORT, learner=design("Short", batch_q_values=answer)))


def test_matrix_products_get_one_thread():
    threads = set()

    def note(*_):
        if not threads:
            threads.update(x["num_threads"] for x in threadpool_info() if x["user_api"] == "blas")

    with threadpool_limits(2, "blas"):
        ttt.train_network(returning(note))
    assert threads <= {1}  # Apple's library can't be asked


def test_a_sweep_gives_the_runs_that_training_does(no_workers):
    def __init__(self, settings, rng, scale=1):
        QNetwork.__init__(self, replace(settings, hidden=[scale * 4]), rng)

    settings = replace(SHORT, learner=design("Scaled", __init__=__init__))
    swept = ttt.sweep(settings, seeds=[3], scale=[1, 2])
    alone = ttt.train_network(replace(settings, seed=3, options={"scale": 2})).history
    assert np.array_equal(swept.loss[swept.scale == 2], alone.loss, equal_nan=True)
    assert swept.loss.nunique() == 4


def test_the_built_in_network_keeps_to_its_game_and_opponent():
    with pytest.raises(ttt.InputError, match="only tic-tac-toe"):
        ttt.train_network(ttt.NetworkSettings(game="nim"))
    with pytest.raises(ttt.InputError, match="only against random play"):
        ttt.NetworkSettings(opponent="self")
    with pytest.raises(ttt.InputError, match="no learner is named"):
        ttt.NetworkSettings(options={"size": 1})


@pytest.mark.parametrize("key", ["game", "course_game"])
def test_a_files_network_has_no_game_of_its_own(project, key):
    Path("settings.toml").write_text(f'[network]\n{key} = "nim"')
    with pytest.raises(ttt.InputError, match=r"Put it under \[training\]\."):
        nb.load_file()


def test_reading_the_settings_runs_no_file_and_loads_no_numpy(project):
    simulator = '[training]\ngame = "absent.py:Rules"\ncourse_game = "tic-tac-toe"'
    Path("settings.toml").write_text(simulator)
    script = (
        "import sys; from ttt_lab.settings_file import load_file; file = load_file();"
        "print(file.report.parts, file.network.game, 'numpy' in sys.modules)"
    )
    said = subprocess.check_output([sys.executable, "-c", script], text=True)
    assert said.strip() == "(1, 2, 3) absent.py:Rules False"


def test_a_project_of_another_game_has_a_part_3(nim_project, capsys):
    file, run = nb.load_file(), nb.part3()
    assert file.report.parts == (1, 2, 3) and run.agent.game == ttt.load_game("nim")
    assert project_agents(file)["Part 3 network"]().game == run.agent.game
    assert main(["train", "--network", "--save", "net.npz"]) == 0
    assert "Trained network.py:QNetwork on 40 games" in capsys.readouterr().out
    loaded = ttt.load_agent("net.npz")
    assert (loaded.settings, loaded.source_hash) == (run.settings, run.agent.source_hash)
    assert ttt.grade(loaded) == ttt.grade(run.agent) and "Q-network" in repr(loaded)
    assert nb.part3().history.equals(run.history)  # now from the disk

    Path("settings.toml").write_text(NIM.replace("learner =", "# "))
    assert nb.load_file().report.parts == (1, 2)
    assert "Part 3 network" not in project_agents(nb.load_file())


def test_an_edit_is_noticed_and_foreign_chance_is_refused(nim_project):
    before = result_cache.key_for("run", nb.load_file().network)
    Path("network.py").write_text(f"{SOURCE}EDITED = True\n", encoding="utf-8")
    assert result_cache.key_for("run", nb.load_file().network) != before
    Path("network.py").write_text(SOURCE.replace("rng.getrandbits(64)", ""), encoding="utf-8")
    with pytest.raises(ttt.InputError, match=r"Two runs of network\.py:QNetwork"):
        check_learner(nb.load_file(), print)


def test_a_stored_network_of_a_users_opens_without_its_code():
    path = ROOT / "tests/samples/network-own-2.npz"
    agent = ttt.load_agent(path)
    assert agent.settings.learner == "network.py:QNetwork" and agent.settings.game == "nim"
    assert ttt.grade(agent).expected_score == pytest.approx(0.792099, abs=1e-6)
    with np.load(path) as stored:
        assert stored["kind"] == "q-network" and "weights" not in stored
        assert json.loads(str(stored["settings"]))["opponent"] == "random"


def test_the_skeleton_asks_for_each_step_in_turn():
    skeleton = (ROOT / "exercise/network.py").read_text(encoding="utf-8")
    answers = ["return dict.fromkeys(board.legal_moves, 0.0)", "return board.legal_moves[0]", ""]
    for step, answer in enumerate(answers, 1):
        names = {}
        exec(skeleton, names)
        said = str(ttt.check(replace(OWN, learner=names["QNetwork"])))
        assert "not finished yet" in said and f"Step {step} of 3" in said
        skeleton = skeleton.replace("raise NotImplementedError(", f"{answer}  # ", 1)


# These take longest, and are left to benchmarks/network_check.py, which tries all on both games.
SLOW = (
    "SlowAdam", "SoftCopies", "RareCopies", "OnlineAdam", "BatchesWithoutAdam", "SmallSteps",
    "NeverCopies", "DeepMaxOverAll", "PairsMaxOverAll", "TinySteps", "NoReward", "FlipsFuture",
)  # fmt: skip


def cases(designs):
    quick = [each for each in designs if each.__name__ not in SLOW]
    games = ("tic-tac-toe", "tic-tac-toe", "nim")
    return [pytest.param(x, games[n % 3], id=x.__name__) for n, x in enumerate(quick)]


@pytest.mark.parametrize(("network", "game"), cases(RIGHT))
def test_a_right_network_passes_whatever_its_design(network, game):
    result = ttt.check(replace(OWN, learner=network, game=game, **RIGHT[network]))
    assert result.ok, result
    assert ("could not tell" in str(result)) == (network.__name__ == "ScaledRewards")


@pytest.mark.parametrize(("network", "game"), cases(MISTAKES))
def test_a_slip_is_found_and_given_no_false_cause(network, game):
    (finding,) = ttt.check(replace(OWN, learner=network, game=game)).findings
    assert MISTAKES[network] in finding and "\n" not in finding


@pytest.mark.parametrize(("scale", "is_settled"), [("", True), (" / 10", False)])
def test_probes_that_could_not_tell_earn_no_points(scale, is_settled, project):
    Path("network.py").write_text(SOURCE.replace("target = reward", f"target = reward{scale}"))
    Path("settings.toml").write_text(
        '[network]\nlearner = "network.py"\nhidden = [64]\nlearning_rate = 0.01\nreward_loss = -1'
    )
    retrain.check_network(project)
    assert Path("network.json").exists() == is_settled
    assert ("passes its check" in nb.explain_check(nb.load_file().network)) == is_settled

"""The widgets without a browser, and the terminal."""

import io
import tomllib
from html import unescape
from pathlib import Path

import numpy as np
import pytest

import ttt_core as ttt
from ttt_lab.cli import main
from ttt_lab.play.board_widget import BoardWidget
from ttt_lab.play.lab_widget import LabWidget
from ttt_lab.play.log import GameLog
from ttt_lab.play.match import Match

SAMPLE = Path(__file__).parents[1] / "samples" / "games-1.csv"
EVERY_SQUARE = "".join(f"{n}\n" for n in range(9))


def test_stray_clicks_do_nothing(match):
    board = BoardWidget(match)
    for square in board.squares * 2:
        square.click()
        square.click()
    assert len(match.log.read(ttt.load_game()).records) == 1
    assert board.errors.value == "" and "recorded: game 1 of 10" in board.status.value
    names = [square.tooltip for square in board.squares]
    assert sum("wins" in name for name in names) == 3
    assert "last move" in names[match.round.moves[-1]]


def test_errors_show_and_the_controls_stay_true(project, match):
    (project / "R&amp;D.npz").write_text("not an agent")
    board = BoardWidget(match)
    board.new_game.click()
    board.squares[4].click()
    board.opponent.value = "saved R&amp;D.npz"
    board.confirm.click()
    assert "R&amp;amp;D.npz: it is damaged" in board.errors.value
    assert (board.opponent.value, len(match.round.moves)) == ("Part 1 agent", 2)
    board.opponent.value = "random"
    board.confirm.click()
    assert board.errors.value == "" and "practice, because" in board.status.value


def test_a_new_ten_needs_a_second_click(match, finish):
    finish(match)
    board = BoardWidget(match)
    board.new_ten.click()
    assert len(match.ten) == 1 and board.question.layout.display is None
    board.confirm.click()
    assert match.ten == [] and board.question.layout.display == "none"


@pytest.mark.parametrize(
    "change",
    [
        lambda board: setattr(board.opponent, "value", "minimax"),
        lambda board: setattr(board.seats, "value", "O"),
        lambda board: board.beat.click(),
    ],
)
def test_a_game_under_way_is_dropped_only_on_request(match, change):
    match.new_game("random", "X")
    board, game = BoardWidget(match), match.round
    board.squares[4].click()
    change(board)
    assert "would be dropped" in board.warning.value
    board.keep.click()
    assert match.round is game and (board.opponent.value, board.seats.value) == ("random", "X")
    change(board)
    board.confirm.click()
    assert match.round is not game


def test_a_practice_board_leaves_the_ten_alone(project, match, finish):
    finish(match)
    practice = Match(project, opponent="random", rng=np.random.default_rng(0))
    board = BoardWidget(practice)
    assert board.new_ten.layout.display == "none" and "Your ten" not in board.status.value
    with pytest.raises(ttt.InputError, match="leaves your ten alone"):
        practice.start_new_ten()
    board.opponent.value = "Part 1 agent"
    assert "practice, because no game on this board counts" in board.status.value
    finish(practice)
    assert practice.standing == "recorded as practice"
    assert Match(project).standing == "counts: game 2 of 10"


def test_the_lab_logs_nothing_keeps_its_game_and_warns_of_a_new_ten(project, match, finish):
    finish(match)
    before, lab = match.log.path.read_bytes(), LabWidget(project, ttt.Settings())
    lab.play.click()
    board = lab.board
    finish(board.match)
    assert board.match.standing.startswith("practice") and match.log.path.read_bytes() == before

    board.new_game.click()
    board.squares[board.match.board.legal_moves[0]].click()
    position = board.match.board
    lab.play.click()
    lab.show_toml.click()
    assert "your ten would go on" in lab.toml.value
    lab.controls["learning_rate"].value = 0
    assert "restarts your ten: 1 game would no longer count" in lab.toml.value
    assert lab.board is board and board.match.board == position
    assert "still against the earlier agent" in board.status.value
    board.new_game.click()
    assert "earlier agent" not in board.status.value and "not the Part 1" in board.status.value


def test_the_lab(project):
    lab = LabWidget(project, ttt.Settings(reward_loss=-99))
    before = lab.curve.value
    lab.controls["discount"].value = 0.1 + 0.2
    lab.controls["learning_rate"].value = 0
    assert lab.curve.value != before
    assert "It can be beaten" in lab.verdict.value and "0.5000" in lab.verdict.value
    lab.show_toml.click()
    shown = tomllib.loads(unescape(lab.toml.value.split("<pre>")[1].removesuffix("</pre>")))
    assert ttt.Settings(**shown["training"]) == ttt.Settings(
        reward_loss=-99, discount=0.3, learning_rate=0
    )
    lab.play.click()
    assert lab.board.view in lab.view.children
    assert lab.board.match.standing == "practice, because this is not the Part 1 agent"
    assert lab.errors.value == ""


def test_the_labs_table_keeps_the_comments_of_the_one_that_it_replaces(project):
    def table(settings):
        (lab := LabWidget(project, settings)).show_toml.click()
        text = unescape(lab.toml.value.split("<pre>")[1].removesuffix("</pre>"))
        assert ttt.Settings(**tomllib.loads(text)["training"]) == settings
        return text.splitlines()

    settings = ttt.Settings(epochs=1, algorithm="sarsa")
    assert table(settings)[1].startswith('# learner = "learner.py:QLearner"')
    (project / "settings.toml").write_text(
        '[report]\n# a title\n[training] # Part 1\n# learner = "mine.py:Mine"\n'
        'epochs = 200 # mine\nalgorithm = "q-learning"  # or "sarsa"\n\n[network]\n# a layer\n'
    )
    lines = table(settings)
    assert lines[:4] == [
        "[training] # Part 1",
        '# learner = "mine.py:Mine"',
        "epochs = 1   # mine",
        'algorithm = "sarsa"       # or "sarsa"',
    ]
    assert not any("#" in line for line in lines[4:])


def test_games_outlive_a_spreadsheet_that_saves_an_older_log(project, match, finish):
    finish(match)
    older = match.log.path.read_bytes()
    match.new_game()
    finish(match)
    games = match.log.read(ttt.load_game()).records
    match.log.path.write_bytes(older)
    match.log.path.write_bytes((project / "report/.games.backup").read_bytes())
    assert len(games) == 2 and match.log.read(ttt.load_game()).records == games


def typed(text, monkeypatch, *options):
    monkeypatch.setattr("sys.stdin", io.StringIO(text))
    return main(["play", *options])


def test_the_terminal_plays_into_the_same_log(project, match, finish, monkeypatch, capsys):
    finish(match)
    assert typed(f"what\n9\n{EVERY_SQUARE}\nv\n{EVERY_SQUARE}t\ny\nq\n", monkeypatch) == 0
    said = capsys.readouterr().out
    assert all(
        x in said for x in ("counts: game 2 of 10", "legal moves are", "practice, because", "Q 0.")
    )
    records = GameLog(project).read(ttt.load_game()).records
    assert [(bool(r.moves), r.helped) for r in records] == [(1, 0), (1, 0), (1, 1), (0, 0)]


def test_the_terminal_takes_a_seat_and_an_opponent(project, run, monkeypatch):
    run.agent.save("mine.npz")
    for opponent in ("epoch 2", "mine.npz"):
        assert typed(EVERY_SQUARE, monkeypatch, "--seat", "O", "--opponent", opponent) == 0
    records = GameLog(project).read(ttt.load_game()).records
    assert [(r.seat, r.opponent) for r in records] == [("O", "epoch 2"), ("O", "Part 1 agent")]


def test_the_terminal_prints_a_game_that_it_cannot_save(project, monkeypatch, capsys):
    (project / "report").write_text("a file in the folder's place")
    assert typed(f"{EVERY_SQUARE}q\nn\n", monkeypatch) == 1
    (project / "report").unlink()
    (project / "report").mkdir()
    (project / "report" / "games.csv").write_text(
        SAMPLE.read_text() + capsys.readouterr().out.split("yourself:")[1]
    )
    last = GameLog(project).read(ttt.load_game()).records[-1]
    assert (last.number, last.seat, last.result) == (5, "X", "loss")

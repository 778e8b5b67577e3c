"""The match, the widgets, the terminal and the report's account, in other games."""

import io
import re
import shutil
from pathlib import Path

import numpy as np
import pages
import pytest

import ttt_core as ttt
from ttt_core import notebook as nb
from ttt_lab.cli import main
from ttt_lab.grading.fingerprints import fingerprint
from ttt_lab.play.board_widget import BoardWidget
from ttt_lab.play.lab_widget import LabWidget
from ttt_lab.play.match import Match
from ttt_lab.play.opponents import Opponent
from ttt_lab.play.stepper import Stepper
from ttt_lab.play.stepper_widget import StepperWidget

NIM = "nim(heaps=[1, 2, 3])"  # O can force a win
GAMES = [NIM, "hexapawn", "dots-and-boxes(rows=1)"]
GAMES += [f"pages.py:{type(page).__name__}" for page in pages.PAGES]


@pytest.fixture
def match_of(project):
    shutil.copy(pages.__file__, project)

    def match_of(game, epochs=20, **options):
        (project / "settings.toml").write_text(f'[training]\ngame = "{game}"\nepochs = {epochs}')
        return Match(project, rng=np.random.default_rng(0), **options)

    return match_of


def press(board, move):
    clicks = board.match.game.appearance.clicks(move)
    for button in [board.squares[cell] for cell in clicks] or [board.buttons.moves[move]]:
        button.click()


@pytest.mark.parametrize("game", GAMES)
def test_games_are_clicked_logged_and_read_back(match_of, game):
    board = BoardWidget(match := match_of(game))
    for number in (1, 2):
        while not match.board.is_over:
            before, move = len(match.round.moves), match.board.legal_moves[-1]
            assert match.board.to_move == match.round.seat
            press(board, move)
            assert match.round.moves[before] == move
        assert f"recorded: game {number} of 10" in board.status.value
        board.new_game.click()
    assert board.errors.value == ""
    assert [record.seat for record in match_of(game).ten] == ["X", "O"]
    assert str(Path.cwd()) not in match.log.path.read_text(encoding="utf-8-sig")


@pytest.mark.parametrize("game", GAMES)
@pytest.mark.parametrize("opponent", ["random", "minimax"])
def test_the_lesson_wins_wherever_a_win_can_be_had(match_of, game, opponent, finish):
    match = match_of(game, epochs=0, opponent=opponent)
    match.show_how_to_beat()
    if opponent == "minimax" and match.game.value == 0.5:
        assert "no way" in match.remark
    else:
        assert opponent == "random" or "can force a win against anyone" in match.remark
        finish(match)
        assert match.turn == "You won!"


def test_undo_goes_back_to_the_persons_own_move_over_extra_turns(match_of):
    match = match_of("dots-and-boxes", epochs=0, opponent="minimax", seats="X")
    most_replies = 0
    while not match.board.is_over:
        before, made = match.board, len(match.round.moves)
        match.play(before.legal_moves[0])
        most_replies = max(most_replies, len(match.round.moves) - made - 1)
        match.undo()
        assert match.board == before
        match.play(before.legal_moves[0])
    assert most_replies > 1
    match = match_of("pages.py:Sprint", seats="X")
    match.play(1)
    assert match.turn == "Your turn again. You are X."


def test_a_game_that_ends_before_the_person_has_moved_counts(match_of):
    match = match_of("pages.py:Sprint", seats="O")
    assert (match.turn, match.standing) == ("You lost.", "recorded: game 1 of 10")
    match.undo()
    assert "no move of yours" in match.remark


def test_only_opponents_of_the_game_are_listed(match_of, run):
    run.agent.save("crosses.npz")
    ttt.train(ttt.Settings(game="hexapawn", epochs=1)).agent.save("pawns.npz")
    assert match_of("hexapawn", epochs=2).opponent_names == [
        "Part 1 agent", "epoch 1", "hexapawn preset", "random", "win or block", "minimax",
        "saved pawns.npz",
    ]  # fmt: skip


def test_an_agent_of_another_game_gets_a_board_that_logs_nothing(project, finish):
    agent = ttt.train(ttt.Settings(game=NIM, epochs=1)).agent
    match = Match(project, {"mine": agent}, "mine")
    finish(match)
    assert match.game == agent.game and "Part 1 agent" not in match.opponent_names
    assert "not the project's game" in match.standing and not match.log.path.exists()
    assert Match(project, opponent="random", game="hexapawn").board.text == "OOO/.../XXX"


def test_changed_rules_start_the_count_again_and_the_kept_settings_go_back(match_of, finish):
    finish(match := match_of(NIM))
    kept = Path("report/agents", f"{match.ten[0].agent}.toml").read_text()
    Path("settings.toml").write_text('[training]\ngame = "nim(heaps=[1, 2, 3], misere=true)"')
    match.new_game()
    assert (match.standing, match.trouble) == ("counts: game 1 of 10", [])
    finish(match)
    Path("settings.toml").write_text(kept)
    match.new_game()
    assert (match.standing, match.trouble) == ("counts: game 2 of 10", [])


def test_a_fingerprint_tells_the_rules_apart_and_never_changes():
    usual, misere = ttt.load_game("nim"), ttt.load_game("nim", misere=True)
    assert fingerprint(usual, usual.even_policy()) != fingerprint(misere, misere.even_policy())
    assert (
        Opponent.script("minimax", usual).fingerprint == "v1-79105f38bac8"
    )  # stored logs rely on it


@pytest.mark.parametrize(
    ("game", "typed", "first"),
    [
        ("hexapawn", "7 to 4", (7, 4)),
        ("hexapawn", "9-9\n6 3", (6, 3)),
        ("pages.py:Countdown", "TAKE  one", "Take one"),
        ("pages.py:Countdown", ":q", "q"),
        ("pages.py:Sprint", "give up", "give up"),
    ],
)
def test_the_terminal_reads_any_move(match_of, game, typed, first, monkeypatch, capsys):
    match = match_of(game, epochs=0)
    names = [f":{move}" if isinstance(move, str) else move for move in match.game.moves]
    rest = ["-".join(map(str, name)) if isinstance(name, tuple) else str(name) for name in names]
    monkeypatch.setattr("sys.stdin", io.StringIO("\n".join([typed, *rest * 7])))
    assert main(["play"]) == 0
    assert match.log.read(match.game).records[0].moves[0] == first
    assert "The legal moves are: " in capsys.readouterr().out


def test_the_report_tells_of_the_seats_and_of_other_games(match_of, finish, capsys):
    finish(match_of("hexapawn"))
    finish(match := match_of(NIM))
    match.show_how_to_beat()
    finish(match)
    summary = nb.ten_games(nb.part1().agent)
    assert summary.endswith(
        "O can force a win against any player. The author has not yet played as O."
    )
    said = capsys.readouterr().out
    assert "X0 is X's move on match 0" in said.replace("\\'", "'")
    assert "1 row of another game" in said and "ten-boards" not in said
    minimax = nb.against_scripts(nb.part1().agent).iloc[-1].tolist()
    assert minimax == ["minimax", "0%, 0%, 100%", "100%, 0%, 0%"]


def test_the_lab_admits_any_settings_and_says_what_sound_means(project):
    settings = ttt.Settings(game=NIM, epochs=20, reward_loss=-1000, opponent="win or block")
    lab = LabWidget(project, settings)
    assert lab.controls["reward_loss"].value == -1000
    lab.controls["opponent"].value = "random"
    assert "It is sound." in lab.verdict.value and "As X it can be beaten" in lab.verdict.value
    lab.controls["learning_rate"].value = 0
    assert "It is not sound." in lab.verdict.value and "It loses to X" in lab.verdict.value
    lab.play.click()
    assert lab.errors.value == "" and len(lab.board.squares) == 9
    own = LabWidget(project, ttt.Settings(game=NIM, opponent=lab.run.agent, epochs=1))
    assert own.controls["opponent"].label == "another player" and own.errors.value == ""


@pytest.mark.parametrize("rules", ["hexapawn", "dots-and-boxes(rows=1)", *pages.PAGES[1:3]])
def test_the_stepper_follows_any_game(rules, shipped_learner):
    widget = StepperWidget(Stepper(ttt.Settings(game=rules, learner=str(shipped_learner))))
    stories = ""
    for _ in range(6):
        for _ in widget.stepper.updates:
            assert "as the rule says" in widget.step.value and "<b>two" not in widget.step.value
            stories += widget.step.value
            widget.forward.click()
        assert widget.stepper.updates and widget.errors.value == ""
        widget.next_game.click()
    assert re.search("[XO] (replied with|moves again)", stories)

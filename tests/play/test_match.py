from pathlib import Path

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import ttt_core as ttt
from ttt_core.game.judge import result_chances
from ttt_core.game.listing import O, X
from ttt_core.game.players import SCRIPTED, scripted
from ttt_lab.play.log import GameLog
from ttt_lab.play.match import Match
from ttt_lab.play.opponents import Opponent

SAMPLES = Path(__file__).parents[1] / "samples"


def logged(match):
    return match.log.read(ttt.load_game()).records


def test_ten_games_count_in_alternating_seats_even_across_restarts(project, finish):
    for number in range(1, 11):
        match = Match(project)
        assert match.standing == f"counts: game {number} of 10"
        finish(match)
        assert match.standing == f"recorded: game {number} of 10"
    assert [game.seat for game in match.ten] == ["X", "O"] * 5
    match.new_game()
    assert match.standing == "practice, because your ten games are done"
    finish(match)
    assert match.standing == "recorded as practice"
    assert len(logged(match)) == 11 and match.ten == logged(match)[:10]


def test_the_opponent_is_the_reports_agent(match, run, finish):
    finish(match)
    (game,) = logged(match)
    assert game.agent == Opponent.of(run.agent).fingerprint
    board = ttt.Board()
    for move in game.moves:
        assert board.to_move == game.seat or run.agent.probabilities(board)[move] > 0
        board = board.play(move)
    assert (game.result, match.turn, match.score) == ("loss", "You lost.", "0 won, 0 drawn, 1 lost")


def test_the_score_outlives_a_restart(project, match, finish):
    finish(match)
    later = Match(project)
    assert later.score == "0 won, 0 drawn, 1 lost"
    later.new_game("random")
    assert later.score == "0 won, 0 drawn, 0 lost"


def test_a_new_ten_keeps_the_old_rows_and_outlives_a_restart(project, match, finish):
    match.start_new_ten()
    assert logged(match) == []
    finish(match)
    before = match.log.path.read_bytes()
    match.start_new_ten()
    match.start_new_ten()
    assert match.log.path.read_bytes().startswith(before)
    assert [record.result for record in logged(match)] == ["loss", "new ten"]
    assert Match(project).standing == "counts: game 1 of 10"


def test_changed_settings_start_afresh_and_the_kept_ones_go_back(project, match, finish):
    finish(match)
    kept = project / "report" / "agents" / f"{logged(match)[0].agent}.toml"
    (project / "settings.toml").write_text("[training]\nseed = 1")
    match.new_game()
    assert match.standing == "counts: game 1 of 10"
    assert f"saved report/agents/{kept.stem}.npz" in match.opponent_names
    (project / "settings.toml").write_text(f"[report]\ntitle = 'New'\n{kept.read_text()}")
    match.new_game()
    assert match.standing == "counts: game 2 of 10"


@pytest.mark.parametrize(
    "aid",
    [lambda m: (m.show_values(True), m.show_values(False)), lambda m: (m.play(0), m.undo())],
)
def test_an_aid_makes_that_game_practice(match, aid, finish):
    aid(match)
    assert match.standing.startswith("practice, because")
    finish(match)
    assert logged(match)[0].helped and match.ten == []
    match.new_game()
    assert match.standing == "counts: game 1 of 10"


def test_undo_takes_back_the_reply_too_but_not_a_recorded_result(match, finish):
    match.new_game(seats="O")
    opening = match.board
    match.undo()
    assert (match.board, match.standing) == (opening, "counts: game 1 of 10")
    finish(match)
    first = logged(match)
    match.undo()
    assert match.board.to_move == "O" and not match.board.is_over
    finish(match)
    assert logged(match) == first == match.ten


def test_values_stand_beside_the_true_outcomes(match, run):
    assert match.values == {}
    match.show_values(True)
    match.play(4)
    q = run.agent.q_values(match.board)
    assert {m: float(v[0][2:].replace("−", "-")) for m, v in match.values.items()} == {
        move: round(q[move], 2) for move in match.board.legal_moves
    }
    match.new_game("minimax", "O")
    match.round.moves[:] = [4]
    assert match.values == {m: ["loss" if m % 2 else "draw"] for m in (0, 1, 2, 3, 5, 6, 7, 8)}


@pytest.mark.parametrize("name", ["epoch 1", "epoch 10", "random", "win or block"])
def test_following_the_lesson_wins(match, name, finish):
    match.new_game(name)
    match.show_how_to_beat()
    finish(match)
    assert (logged(match)[0].result, logged(match)[0].helped) == ("win", True)


def test_an_unbeatable_opponent_has_no_lesson(match):
    match.show_how_to_beat()
    assert "no way" in match.remark and match.standing == "counts: game 1 of 10"


def test_every_opponent_plays_and_any_player_plugs_in(project, run, finish):
    run.agent.save(project / "copy.npz")
    match = Match(project, {"mine": lambda board: board.legal_moves[-1]})
    assert {"epoch 5", "optimal preset", "random", "minimax", "mine"} < set(match.opponent_names)
    for name in match.opponent_names:
        match.new_game(name)
        is_the_agent = name in ("Part 1 agent", "saved copy.npz")
        assert match.standing.startswith("counts" if is_the_agent else "practice, because this is")
        finish(match)
    assert len(match.ten) == 2
    with pytest.raises(ttt.InputError, match="Did you mean minimax"):
        match.new_game("minmax")


@settings(max_examples=40, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.lists(st.integers(-1, 9) | st.sampled_from(["undo", "new_game"]), min_size=15, max_size=60)
)
def test_any_clicks_record_each_finished_game_once(match, actions):
    match.new_game()
    start, finished = len(logged(match)), []
    for action in actions:
        before = match.board
        if isinstance(action, str):
            getattr(match, action)()
        elif action in before.legal_moves:
            match.play(action)
        else:
            with pytest.raises(ttt.InputError):
                match.play(action)
            assert match.board == before
        assert match.board.is_over or match.board.to_move == match.round.seat
        if match.board.is_over and not any(game is match.round for game, _ in finished):
            finished.append((match.round, match.board))
    assert [record.board for record in logged(match)[start:]] == [board for _, board in finished]


def test_a_game_that_cannot_be_saved_waits_even_for_a_rerun(project, match, finish):
    (project / "report").write_text("a file in the folder's place")
    finish(match)
    assert match.standing == "not saved yet"
    assert "Can't write" in match.trouble[0] and "Keeping 1 row" in match.trouble[0]
    rerun = Match(project)
    assert rerun.standing == "counts: game 2 of 10"
    (project / "report").unlink()
    finish(rerun)
    assert [game.seat for game in GameLog(project).read(ttt.load_game()).records] == ["X", "O"]
    assert rerun.trouble == match.trouble == []


def test_the_fingerprint_follows_the_moves_alone():
    agent = ttt.load_agent(SAMPLES / "agent-1.npz")
    rounded_otherwise = type(agent)(agent.game, agent._q * (1 + 1e-9), ttt.Settings())
    assert Opponent.of(agent).fingerprint == Opponent.of(rounded_otherwise).fingerprint
    assert Opponent.of(agent).fingerprint != Opponent.script("random", agent.game).fingerprint
    assert (
        Opponent.script("minimax", agent.game).fingerprint == "v1-fdda5b563c9d"
    )  # stored logs rely on it


def test_chances_against_scripts():
    game = ttt.load_game()
    random, blocker, minimax = (scripted(game, name) for name in SCRIPTED)
    assert result_chances(game, random, random, X) == pytest.approx(
        np.array([363, 160, 737]) / 1260
    )
    assert result_chances(game, minimax, minimax, O) == pytest.approx([0, 1, 0])
    loss, _, win = result_chances(game, minimax, blocker, X)
    assert loss == 0 < win < result_chances(game, minimax, random, X)[2]


def test_practice_stays_practice_when_that_agent_becomes_the_reports(project, match, finish):
    match.new_game("epoch 1")
    finish(match)
    (project / "settings.toml").write_text("[training]\nepochs = 1")
    match.new_game("Part 1 agent")
    assert match.standing == "counts: game 1 of 10"


def test_a_waiting_board_catches_up(project, match, finish):
    finish(Match(project))
    match.play(4)
    assert match.standing == "counts: game 2 of 10"
    (project / "settings.toml").write_text("[training]\nseed = 7")
    finish(match)
    assert match.standing == "recorded as practice" and "has changed" in match.remark


def test_broken_neighbours_cost_no_game(project, match, finish):
    (project / "settings.toml").write_text("half an edit")
    (project / "report").mkdir()
    (project / "report" / "agents").write_text("a file in the folder's place")
    finish(match)
    assert match.standing == "recorded: game 1 of 10"
    assert "no copy of the agent" in match.trouble[0]


def test_a_log_that_has_shrunk_is_pointed_out(match, finish):
    finish(match)
    match.log.path.write_text("")
    match.new_game()
    assert "fewer games" in match.trouble[0]

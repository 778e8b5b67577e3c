import numpy as np
import pytest
from rules import Kalah

import ttt_core as ttt

gymnasium = pytest.importorskip("gymnasium")
pettingzoo_test = pytest.importorskip("pettingzoo.test")
envs = pytest.importorskip("ttt_core.envs")


def first_free(board):
    return board.legal_moves[0]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("seats", ["XO", "X", "O"])
def test_gymnasium_conformance(run, seats):
    from gymnasium.utils.env_checker import check_env

    check_env(envs.gymnasium_env(run.agent, seats, "rgb_array"))
    check_env(gymnasium.make("ttt_core.envs:ttt_core/TicTacToe-v0", seats=seats).unwrapped)


@pytest.mark.filterwarnings("ignore::UserWarning")  # advice that its own tic-tac-toe is let off
def test_pettingzoo_conformance():
    pettingzoo_test.api_test(envs.pettingzoo_env(), num_cycles=200)
    pettingzoo_test.seed_test(envs.pettingzoo_env)
    pettingzoo_test.render_test(envs.pettingzoo_env)


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("game", ["nim", "hexapawn", "dots-and-boxes", Kalah()])
def test_other_games_conform_and_sample_the_exact_grade(game):
    from gymnasium.utils.env_checker import check_env

    check_env(envs.gymnasium_env(game=game, render_mode="rgb_array"))
    pettingzoo_test.api_test(envs.pettingzoo_env(game=game), num_cycles=50)
    listed, env, returns = ttt.load_game(game), envs.gymnasium_env(seats="O", game=game), []
    for episode in range(500):
        (seen, _), over = env.reset(seed=episode), False
        while not over:
            seen, reward, over, _, _ = env.step(seen["action_mask"].argmax())
        returns.append((reward + 1) / 2)
    exact = ttt.grade(lambda board: min(board.legal_moves), "O", listed).as_o
    assert np.mean(returns) == pytest.approx(exact, abs=0.07)


@pytest.mark.parametrize("game", ["nim", "hexapawn(size=4)", "dots-and-boxes(rows=1)", Kalah()])
def test_no_two_positions_look_alike_to_their_player(game):
    boards = [board for board in ttt.load_game(game).all_boards if not board.is_over]
    assert len({envs.observe(board)["observation"].tobytes() for board in boards}) == len(boards)


def test_pettingzoo_gives_the_extra_turn():
    env, movers = envs.pettingzoo_env(game="dots-and-boxes(rows=1)"), []
    env.reset()
    for edge in (1, 5, 7, 11, 3):  # O closes the first box with its second move
        movers.append(env.agent_selection[-1])
        env.step(edge)
    assert "".join(movers) == "12122"


def test_both_draw_the_board_for_libraries_that_ask_for_pictures():
    one = gymnasium.make(envs.GYMNASIUM_ID, opponent=first_free, seats="X", render_mode="rgb_array")
    two = envs.pettingzoo_env("rgb_array")
    for env, moves in ((one, [5]), (two, [5, 0])):
        env.reset()
        empty = env.render()
        for move in moves:
            env.step(move)
        picture = env.render()
        assert (picture.shape, picture.dtype) == ((192, 192, 3), np.uint8)
        inked = (picture != empty).any(axis=2).reshape(3, 64, 3, 64)
        assert np.flatnonzero(inked.any(axis=(1, 3))).tolist() == [0, 5]
        assert np.flatnonzero(inked[:, 32, :, 32]).tolist() == [5]  # an O is hollow
    with pytest.raises(ttt.InputError, match="rgb_array"):
        envs.pettingzoo_env("rgb")


def test_played_games_sample_the_exact_grade():
    env, returns = envs.gymnasium_env(), {"X": [], "O": []}
    for game in range(1500):
        (_, info), over = env.reset(seed=game), False
        while not over:
            _, reward, over, _, info = env.step(np.flatnonzero(env.action_masks())[0])
        returns[info["seat"]].append((reward + 1) / 2)
    truth = ttt.grade(first_free)
    assert np.mean(returns["X"]) == pytest.approx(truth.as_x, abs=0.05)
    assert np.mean(returns["O"]) == pytest.approx(truth.as_o, abs=0.05)


def test_a_game_against_a_function():
    env = envs.gymnasium_env(first_free, "O", "ansi")
    with pytest.raises(ttt.InputError, match="reset"):
        env.step(0)
    for mistake in (
        lambda: env.reset(options={"seat": "X"}),
        lambda: envs.observe("X........", "x"),
    ):
        with pytest.raises(ttt.InputError):
            mistake()
    seen, _ = env.reset()
    assert np.argwhere(seen["observation"]).tolist() == [[0, 0, 1]]
    seen, *rest, info = env.step(np.array(5))
    assert seen["observation"][1, 2, 0] == 1 and rest == [0, False, False]
    assert info["board"] == "XX./..O/..." and env.render() == "X X .\n. . O\n. . ."
    assert np.array_equal(seen["action_mask"], info["action_mask"])
    with pytest.raises(ttt.InputError, match="0 to 8"):
        env.step(9)
    assert env.step(8)[1:3] == (-1, True)
    with pytest.raises(ttt.InputError, match="over"):
        env.step(7)
    env.reset()
    assert env.step(0)[1:3] == (-1, True) and not env.action_masks().any()


@pytest.mark.parametrize(
    ("moves", "rewards"),
    [
        ((0, 3, 1, 4, 2), (1, -1)),
        ((0, 3, 1, 4, 8, 5), (-1, 1)),
        ((4, 0, 2, 6, 3, 5, 1, 7, 8), (0, 0)),
        ((4, 4), (0, -1)),
        ((4, 0, 0), (-1, 0)),
    ],
)
def test_two_players(moves, rewards):
    env, left, final = envs.pettingzoo_env(), list(moves), {}
    env.reset()
    for agent in env.agent_iter():
        seen, final[agent], over, _, info = env.last()
        (other,) = set(env.possible_agents) - {agent}
        assert not env.observe(other)["action_mask"].any()
        assert np.array_equal(env.observe(other)["observation"], seen["observation"][..., ::-1])
        if not over:
            assert agent == f"player_{(len(moves) - len(left)) % 2 + 1}"
            np.testing.assert_equal(seen, envs.observe(info["board"]))
        env.step(None if over else left.pop(0))
    assert (final["player_1"], final["player_2"]) == rewards and not left

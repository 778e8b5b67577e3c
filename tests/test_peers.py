"""Our rules and judge against OpenSpiel's, which were written by other people."""

import os
from functools import cache

import numpy as np
import pytest

import ttt_core as ttt
from ttt_core.game.judge import grade_policy
from ttt_core.game.listing import O, X
from ttt_core.game.solver import move_results, reference_policies
from ttt_core.game.squares import boards, by_edge, by_square, index, is_legal

if not os.getenv("TTT_REQUIRE_EXTRAS"):
    pytest.importorskip("pyspiel", reason="OpenSpiel is the peers extra; `make bench` installs it")

import pyspiel
from open_spiel.python.algorithms import get_all_states, minimax

GAME, OURS = pyspiel.load_game("tic_tac_toe"), ttt.load_game()


def cells(text):
    return text.upper().replace("\n", "")


@cache
def states():
    found = get_all_states.get_all_states(GAME, include_terminals=True, to_string=str)
    return {cells(text): state for text, state in found.items()}


@cache
def information_states():
    """OpenSpiel's policies are keyed by the moves so far, so a board has many keys."""
    found, waiting = {}, [GAME.new_initial_state()]
    while waiting:
        if not (state := waiting.pop()).is_terminal():
            found[state.information_state_string()] = index()[cells(str(state))]
            waiting += map(state.child, state.legal_actions())
    return found


def test_the_rules_agree_in_every_position():
    assert set(states()) == set(index())
    for position, board in enumerate(boards()):
        state = states()[board.cells]
        assert (board.is_over, list(board.legal_moves)) == (
            state.is_terminal(),
            state.legal_actions(),
        )
        assert (OURS.graph.result[:, position] - 1.0).tolist() == state.returns()
        assert board.winner == {1: "X", 0: None, -1: "O"}[state.returns()[0]]
        for move in board.legal_moves:
            assert board.to_move == "XO"[state.current_player()]
            assert board.play(move).cells == cells(str(state.child(move)))


def nim_action(board, move):
    """OpenSpiel numbers the ways to take one match first, heap by heap, and then two, and so on."""
    heap, left = divmod(move, board.game.appearance.width)
    return (board.state[heap] - left - 1) * len(board.state) + heap


def edge_action(board, move):
    """It numbers the edges that run across, and then those that run down."""
    width, start = board.game.appearance.width, board.game.start
    return sorted(start.legal_moves, key=lambda edge: edge // width % 2).index(move)


@pytest.mark.parametrize(
    ("ours", "theirs", "action"),
    [
        ("misere", "misere(game=tic_tac_toe())", lambda board, move: move),
        ("nim", "nim(pile_sizes=1;3;5;7,is_misere=False)", nim_action),
        ("nim(heaps=[3, 4, 5], misere=true)", "nim(pile_sizes=3;4;5,is_misere=True)", nim_action),
        ("dots-and-boxes", "dots_and_boxes(num_rows=2,num_cols=2)", edge_action),
        ("dots-and-boxes(rows=1, columns=3)", "dots_and_boxes(num_rows=1,num_cols=3)", edge_action),
        ("connect-four", "connect_four(rows=4,columns=4)", lambda board, move: move % 4),
    ],
)
def test_the_other_games_agree_in_every_position(ours, theirs, action):
    """OpenSpiel has no Hexapawn. Its figures are held against published ones elsewhere."""
    game = ttt.load_game(ours)
    waiting = {game.start: pyspiel.load_game(theirs).new_initial_state()}
    for board in game.all_boards:
        state = waiting.pop(board)
        actions = {action(board, move): move for move in board.legal_moves}
        assert sorted(actions) == state.legal_actions()
        assert board.winner == {1: "X", 0: None, -1: "O"}[state.returns()[0]]
        assert board.is_over or board.to_move == "XO"[state.current_player()]
        for number, move in actions.items():
            if board.play(move) not in waiting:
                waiting[board.play(move)] = state.child(number)


def test_the_solver_agrees_on_every_move():
    def search(state):
        if state.is_terminal():
            return state.returns()[0]
        return minimax.alpha_beta_search(GAME, state, maximizing_player_id=0)[0]

    for_x = {text: search(state) for text, state in states().items()}
    for position, move in np.argwhere(is_legal()).tolist():
        board = boards()[position]
        theirs = for_x[board.play(move).cells] * (1 if board.to_move == "X" else -1)
        assert move_results(OURS)[board.edge(move)] == (theirs + 1) / 2


@cache
def best_response(seat):
    """Its tree is slow to build, and serves any policy."""
    return pyspiel.TabularBestResponse(GAME, seat, pyspiel.UniformRandomPolicy(GAME))


def lopsided():
    """A policy with its own chances on every move of every position."""
    weights = is_legal() * np.random.default_rng(0).exponential(size=is_legal().shape)
    return weights / np.maximum(weights.sum(axis=1, keepdims=True), 1e-300)


@pytest.mark.parametrize(
    "make",
    [
        lopsided,
        lambda: by_square(reference_policies(OURS)["best"]),
        lambda: by_square(ttt.train(ttt.Settings.preset("optimal")).agent._policy),
    ],
)
def test_the_judge_agrees_on_score_and_verdict(make):
    ours = make()
    rows = [
        [(move, chances[move]) for move in board.legal_moves]
        for board, chances in zip(boards(), ours.tolist(), strict=True)
    ]
    theirs = pyspiel.TabularPolicy({key: rows[at] for key, at in information_states().items()})
    chance, start = pyspiel.UniformRandomPolicy(GAME), GAME.new_initial_state()
    for seat, pair in ((X, [theirs, chance]), (O, [chance, theirs])):
        grade = grade_policy(OURS, by_edge(ours), (seat,))
        returns = pyspiel.expected_returns(start, pair, -1, True, 0.0)
        assert grade.expected_score == pytest.approx((returns[seat] + 1) / 2, abs=1e-9)
        (rival := best_response(1 - seat)).set_policy(theirs)
        assert grade.unbeatable == (rival.value_from_state(start) <= 0)
        if not grade.unbeatable:
            state = GAME.new_initial_state()
            for move in grade.losing_line:
                assert state.current_player() != seat or ours[index()[cells(str(state))], move] > 0
                state.apply_action(move)
            assert state.returns()[seat] == -1

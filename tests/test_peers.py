"""Our rules and judge against OpenSpiel's, which were written by other people."""

import os
from functools import cache

import numpy as np
import pytest

import ttt_core as ttt
from ttt_core.game.by_square_tables import (
    O,
    X,
    boards,
    game,
    grade_policy,
    index,
    is_legal,
    move_results,
    policy_of,
    reference_policies,
)

if not os.getenv("TTT_REQUIRE_EXTRAS"):
    pytest.importorskip("pyspiel", reason="OpenSpiel is the peers extra; `make bench` installs it")

import pyspiel
from open_spiel.python.algorithms import get_all_states, minimax

GAME = pyspiel.load_game("tic_tac_toe")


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
        assert (game().result[:, position] - 1.0).tolist() == state.returns()
        assert board.winner == {1: "X", 0: None, -1: "O"}[state.returns()[0]]
        for move in board.legal_moves:
            assert board.to_move == "XO"[state.current_player()]
            assert board.play(move) == boards()[game().after[position, move]]
            assert board.play(move).cells == cells(str(state.child(move)))


def test_the_solver_agrees_on_every_move():
    def search(state):
        if state.is_terminal():
            return state.returns()[0]
        return minimax.alpha_beta_search(GAME, state, maximizing_player_id=0)[0]

    for_x = {text: search(state) for text, state in states().items()}
    for position, move in np.argwhere(is_legal()).tolist():
        board = boards()[position]
        theirs = for_x[board.play(move).cells] * (1 if board.to_move == "X" else -1)
        assert move_results()[position, move] == (theirs + 1) / 2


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
        lambda: reference_policies()["best"],
        lambda: policy_of(ttt.train(ttt.Settings.preset("optimal")).agent),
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
        grade = grade_policy(ours, (seat,))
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

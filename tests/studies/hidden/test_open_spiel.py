"""Poker's rules, the judge and CFR+ against OpenSpiel's, which were written by other people."""

import os

import numpy as np
import pytest

from ttt_studies import hidden

if not os.getenv("TTT_REQUIRE_EXTRAS"):
    pytest.importorskip("pyspiel", reason="OpenSpiel is the peers extra; `make bench` installs it")

import pyspiel


def names(game, theirs):
    """Our name for each of their information states, with their legal actions, in our order."""
    found, waiting = {}, [(theirs.new_initial_state(), game.rules.start())]
    while waiting:
        state, hand = waiting.pop()
        if state.is_terminal():
            assert game.rules.payoff(hand) == state.returns()[0] and game.rules.turn(hand) == 3
            continue
        if state.is_chance_node():
            children = game.rules.luck(hand)
            assert list(children.values()) == [chance for _, chance in state.chance_outcomes()]
        else:
            children = game.rules.moves(hand).values()
            assert game.rules.turn(hand) == state.current_player()
            entry = game.rules.knowledge(hand), state.legal_actions()
            assert found.setdefault(state.information_state_string(), entry) == entry
        waiting += zip(map(state.child, state.legal_actions()), children, strict=True)
    assert len(found) == len(game.information_sets)
    return found


@pytest.mark.parametrize("name", ["kuhn", "leduc"])
def test_random_policies_get_the_same_grades(name):
    game, theirs = hidden.load(name), pyspiel.load_game(f"{name}_poker")
    sets, rng = names(game, theirs), np.random.default_rng(0)
    for evenness in (0.01, 0.3, 1, 10):
        ours = {own: rng.dirichlet([evenness] * len(legal)) for own, legal in sets.values()}
        table = {
            key: list(zip(legal, ours[own], strict=True)) for key, (own, legal) in sets.items()
        }
        policy = pyspiel.TabularPolicy(table)
        worth = pyspiel.expected_returns(theirs.new_initial_state(), policy, -1, True)[0]

        def rule(knowledge, _, ours=ours):
            return ours[knowledge]

        assert hidden.value(game, rule) == pytest.approx(worth, abs=1e-9)
        expected = pyspiel.exploitability(theirs, table)
        assert hidden.exploitability(game, rule) == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize("name", ["kuhn", "leduc"])
def test_cfr_plus_takes_the_same_steps(name):
    game, theirs = hidden.load(name), pyspiel.load_game(f"{name}_poker")
    solver = pyspiel.CFRPlusSolver(theirs)
    for _ in range(15):
        solver.evaluate_and_update_policy()
    expected = pyspiel.exploitability(theirs, solver.average_policy())
    assert hidden.exploitability(game, hidden.cfr_plus(game, 15)) == pytest.approx(expected, 1e-6)

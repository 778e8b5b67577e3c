"""The judge and the solver, held against plain recursion in fractions."""

import zlib
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rules import Kalah, Recursion, Table, tables

import ttt_core as ttt
from ttt_core.game.greedy import grade_greedy
from ttt_core.game.judge import grade_policy
from ttt_core.game.mistakes import mistake_in
from ttt_core.game.players import scripted

# Positions, edges, X's value, X's floor, and the ceilings as X and as O.
FACTS = {
    "tic-tac-toe": (5478, 16167, 0.5, 0.648413, 383 / 384, 1811 / 1890),
    "misere": (5478, 16167, 0.5, 0.351587, 77 / 96, 1889 / 1890),
    "nim": (752, 5920, 0, 0.5, 675674 / 675675, 1),
    "nim(misere=true)": (752, 5920, 0, 0.5, 0.999999, 1),
    "nim(heaps=[3, 4, 5])": (232, 1356, 1, 0.5, 1, 11339 / 11340),
    "hexapawn": (135, 162, 0, 0.599537, 7 / 8, 1),
    "hexapawn(size=4)": (20286, 32878, 1, 0.544480, 1, 3809 / 3840),
    "dots-and-boxes": (5559, 29648, 1, 0.499923, 1, 582947 / 604800),
    "connect-four": (161029, 304574, 0.5, 0.522442, 0.963879, 0.983196),
}


def anything(position, moves):
    return moves


def some_moves(seed):
    def plays(position, moves):
        kept = [x for x in moves if zlib.crc32(repr((seed, position, x)).encode()) % 3 == 0]
        return tuple(kept or moves[:1])

    return plays


def as_player(plays):
    def player(board):
        moves = plays((board.state, board.to_move), board.legal_moves)
        return {move: 1 / len(moves) for move in moves}

    return player


def assert_agrees(rules, seed):
    game, truth, plays = ttt.load_game(rules), Recursion(rules), some_moves(seed)
    assert game.value == truth.value(truth.start, "X")
    grade, lengths = ttt.grade(as_player(plays), game=game), []
    for seat, name in (("X", "as_x"), ("O", "as_o")):
        found = [getattr(each, name) for each in (grade, game.floor, game.ceiling)]
        exact = [truth.expected(truth.start, seat, each) for each in (plays, anything)]
        exact.append(truth.best_sound(truth.start, seat))
        assert found == pytest.approx(list(map(float, exact)), abs=1e-12)
        worst, length = truth.worst(truth.start, seat, plays)
        alone = ttt.grade(as_player(plays), seat, game)
        assert alone.sound == (worst >= truth.value(truth.start, seat))
        assert alone.unbeatable == (worst > 0)
        if not alone.sound:
            assert mistake_in(game, alone.losing_line).player == seat
        lengths.append(length)
    assert game.ceiling.sound
    assert len(grade.losing_line or ()) == (0 if grade.sound else min(lengths))


@settings(max_examples=150)
@given(tables(), st.integers(0, 99))
def test_random_games_with_extra_turns_and_ways_of_unequal_length(rules, seed):
    assert_agrees(rules, seed)


@pytest.mark.parametrize("name", ["nim", "hexapawn", "dots-and-boxes(rows=1)", Kalah(3)])
def test_real_games(name):
    assert_agrees(ttt.load_game(name).rules, seed=0)


@pytest.mark.parametrize("name", FACTS)
def test_the_known_figures(name):
    game = ttt.load_game(name)
    found = (game.positions, len(game.parent), game.value, game.floor.as_x)
    assert (*found, game.ceiling.as_x, game.ceiling.as_o) == pytest.approx(FACTS[name], abs=6e-7)
    assert game.floor.expected_score == pytest.approx(0.5, abs=1e-12)


def test_every_value_in_nim_follows_boutons_rule():
    game = ttt.load_game("nim")
    wins = scripted(game, "minimax") > 0
    for board in game.all_boards:
        if np.bitwise_xor.reduce(board.state):
            sums = [np.bitwise_xor.reduce(board.play(move).state) for move in board.legal_moves]
            assert wins[board.edges].tolist() == [each == 0 for each in sums]


@pytest.mark.parametrize("name", ["misere", "nim", "hexapawn", "dots-and-boxes"])
def test_the_folded_game_grades_as_the_whole_one_does(name):
    game, rng = ttt.load_game(name), np.random.default_rng(0)
    entry, (folded, edges) = game.entries(True), game.folded
    full_of_ties = rng.integers(0, 3, (5, entry.max() + 1)).astype(float)
    scores, sound, _ = grade_greedy(game, full_of_ties, folded, entry[edges])
    grades = [grade_policy(game, game.even_policy(game.best_moves(q[entry]))) for q in full_of_ties]
    assert scores == pytest.approx([grade.expected_score for grade in grades], abs=1e-12)
    assert sound.tolist() == [grade.sound for grade in grades]


def test_a_draw_in_a_won_seat_is_not_sound():
    game = ttt.load_game(Table([[(1, False), (2, False)], "X", "draw"]))
    grade = ttt.grade(lambda board: "way 1", game=game)
    assert (grade.sound, grade.unbeatable, grade.losing_line) == (False, False, ("way 1",))
    mistake = mistake_in(game, grade.losing_line)
    assert (mistake.player, mistake.value, mistake.result) == ("X", "win", "draw")


def test_a_mistake_too_unlikely_for_a_float_is_still_found():
    """O can bail out at each of 1,100 turns, so X's blunder has a chance of 2 to the −1,100."""
    depth = 1100
    corridor = [[(board + 1, board < depth), (depth + 2, False)] for board in range(1, depth + 1)]
    blunder = [(depth + 2, False), (depth + 3, False)]
    game = ttt.load_game(Table([[(1, False)], *corridor, blunder, "draw", "O"]))
    grade = ttt.grade(lambda board: board.legal_moves[-1], "X", game)
    assert Fraction(grade.as_x) == Fraction(1, 2) and len(grade.losing_line) == depth + 2


@pytest.mark.parametrize(
    ("name", "text", "moves"),
    [
        ("tic-tac-toe", "XX./OO./...", [2]),
        ("tic-tac-toe", "X../OO./X..", [5]),
        ("tic-tac-toe", "X.X/.O./X.O", [1, 3]),
        ("misere", "XX./OO./...", [5, 6, 7, 8]),
    ],
)
def test_win_or_block(name, text, moves):
    board = ttt.load_game(name).board(text)
    chances = scripted(board.game, "win or block")[board.edges]
    assert np.array(board.legal_moves)[chances > 0].tolist() == moves


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        ((6, 0), r"Can't play \(6, 0\) on OOO/.../XXX: the legal moves are \(6, 3\)"),
        ({(6, 3): 0.5}, "adds up to 0.5"),
        ({(6, 3): 0.5, (6, 0): 0.5}, "not legal"),
        ({(6, 3): "often"}, "a number for each move"),
        (None, "the legal moves are"),
    ],
)
def test_a_functions_wrong_answer_is_explained(answer, cause):
    with pytest.raises(ttt.InputError, match=cause):
        ttt.grade(lambda board: answer, game="hexapawn")


@pytest.mark.parametrize("name", ["nim(heaps=[2, 3])", "hexapawn"])
def test_greedy_on_an_agents_values_is_that_agent(name):
    agent = ttt.train(ttt.Settings(game=name, epochs=1, episodes_per_epoch=20)).agent
    assert ttt.grade(ttt.greedy(agent.q_values), game=name) == ttt.grade(agent)
    assert ttt.grade(agent.probabilities, game=name) == ttt.grade(agent)


def test_a_loss_is_seen_even_if_its_chance_is_too_small_for_a_float():
    """Each turn has one move that goes on, and one that ends in a win for X. The last loses."""
    turns = 1200
    chain = [[(n + 1, False), (turns + 1, False)] for n in range(turns)]
    game = ttt.load_game(Table([*chain, "O", "X"]))
    ties = np.zeros((3, len(game.parent)))
    _, sound, _ = grade_greedy(game, ties, game.graph, game.entries(False))
    assert game.value == 1 and not sound.any()

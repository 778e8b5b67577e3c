import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import ttt_core as ttt
from ttt_core.game.board import tic_tac_toe
from ttt_core.game.solver import move_results
from ttt_core.game.squares import boards, by_square
from ttt_studies.search import Position, count_tree, solve
from ttt_studies.search.batches import class_numbers, is_over, marks, random_positions
from ttt_studies.search.engine import image, rules_of, winning_squares
from ttt_studies.search.evaluation import Evaluation, evaluate, features
from ttt_studies.search.position import position_of, unpack
from ttt_studies.search.solver import exact_values
from ttt_studies.search.symmetry import count_positions

GAMES = st.tuples(st.integers(1, 8), st.integers(1, 8), st.integers(1, 6)) | st.just((8, 8, 3))
ORDERS = st.permutations(range(64))


def test_the_tree_and_the_positions_at_each_ply():
    assert count_tree() == [1, 9, 72, 504, 3024, 15120, 54720, 148176, 200448, 127872]
    assert count_tree(symmetry=True) == [1, 3, 12, 66, 360, 1710, 5992, 15878, 20964, 13538]
    assert count_positions(False) == [1, 9, 72, 252, 756, 1260, 1520, 1140, 390, 78]
    assert count_positions(True) == [1, 3, 12, 38, 108, 174, 204, 153, 57, 15]


@given(GAMES, ORDERS, st.integers(0, 64))
def test_the_engine_follows_the_plain_rules(plain, reach, game, order, plies):
    position = reach(game, order, plies)
    rules, own, other = unpack(position)
    assert position_of(rules, own, other) == position
    winning = winning_squares(rules, own, other)
    for square in position.legal_moves:
        winner = plain.winner(game, plain.after(position.cells, square))
        assert position.play(square).winner == winner
        assert winning >> square & 1 == bool(winner)
    counts = plain.features(game, position.cells)
    assert features(rules, np.array([[own, other]])).tolist() == [counts]
    weights = np.arange(1.0, len(counts) + 1)
    assert evaluate(rules, Evaluation(weights), own, other) == weights @ counts


@given(GAMES)
def test_a_symmetry_maps_the_lines_to_the_lines(game):
    rules = rules_of(*game)
    assert len(rules.images) == (8 if game[0] == game[1] else 4)
    assert len(np.unique(rules.images, axis=0)) == len(rules.images) or 1 in game[:2]
    for symmetry in range(len(rules.images)):
        assert sorted(image(rules, symmetry, line) for line in rules.lines) == list(rules.lines)
        assert image(rules, symmetry, rules.full) == rules.full


def test_images_and_only_images_share_a_class():
    batch = np.array([unpack(board)[1:] for board in boards()])
    numbers = dict(zip(boards(), class_numbers(rules_of(3, 3, 3), batch, 1), strict=True))
    assert len(set(numbers.values())) == 765
    assert all(numbers[twin] == numbers[b] for b in boards()[::7] for twin in b.symmetries())


def test_random_positions_are_unfinished_and_as_full_as_asked():
    rules, plies = rules_of(4, 4, 4), np.arange(1500) % 15
    batch = random_positions(rules, plies, np.random.default_rng(0))
    assert (marks(batch) == plies).all() and not is_over(rules, batch).any()


@pytest.mark.parametrize(
    ("game", "value", "positions"),
    [
        ((3, 3, 3), 0, 5478),
        ((3, 4, 3), 1, 111_973),
        ((4, 3, 3), 1, 111_973),
        ((3, 4, 4), 0, 142_231),
        ((4, 4, 3), 1, 6_036_001),
        ((4, 4, 4), 0, 9_722_011),
        ((1, 1, 1), 1, 2),
        ((2, 2, 3), 0, 1 + 4 + 12 + 12 + 6),
    ],
)
def test_solved_games(game, value, positions):
    assert (solve(*game).value, solve(*game).positions) == (value, positions)


def test_the_solver_agrees_with_that_of_the_core():
    live = [n for n, board in enumerate(boards()) if not board.is_over]
    batch = np.array([unpack(boards()[n])[1:] for n in live])
    truth = 2 * by_square(move_results(tic_tac_toe()), np.nan)[live] - 1
    assert np.array_equal(exact_values(rules_of(3, 3, 3), batch), truth, equal_nan=True)
    assert [solve(3, 3, 3).value_of(boards()[n]) for n in live] == list(np.nanmax(truth, axis=1))
    assert solve(3, 3, 3).value_of(ttt.Board.parse("XXX/OO./...")) == -1


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: solve(4, 5, 4), "up to 16 squares can be solved, and 4×5 has 20"),
        (lambda: solve(1000, 1000, 5), "up to 16 squares"),
        (lambda: solve(0, 3, 3), "m must be a whole number"),
        (lambda: solve(3, 3, "3"), 'k must be .* the text "3"'),
        (lambda: solve(3, 3, 3).value_of(Position(4, 4, 4)), "solves the game"),
        (lambda: Position(9, 9, 5), "up to 64 squares"),
        (lambda: Position(4, 4, 4, [16]), "from 0 to 15, not 16"),
        (lambda: Position(4, 4, 4, 5), "a list of squares"),
        (lambda: Position(4, 4, 4, [3, 3]), "taken"),
        (lambda: Position(2, 2, 2, [0, 1, 2, 3]), "the game is over"),
        (lambda: count_tree("yes"), "true or false"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(ttt.InputError, match=message):
        call()

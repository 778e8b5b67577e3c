from collections import Counter
from fractions import Fraction
from functools import cache, reduce

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ttt_core import Board, InputError, grade
from ttt_core.game.judge import references


def uniform(board):
    return [(square in board.legal_moves) / len(board.legal_moves) for square in range(9)]


def by_recursion(player, seat):
    """An independent judge, in exact fractions: the score, and the length of the shortest loss."""

    @cache
    def value(board):
        if board.is_over:
            score = Fraction(1, 2) if board.winner is None else Fraction(board.winner == seat)
            return score, 0 if score == 0 else 99
        moves = [player(board)] if board.to_move == seat else board.legal_moves
        scores, losses = zip(*(value(board.play(move)) for move in moves), strict=True)
        return sum(scores) / len(moves), min(losses) + 1

    return value(Board())


@pytest.mark.parametrize(
    ("name", "as_x", "as_o", "mean", "unbeatable"),
    [
        ("random", 817 / 1260, 443 / 1260, 0.5, False),
        ("minimax", 153017 / 155520, 6047 / 6804, 0.936324, True),
        ("safe", 383 / 384, 1811 / 1890, 0.977798, True),
        ("best", 383 / 384, 1819 / 1890, 0.979915, False),
    ],
)
def test_solved_players(name, as_x, as_o, mean, unbeatable):
    result = references(Board().game)[name]
    assert (result.as_x, result.as_o) == pytest.approx((as_x, as_o), abs=1e-12)
    assert round(result.expected_score, 6) == mean
    assert result.unbeatable is unbeatable
    assert (result.losing_line is None) is unbeatable


@settings(max_examples=25)
@given(st.permutations(range(9)), st.sampled_from("XO"))
def test_it_agrees_with_plain_recursion(order, seat):
    def player(board):
        return next(square for square in order if square in board.legal_moves)

    score, shortest = by_recursion(player, seat)
    result = grade(player, seats=seat)
    assert result.expected_score == pytest.approx(float(score), abs=1e-12)
    assert (result.as_o if seat == "X" else result.as_x) is None
    assert len(result.losing_line) == shortest
    board = Board()
    for move in result.losing_line:
        assert board.to_move != seat or move == player(board)
        board = board.play(move)
    assert board.winner not in (seat, None)


def test_a_function_is_asked_only_where_it_can_get_to():
    asked = Counter()

    def first_free(board):
        asked[board] += 1
        return np.int64(board.legal_moves[0])

    grade(first_free)
    assert all(b.cells[0] == "X" for b in asked if b.to_move == "X" and b != Board())


def test_a_function_that_answers_by_chance_gets_no_score():
    rng = np.random.default_rng(0)

    def seldom_explores(board):
        return rng.choice(board.legal_moves) if rng.random() < 0.01 else board.legal_moves[0]

    with pytest.raises(InputError, match=r"another answer.*nine probabilities"):
        grade(seldom_explores)


def test_probabilities_and_agents_and_their_methods_grade_alike(run):
    assert grade(uniform).expected_score == pytest.approx(0.5)
    assert grade(lambda b: np.float32(uniform(b))).expected_score == pytest.approx(0.5)
    asked, direct = grade(run.agent.probabilities), grade(run.agent)
    assert asked.expected_score == pytest.approx(direct.expected_score, abs=1e-12)
    assert direct.expected_score == pytest.approx(run.history.expected_score.iloc[-1], abs=1e-12)


def test_the_faintest_chance_of_a_blunder_is_beatable(run):
    def trembling(board):
        return run.agent.probabilities(board) + 1e-200 * np.array(uniform(board))

    result = grade(trembling)
    assert not result.unbeatable
    assert reduce(Board.play, result.losing_line, Board()).winner


BAD_SHARES = [[1 / 9] * 9, [0] + [0.5] * 8, [1], [0] + [np.nan] * 8, [0, 2, -1] + [0] * 6]


@pytest.mark.parametrize("answer", [0, 9, -1, None, "4", 4.0, True, *BAD_SHARES])
def test_a_bad_answer_names_the_board(answer):
    with pytest.raises(InputError, match=r"X\.\./\.\.\./\.\.\."):
        grade(lambda b: answer if b.cells == "X........" else b.legal_moves[0], seats="O")


def test_bad_arguments(run):
    with pytest.raises(InputError, match="seats"):
        grade(uniform, seats="")
    with pytest.raises(InputError, match=r"run\.agent"):
        grade(run)

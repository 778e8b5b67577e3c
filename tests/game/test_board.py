import itertools
import re
from collections import Counter
from functools import cache

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ttt_core import Board, InputError
from ttt_core.game.squares import SYMMETRIES, boards, entries, index
from ttt_core.games.tic_tac_toe import TicTacToe

any_board = st.deferred(lambda: st.sampled_from(boards()))


def ply(board):
    return 9 - board.cells.count(".")


def canonical(board):
    return min(image.cells for image in board.symmetries())


def per_ply(some_boards):
    counts = Counter(map(ply, some_boards))
    return [counts[n] for n in range(10)]


def tree(merge_siblings):
    """How many nodes of the game tree each board stands for."""
    nodes = Counter({Board(): 1})
    for board in boards():
        children = [board.play(move) for move in board.legal_moves]
        for child in {canonical(c): c for c in children}.values() if merge_siblings else children:
            nodes[child] += nodes[board]
    return nodes


def test_positions():
    assert per_ply(boards()) == [1, 9, 72, 252, 756, 1260, 1520, 1140, 390, 78]
    assert Counter(b.winner for b in boards() if b.is_over) == {"X": 626, "O": 316, None: 16}


def test_positions_up_to_symmetry():
    distinct = {Board(canonical(board)) for board in boards()}
    assert len(distinct) == len(np.unique(entries(True) // 9)) == 765
    assert per_ply(distinct) == [1, 3, 12, 38, 108, 174, 204, 153, 57, 15]


def test_game_tree():
    nodes = tree(merge_siblings=False)
    assert per_ply(nodes.elements()) == [
        1, 9, 72, 504, 3024, 15_120, 54_720, 148_176, 200_448, 127_872,
    ]  # fmt: skip
    games = Counter(board.winner for board in nodes.elements() if board.is_over)
    assert games == {"X": 131_184, "O": 77_904, None: 46_080}


def test_game_tree_with_symmetric_siblings_merged():
    nodes = tree(merge_siblings=True).elements()
    assert per_ply(nodes) == [1, 3, 12, 66, 360, 1710, 5992, 15_878, 20_964, 13_538]


def test_exactly_the_boards_that_play_reaches_are_accepted():
    @cache
    def reached(board):
        return frozenset([board.cells]).union(*(reached(board.play(m)) for m in board.legal_moves))

    accepted = set()
    for cells in map("".join, itertools.product("XO.", repeat=9)):
        try:
            accepted.add(Board.parse(cells).cells)
        except InputError:
            continue
    assert accepted == reached(Board()) == set(index())


@given(any_board)
def test_the_arrays_agree_with_the_rules(board):
    players = (board.to_move, "XO".replace(board.to_move, ""))
    moves = {} if board.is_over else dict(TicTacToe().moves(board.cells, *players))
    assert {move: board.play(move).cells for move in board.legal_moves} == moves
    assert board.to_move == "OX"[board.cells.count(".") % 2]


@given(any_board)
def test_text_round_trips(board):
    assert Board.parse(str(board)) == Board.parse(board.text) == eval(repr(board)) == board
    assert Board.parse(board.text.lower().replace(".", "b").replace("/", " | ")) == board


@given(st.text(alphabet="XOxo.-_b/ \n0é", max_size=14))
def test_any_text_is_a_board_or_an_input_error(text):
    try:
        assert Board.parse(text).cells in index()
    except InputError as error:
        assert "board" in str(error)


@given(any_board, st.integers(0, 7))
def test_symmetries_keep_the_result_and_share_entries(board, n):
    image = board.symmetries()[n]
    assert (image.winner, image.to_move) == (board.winner, board.to_move)
    for move in image.legal_moves:
        original = entries(True)[index()[board.cells], SYMMETRIES[n][move]]
        assert entries(True)[index()[image.cells], move] == original


@given(any_board)
def test_equivalent_moves_are_the_turned_and_mirrored_ones(board):
    for move in board.legal_moves:
        squares = [image.index(move) for image in SYMMETRIES]
        assert set(board.equivalents(move)) == set(zip(board.symmetries(), squares, strict=True))
        assert board.equivalents(move)[0] == (board, move)


def test_there_are_eight_symmetries_and_three_openings():
    assert len(set(Board.parse("XO./.../...").symmetries())) == 8
    assert len(set(entries(True)[0])) == 3
    assert len(np.unique(entries(False))) == 5478 * 9


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("XX./.../...", "2 X and 0 O"),
        ("O../.../...", "X starts"),
        ("XXX/OOO/...", "both players"),
        ("XXX/OO./O..", "after X had won"),
        ("OOO/XX./XX.", "after O had won"),
        ("X../...", "6 squares"),
        ("X0./.../...", "'0'"),
        (None, "is text"),
    ],
)
def test_a_bad_board_says_why(text, cause):
    with pytest.raises(InputError, match=cause):
        Board.parse(text)


@pytest.mark.parametrize(
    ("text", "move", "cause"),
    [
        ("X../.../...", 0, "taken"),
        ("XXX/OO./...", 5, "over"),
        *((".........", move, "0 to 8") for move in (-1, 9, 1.0, "1", True, None)),
    ],
)
def test_an_illegal_move_says_why(text, move, cause):
    with pytest.raises(InputError, match=cause):
        Board.parse(text).play(move)


def test_display():
    board = Board.parse("X.O/.X./..O")
    assert str(board) == "X . O\n. X .\n. . O"
    svg = board._repr_svg_()
    assert re.findall(r'cx="(\d+)" cy="(\d+)"', svg) == [("250", "50"), ("250", "250")]
    assert re.findall(r'"(\d+),\1 \d+,\d+" class="ttt-pen-x', svg) == ["26", "126"]

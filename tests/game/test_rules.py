"""Naming a game, and what is said of a page of rules that can't be used."""

import copy
import itertools
import pickle
import random
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from rules import Kalah, Table

import ttt_core as ttt
from ttt_core.games import PAGES, lines_of
from ttt_core.games.nim import Nim
from ttt_core.games.tic_tac_toe import TicTacToe

PAGE = """
from ttt_core.games.nim import Nim

class Mine(Nim):
    def __init__(self, size=2):
        super().__init__([size, 3])
"""


def changed(page=TicTacToe, **parts):
    return type("Mine", (page,), parts)()


def only_on(board, answer, method):
    """The method of tic-tac-toe, but for its answer on one board."""
    usual = getattr(TicTacToe, method)
    return {method: lambda self, *given: answer() if given[0] == board else usual(self, *given)}


@pytest.mark.parametrize(
    ("method", "answer", "cause"),
    [
        ("moves", lambda: [], "has no move, but winner says that play goes on"),
        ("moves", lambda: None, "TypeError"),
        ("moves", lambda: [(1, list("XXO......"))], "must be hashable"),
        ("moves", lambda: ["XOX......"], r"not a pair \(move, next board\)"),
        ("moves", lambda: [(2, "XOX......"), (2, "XO.X.....")], "Two moves are called 2"),
        ("moves", lambda: [(2, "XOX......"), ("2", "XO.X.....")], "Two moves are called 2"),
        ("moves", lambda: [(2, "XOX......"), ((2, 3), "XO.X.....")], "clicks of the move 2 begin"),
        ("moves", lambda: [(9, "XOX......")], "not among the picture's cells, 0 to 8"),
        ("moves", lambda: [(2.0, "XOX......")], "name is a number, a tuple of numbers, or text"),
        ("moves", lambda: [(str(random.random()), "XOX......")], "nothing to chance"),
        ("moves", lambda: 1 / 0, r"test_rules.py, line \d+: ZeroDivisionError"),
        ("winner", lambda: False, "winner gave False"),
        ("winner", lambda: "x", "winner gave 'x'"),
    ],
)
def test_a_mistake_is_shown_with_its_board_and_the_way_to_it(method, answer, cause):
    with pytest.raises(ttt.InputError, match=cause) as error:
        ttt.load_game(changed(**only_on("XO.......", answer, method)))
    assert "'XO.......', with X to move. The moves X0 O1 lead there." in str(error.value)


@pytest.mark.parametrize(
    ("rules", "cause"),
    [
        (object(), "has no start or moves or winner"),
        (changed(start=[0]), "must be hashable(.|\n)*at the start"),
        (changed(start="XXXOO.O..", winner=lambda *_: "X"), "over before its first move"),
        (changed(width=4), "9 cells don't make rows of 4"),
        (changed(draw=lambda _, board: board + "..." * board.count("X")), "Its picture has"),
        (changed(looks={"X": "disk"}), "Did you mean disc"),
        (changed(symmetry="round"), 'symmetry is "mirror"'),
        (changed(symmetry=lambda _, board: board.count(".")), "don't play alike"),
        (changed(Nim, symmetry=lambda _, heaps: sum(heaps)), "don't play alike"),
        (changed(Nim, symmetry="mirror"), "needs a width, and a board that is text"),
    ],
)
def test_other_mistakes(rules, cause):
    with pytest.raises(ttt.InputError, match=cause):
        ttt.load_game(rules)


def test_a_loop_is_shown_and_a_limit_on_moves_ends_it():
    rules = Table([[(1, False)], [(2, False), (3, False)], [(1, False)], "X"])
    with pytest.raises(ttt.InputError, match=r"O:way 0 X:way 0 lead back(.|\n)*max_moves=30"):
        ttt.load_game(rules)
    game = ttt.load_game(rules, max_moves=6)
    assert game.value == 0.5 and game.line(["way 0"] * 6)[-1].is_over
    assert game.appearance.description.endswith("A game that lasts 6 moves is a draw.")


@pytest.mark.parametrize(
    ("moves", "cause"),
    [
        (lambda _, board, *players: [("on", board + 1)], "1,000 positions.*max_positions"),
        (lambda _, board, *players: [(n, board + 1) for n in range(50)], "20,000 moves between"),
        (lambda *_: ((n, 1) for n in itertools.count()), "more than 10,000 moves"),
    ],
)
def test_a_game_without_end_is_refused(moves, cause):
    rules = type("Mine", (), {"start": 0, "moves": moves, "winner": lambda *_: None})
    with pytest.raises(ttt.InputError, match=cause):
        ttt.load_game(rules, max_positions=1000)


@given(st.permutations(["a", "b", "take 2", "take 10"]))
def test_the_order_of_a_set_of_texts_makes_no_difference(order):
    def listed(names):
        moves = {"moves": lambda _, board, *players: {name: name for name in names}}
        winner = {"winner": lambda _, board, me, you: {"a": me, "": None}.get(board, "draw")}
        return ttt.load_game(type("Mine", (), {"start": "", **moves, **winner}))

    assert listed(order).start.legal_moves == ("a", "b", "take 2", "take 10")
    assert listed(order) == listed(sorted(order))


def test_a_row_and_a_column_are_not_taken_for_two_clicks():
    def moves(self, *position):
        return [(divmod(move, 3), after) for move, after in TicTacToe.moves(self, *position)]

    with pytest.raises(ttt.InputError, match=r"row \* width \+ column"):
        ttt.load_game(changed(moves=moves))
    assert ttt.load_game(changed(moves=moves, width=0, symmetry=None)).value == 0.5


def test_the_limit_is_exact_and_can_be_raised_only_so_far():
    assert ttt.load_game("hexapawn", max_positions=135).positions == 135
    for limit, cause in ((134, "more than 134 positions"), (10**7 + 1, "1 to 10,000,000")):
        with pytest.raises(ttt.InputError, match=cause):
            ttt.load_game("hexapawn", max_positions=limit)


def test_spellings_of_one_game():
    game = ttt.load_game("nim(heaps=[2, 3], misere=true)")
    assert game.name == "nim(heaps=[2, 3], misere=True)"
    assert ttt.load_game(" NIM ( heaps=(2,3),misere=True )") is game
    assert ttt.load_game("nim", heaps=np.array([2, 3]), misere=True) is game
    assert ttt.load_game(Nim([2, 3], True)) == ttt.load_game(Nim, heaps=[2, 3], misere=True) == game
    assert ttt.Settings(game=game) == ttt.Settings(game="Nim(heaps=[2,3], misere=true)")
    assert game != ttt.load_game("nim(heaps=[2, 3])")
    assert ttt.load_game("Misère").name == "misere"
    assert ttt.load_game("Tic Tac Toe").start == ttt.Board()


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("connect4", "Did you mean connect-four"),
        ("", "no game called ''"),
        ("nim(heap=[1])", "no option called heap. Did you mean heaps"),
        ("nim(heaps=[0])", "heaps must be a list"),
        ("nim(1, 2)", "Can't read the options"),
        ("nim(heaps=print('run'))", "Can't read the options"),
        ("nim(heaps=[1]).start", "Can't read the options"),
        ("missing.py:Mine", "Can't read .*missing.py"),
    ],
)
def test_a_wrong_name_says_why(name, cause):
    with pytest.raises(ttt.InputError, match=cause):
        ttt.load_game(name)


@given(st.sampled_from(["nim", "hexapawn", ""]), st.text("()[]=,'-.: 12heapsiz", max_size=14))
def test_any_name_is_a_setting_that_reads_back_or_an_input_error(head, rest):
    try:
        name = ttt.Settings(game=head + rest).game
    except ttt.InputError:
        return
    assert ttt.Settings(game=name).game == name


def test_a_file_is_read_again_after_an_edit(project):
    Path("game.py").write_text(PAGE)
    assert ttt.load_game("game.py:Mine").start.state == (2, 3)
    assert ttt.load_game(Path("game.py"), size=4).start.state == (4, 3)
    Path("game.py").write_text(PAGE.replace("3]", "1]"))
    assert ttt.load_game("game.py:Mine(size=3)").start.state == (3, 1)
    assert ttt.load_game("game.py:Mine").start.state == (2, 1)


def test_a_page_gets_its_options_as_they_were_given(project):
    Path("game.py").write_text(PAGE.replace("[size, 3])", "[1]); self.given = size"))
    for size in ((2, 3), [2, 3]):
        assert ttt.load_game("game.py", size=size).rules.given == size
    Path("game.py").write_text("")
    with pytest.raises(ttt.InputError, match="no class with a method called moves"):
        ttt.load_game("game.py")


def test_the_hash_follows_the_play_and_not_the_text():
    assert ttt.load_game(changed(title="Noughts", symmetry=None)) == ttt.load_game()
    assert ttt.load_game(changed(draw=lambda _, board: board[::-1].lower())) == ttt.load_game()
    hashes = {ttt.load_game(name).rules_hash for name in PAGES if name != "connect-four"}
    assert len(hashes) == len(PAGES) - 1
    assert (
        ttt.load_game().rules_hash == "48fb497fdecf86df"
    )  # files hold it, so it must never change


@pytest.mark.parametrize("name", ["tic-tac-toe", "nim", Kalah()])
def test_a_board_survives_pickling(name):
    start = ttt.load_game(name).start
    board = start.play(start.legal_moves[-1])
    for again in (pickle.loads(pickle.dumps(board)), copy.deepcopy(board)):
        assert again == board != start and again.state == board.state


def test_a_board_from_its_text():
    game = ttt.load_game("nim(heaps=[1, 2])")
    assert game.board("|./||") == game.start
    assert game.board("|./..", "O") == game.start.play(2)
    assert str(ttt.load_game(Kalah(10)).start) == "10 10  0\n10 10  0"
    for text, cause in (("|./..", "Say who is to move"), ("||/||", "first board is written")):
        with pytest.raises(ttt.InputError, match=cause):
            game.board(text)


def test_a_pages_own_helpers_are_left_alone():
    game = ttt.load_game(changed(grid=[[0]], lines=lambda self: [], cell=lambda self, x, y: 0))
    assert game.appearance == ttt.load_game(changed()).appearance


def test_lines():
    assert [len(lines_of(*shape)) for shape in ((3, 3, 3), (4, 4, 4), (7, 6, 4))] == [8, 10, 69]
    assert lines_of(1, 3, 3) == ((0, 1, 2),) and lines_of(2, 2, 3) == ()

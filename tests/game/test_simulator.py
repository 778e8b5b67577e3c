"""A student's rules, held against the course's game."""

import copy
import pickle
from dataclasses import replace

import numpy as np
import pytest
from simulators import Bits, Matches, Numbers, as_file

import ttt_core as ttt
from ttt_core.game import simulator
from ttt_core.games.dots_and_boxes import DotsAndBoxes
from ttt_core.learning.settings import game_of
from ttt_lab.check.simulator import check_simulator


class History:
    """Nim as the moves so far, so that it has many boards for one position."""

    start = ()

    def moves(self, past, me, you):
        heaps = [min([size, *(n % 3 for n in past if n // 3 == size - 2)]) for size in (2, 3)]
        return [(3 * row + n, (*past, 3 * row + n)) for row in (0, 1) for n in range(heaps[row])]

    def winner(self, past, me, you):
        return you if {0, 3} <= set(past) else None


def but(**changes):
    return type("Mine", (Numbers,), changes)


def full_board_first(self, board, me, you):
    return Numbers.winner(self, board, me, you) if 0 in board else "draw"


def only_when_full(self, board, me, you):
    return None if 0 in board else Numbers.winner(self, board, me, you)


def with_moves(change):
    return but(moves=lambda self, *arguments: change(Numbers.moves(self, *arguments)))


@pytest.mark.parametrize(
    ("page", "game", "draws"),
    [
        (Numbers, "tic-tac-toe", True),
        (Bits, "tic-tac-toe", False),
        (but(draw=lambda _, board: [" xo"[mark] for mark in board]), "tic-tac-toe", True),
        (with_moves(lambda pairs: [(np.int64(n), to) for n, to in pairs]), "tic-tac-toe", True),
        (Matches, "nim", True),
        (Matches, "nim(max_moves=3)", True),
        (History, "nim(heaps=[2, 3])", False),
        (DotsAndBoxes, "dots-and-boxes", True),
    ],
)
def test_any_encoding_passes(page, game, draws):
    result = check_simulator(page, game)
    assert result.ok and result.draws == draws
    assert f"in all {ttt.load_game(game).positions:,} positions" in repr(result)


@pytest.mark.parametrize(
    ("page", "cause", "board"),
    [
        (but(lines=Numbers.lines[:-1]), "X has won, but winner says that play goes on", "OOXXX"),
        (but(winner=full_board_first), "X has won, but winner says that it is a draw", None),
        (but(winner=only_when_full), "allows a move after the end", "XXXOO"),
        (but(lines=(*Numbers.lines, (1, 2, 3))), "play goes on, but winner says that X", "OXXXO"),
        (but(winner=lambda *_: False), 'winner gave False. It must give "X"', ""),
        (but(winner=lambda _, board, *__: board[9]), "IndexError", ""),
        (but(moves=lambda _, board, *__: [(n, board) for n in range(9)]), "allows 0,", "X"),
        (with_moves(lambda pairs: pairs[:-1]), "moves leaves out 8", ""),
        (with_moves(lambda pairs: pairs + pairs[:1]), "gives 0 more than once", ""),
        (with_moves(lambda pairs: [(n + 1, to) for n, to in pairs]), "allows 9,", ""),
        (with_moves(lambda pairs: [(divmod(n, 3), to) for n, to in pairs]), "allows (0, 0)", ""),
        (with_moves(lambda pairs: [(n, list(to)) for n, to in pairs]), "must be hashable", ""),
        (with_moves(lambda pairs: [(n, ttt.Again(to)) for n, to in pairs]), "O's turn", ""),
        (with_moves(lambda pairs: [n for n, _ in pairs]), "not a pair", ""),
        (with_moves(lambda pairs: None), "moves gave None", ""),
        (but(draw=lambda _, board: "".join(".XO"[x] for x in board[::-1])), "cell 0 is wrong", "X"),
        (but(draw=lambda _, board: "".join(".XX"[x] for x in board)), "is wrong", "XO"),
        (but(draw=lambda _, board: "...\n...\n..."), "gives 11 cells, and not 9", ""),
    ],
)
def test_the_first_difference_is_shown(page, cause, board):
    result = check_simulator(page, "tic-tac-toe")
    (finding,) = result.findings
    assert not result and cause in finding
    shown = "".join("".join(finding.splitlines()[-3:]).split())
    assert len(shown) == 9
    marks = shown.replace(".", "")
    assert len(marks) == 9 if board is None else sorted(marks) == sorted(board)


def test_a_forgotten_extra_turn():
    class Alternating(DotsAndBoxes):
        def moves(self, *arguments):
            return [(n, getattr(to, "board", to)) for n, to in super().moves(*arguments)]

    assert "Again(board) keeps the turn" in repr(check_simulator(Alternating, "dots-and-boxes"))


def test_boards_that_are_never_equal_are_refused(monkeypatch):
    monkeypatch.setattr(simulator, "MOST_TWINS", 30)
    assert "must be equal by ==" in repr(check_simulator(History, "nim(heaps=[2, 3])"))


@pytest.mark.parametrize(("page", "game"), [(Bits, "tic-tac-toe"), (Matches, "nim")])
def test_training_runs_on_the_simulator_and_gives_an_agent_of_the_courses_game(page, game, project):
    (project / "simulator.py").write_text(as_file(page), encoding="utf-8")
    ours = ttt.Settings.preset(game, epochs=3)
    own = replace(ours, game="simulator.py", course_game=game)
    agent, course = ttt.train(own).agent, ttt.load_game(game)
    assert agent.game.start.state == page.start and agent.game == course
    assert copy.deepcopy(agent.game.start).state == page.start
    assert pickle.loads(pickle.dumps(agent.game)).start.state == page.start
    board = agent.game.board_at(course.positions - 1)
    assert board.winning_lines == course.board_at(board.position).winning_lines
    assert board.symmetries() == course.board_at(board.position).symmetries()
    agent.save("own.npz")
    ttt.train(ours).agent.save("ours.npz")
    assert (project / "own.npz").read_bytes() == (project / "ours.npz").read_bytes()


def test_nothing_trains_on_wrong_rules(project):
    settings = ttt.Settings(game="simulator.py", course_game="tic-tac-toe")
    (project / "simulator.py").write_text(as_file(Bits), encoding="utf-8")
    assert game_of(settings).positions == 5478
    (project / "simulator.py").write_text(as_file(Bits).replace(", 84", ""), encoding="utf-8")
    with pytest.raises(ttt.InputError, match=r'(?s)X has won.*set game = "tic-tac-toe"'):
        ttt.train(settings)

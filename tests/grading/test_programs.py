"""Functions and programs as players."""

import json
import os
import shlex
import subprocess
import sys
from pathlib import Path

import numpy as np
import psutil
import pytest

import ttt_core as ttt
from ttt_lab.cli import main

FIRST_FREE = ttt.grade(lambda board: board.legal_moves[0])
LINES = "import sys\nfor line in sys.stdin:\n    {}\n    print(line.index('.'))"


class Tensor:
    """Like one of PyTorch's with a gradient, it can't be made an array."""

    def __array__(self, *_, **__):
        raise RuntimeError

    def tolist(self):
        return [list(range(9, 0, -1))]


@pytest.mark.parametrize(
    "answer", [-np.arange(9), [-np.arange(9.0)[None]], -np.arange(9).reshape(3, 3), Tensor()]
)
def test_greedy_takes_the_best_free_square(answer):
    assert ttt.grade(ttt.greedy(lambda board: answer)) == FIRST_FREE


def test_greedy_shares_ties_and_reads_nothing_on_taken_squares():
    player = ttt.greedy(lambda board: [np.nan, np.inf, 1, 1, 0, 0, 0, 0, -np.inf])
    assert player(ttt.Board.parse("XO./.../...")).tolist() == [0, 0, 0.5, 0.5, 0, 0, 0, 0, 0]
    with pytest.raises(ttt.InputError, match="NaN or no number for a legal move"):
        player(ttt.Board())
    with pytest.raises(ttt.InputError, match="not nine numbers"):
        ttt.greedy(lambda board: 4)(ttt.Board())
    with pytest.raises(ttt.InputError, match=r"ttt\.greedy"):
        ttt.grade(lambda board: np.linspace(-1, 1, 9))


@pytest.mark.parametrize("kind", [tuple, list, np.array, lambda x: tuple(np.array(x))])
def test_a_row_and_a_column(kind):
    assert ttt.grade(lambda board: kind(divmod(board.legal_moves[0], 3))) == FIRST_FREE


@pytest.mark.parametrize("answer", [(0, 3), (-1, 0), (0.5, 0.5), (True, False)])
def test_other_pairs_are_refused(answer):
    with pytest.raises(ttt.InputError, match="not a row from 0 to 2 and a column"):
        ttt.grade(lambda board: answer)


def test_a_seat_that_is_played_at_random_gets_a_note():
    grade = ttt.grade(ttt.greedy(lambda board: np.arange(9) * (board.to_move == "X")))
    assert len(grade.notes) == 1 and "As O it plays uniformly at random" in str(grade)
    assert not FIRST_FREE.notes and "notes" not in str(FIRST_FREE)


@pytest.fixture
def graded(project, capsys):
    def graded(source, *flags):
        Path("my bot.py").write_text(source)
        join = subprocess.list2cmdline if os.name == "nt" else shlex.join
        command = join([sys._base_executable, "-S", "-E", "my bot.py"])
        status = main(["grade", "--json", "--program", command, *flags])
        (row,) = json.loads(capsys.readouterr().out)
        assert status == bool(row["error"])
        return row

    return graded


def test_a_line_for_each_board(graded):
    row = graded(LINES.format("pass"))
    assert row["expected_score"] == FIRST_FREE.expected_score and not row["notes"]
    assert "a line for each board" in row["reading"]


def test_the_contest_convention(graded):
    source = (
        "mark = input()\ncells = input() + input() + input()\n"
        "assert mark == 'XO'[cells.count('_') % 2 == 0]\nprint(*divmod(cells.index('_'), 3))"
    )
    row = graded(source)
    assert row["expected_score"] == FIRST_FREE.expected_score and "contest" in row["reading"]


@pytest.mark.parametrize(
    ("slip", "message"),
    [
        ("import os; os._exit(3)", "crashed with exit code 3"),  # which loses its buffer
        ("1 / 0", "ZeroDivisionError"),
        ("print(0); continue", "taken"),
        ("print('thinking'); continue", "'thinking'"),
        ("sys.stdout.flush(); import time; time.sleep(60)", "no answer within 1 s"),
    ],
)
def test_a_failure_names_the_board(graded, slip, message):
    source = LINES.format(f"if line.startswith('X...O....'): {slip}")
    error = graded(source, "--deadline", "1")["error"]
    assert "X../.O./..." in error and message in error
    assert not any(
        "my bot.py" in child.cmdline() for child in psutil.Process().children(recursive=True)
    )


def test_a_program_that_plays_by_chance_gets_no_score(graded):
    """Its luck is seeded, and it has a choice on one board alone."""
    board = "........."
    slip = f"if line.startswith('{board}') and n % 2: print(line.rindex('.')); continue"
    source = LINES.replace("line in sys.stdin", "n, line in enumerate(sys.stdin)").format(slip)
    row = graded(source)
    assert "expected_score" not in row and ttt.Board(board).text in row["error"]
    assert "print the chance of each" in row["error"] and "ttt.export" in row["error"]


def test_a_program_that_prints_its_chances(graded):
    slip = "print(*[(x == '.') / line.count('.') for x in line[:9]]); continue"
    assert graded(LINES.format(slip))["expected_score"] == pytest.approx(0.5)


def test_a_prompt_is_named_as_the_cause(graded):
    error = graded("while True: print(input('Board: ').index('.'))")["error"]
    assert "'Board: 0'" in error and "Print no prompt" in error


def test_a_program_that_does_not_start(project, capsys):
    assert main(["grade", "--program", "no-such-program", "--program", ""]) == 1
    assert capsys.readouterr().err.count("Can't start") == 2
    with pytest.raises(SystemExit, match="2"):
        main(["grade"])

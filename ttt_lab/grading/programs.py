"""`--program`: an agent in any language, asked through its standard input and output."""

import os
import re
import shlex
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from subprocess import TimeoutExpired
from typing import Any

import numpy as np
from tqdm import tqdm

from ttt_core.game.board import Board, tic_tac_toe
from ttt_core.game.functions import (
    as_probabilities,
    boards_to_ask_again,
    by_move,
    check_repeated,
    tabulate_by_turn,
)
from ttt_core.game.listing import O, X
from ttt_core.support.arrays import Floats
from ttt_core.support.errors import InputError
from ttt_lab.processes import started
from ttt_lab.support.files import write_scratch
from ttt_lab.support.wording import capitalised

DEADLINE = 10.0  # seconds for an answer
MOST_OUTPUT = 5_000_000  # bytes from one start
HOW_TO_PRINT_CHANCES = (
    "Have it print the chance of each of the nine squares on one line, such as "
    "0.5 0 0 0 0.5 0 0 0 0, in place of a move that it has drawn."
)
Ask = Callable[[list[Board]], Iterator[Floats]]


@dataclass(frozen=True, eq=False)
class Answers:
    """A program's play, wherever it can get to."""

    policy: Floats  # [edge]
    reading: str  # how it was asked, as a sentence


@dataclass(frozen=True)
class _Program:
    command: str
    deadline: float

    def by_line(self, due: list[Board]) -> Iterator[Floats]:
        """One start for all the boards, so it needn't flush its output."""
        lines, failure = self.run("".join(f"{board.cells}\n" for board in due), len(due))
        yield from map(_answer, lines, due)
        if failure and len(due) == 1:
            raise InputError(f"On the board {due[0].text}, {failure}")
        if failure:  # answers may have been lost in its buffer, so narrow it down
            rest = due[len(lines) :]
            middle = (len(rest) + 1) // 2
            for part in filter(None, (rest[:1], rest[1:middle], rest[max(1, middle) :])):
                list(self.by_line(part))
            raise InputError(f"On the board {rest[0].text} or a later one, {failure}")

    def one_by_one(self, due: list[Board]) -> Iterator[Floats]:
        return (answer for board in due for answer in self.by_line([board]))

    def by_contest(self, due: list[Board]) -> Iterator[Floats]:
        for board in due:
            rows = board.text.replace(".", "_").replace("/", "\n")
            lines, failure = self.run(f"{board.to_move}\n{rows}\n", 1)
            if failure:
                raise InputError(f"On the board {board.text}, {failure}")
            yield _answer(lines[0], board)

    def run(self, question: str, wanted: int) -> tuple[list[str], str]:
        """Its first lines, and why there are too few. Files, unlike pipes, never make it wait."""
        words = self.command if sys.platform == "win32" else shlex.split(self.command)
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
            given, out, err = (Path(scratch, name) for name in ("in", "out", "err"))
            write_scratch(given, question.encode())
            with (
                given.open("rb") as stdin,
                out.open("wb") as stdout,
                err.open("wb") as stderr,
                started(
                    words, stdin=stdin, stdout=stdout, stderr=stderr,
                    env=os.environ | {"PYTHONUNBUFFERED": "1"},
                ) as process,
            ):  # fmt: skip
                lines, since, failure = list[str](), time.monotonic(), ""
                while len(lines) < wanted and not failure:
                    with suppress(TimeoutExpired):
                        process.wait(0.02)
                    status, before = process.returncode, len(lines)
                    lines = _lines(out, wanted, is_whole=status == 0)
                    since = time.monotonic() if len(lines) > before else since
                    if status is not None:
                        how = f"crashed with exit code {status}" if status else "ended"
                        failure = f"the program {how} before it had answered with a whole line."
                    elif out.stat().st_size + err.stat().st_size > MOST_OUTPUT:
                        failure = f"the program wrote more than {MOST_OUTPUT:,} bytes."
                    elif time.monotonic() - since > self.deadline:
                        failure = f"the program gave no answer within {self.deadline:g} s."
            if len(lines) == wanted:
                return lines, ""
            said = _lines(err, 10_000, is_whole=True)[-1:]
            return lines, failure + "".join(f" It said: {line[:200]}" for line in said)


def ask_program(command: str, deadline: float = DEADLINE) -> Answers:
    program = _Program(command, deadline)
    try:
        ask, reading = _convention(program)
    except (OSError, ValueError, IndexError) as error:
        if isinstance(error, InputError):
            raise
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"Can't start the program {command!r}: {cause}.") from None
    with tqdm(unit=" boards", delay=2, leave=False, disable=None) as bar:

        def counted(due: list[Board]) -> Iterator[Floats]:
            for answer in ask(due):
                bar.update()
                yield answer

        policy = tabulate_by_turn(tic_tac_toe(), counted, (X, O))
        # Only a few, as each may be a start of its own.
        again = boards_to_ask_again(tic_tac_toe(), policy, repeats=8)
        check_repeated(policy, again, counted(again), HOW_TO_PRINT_CHANCES)
    return Answers(policy, reading)


def _convention(program: _Program) -> tuple[Ask, str]:
    """Only a program that takes a line for each board answers two empty ones with two moves."""
    lines, failure = program.run(f"{Board().cells}\n" * 2, 2)
    try:
        answers = [_answer(line, Board()) for line in lines]
    except InputError as error:
        answers, failure = [], str(error)
    if len(answers) == 2:
        return program.by_line, "A program that answers a line for each board."
    try:
        list(program.by_contest([Board()]))
    except InputError as error:
        if answers:
            return program.one_by_one, "A program that is started for each board, given as a line."
        raise InputError(
            "It follows neither convention.\n"
            f"Given lines of {Board().cells}: {capitalised(failure)}\n"
            f"Given X and three rows of ___: {error}"
        ) from None
    return program.by_contest, (
        "A program that is started for each board, as in a contest: it reads its mark and three "
        "rows, and prints its move."
    )


def _lines(path: Path, most: int, *, is_whole: bool) -> list[str]:
    with path.open("rb") as file:
        lines = file.read(MOST_OUTPUT).decode(errors="replace").split("\n")
    return list(islice(filter(None, map(str.strip, lines if is_whole else lines[:-1])), most))


def _answer(line: str, board: Board) -> Floats:
    words = re.sub(r"[,()\[\]]", " ", line).split()
    answer: Any = line[:80]
    with suppress(ValueError):
        answer = list(map(float if len(words) == 9 else int, words[:10]))
        answer = answer[0] if len(answer) == 1 else answer
    try:
        return np.asarray(by_move(board, as_probabilities(answer, board), illegal=0.0))
    except InputError as error:
        hint = "Print no prompt." if isinstance(answer, str) else "Moves count from 0."
        raise InputError(f"{str(error).partition(' To play')[0]} {hint}") from None

"""Phantom tic-tac-toe, after an opening that both players see.

From then on, a player sees only its own marks and those that it bumps into. After a bump it tries
again. It remembers its attempts in order, and hears nothing of the other's.
"""

import re
from dataclasses import dataclass
from functools import cache, reduce
from typing import NamedTuple

from ttt_core.game.board import Board
from ttt_core.support.errors import InputError
from ttt_studies.hidden.rules import OVER, one_hot

_play = cache(Board.play)  # many histories lead to each board


class PhantomPosition(NamedTuple):
    board: Board
    attempts: tuple[tuple[int, ...], ...] = ((), ())  # X's squares, and O's


@dataclass(frozen=True)
class Phantom:
    opening: tuple[int, ...]
    actions: tuple[str, ...] = tuple("012345678")
    advice = 'Give it a longer opening, as in "phantom X4 O0 X8".'

    @classmethod
    def parse(cls, moves: str) -> "Phantom":
        """From the public moves, such as "X4 O0 X8"."""
        words = moves.upper().replace(",", " ").split()
        for number, word in enumerate(words):
            if not re.fullmatch(f"{'XO'[number % 2]}?[0-8]", word):
                raise InputError(
                    f'Write an opening like "X4 O0 X8", with X first and squares 0 to 8. Move '
                    f"{number + 1} is {word[:20]!r}."
                )
        rules = cls(tuple(int(word[-1]) for word in words))
        if rules.start().board.is_over:
            raise InputError(f"The opening {moves.strip()} already ends the game.")
        return rules

    @property
    def name(self) -> str:
        return " ".join(["phantom", *(f"{'XO'[n % 2]}{s}" for n, s in enumerate(self.opening))])

    def start(self) -> PhantomPosition:
        return PhantomPosition(reduce(_play, self.opening, Board()))

    def turn(self, position: PhantomPosition) -> int:
        return OVER if position.board.is_over else "XO".index(position.board.to_move)

    def luck(self, position: PhantomPosition) -> dict[PhantomPosition, float]:
        return {}

    def moves(self, position: PhantomPosition) -> dict[int, PhantomPosition]:
        known = (*self.opening, *position.attempts[self.turn(position)])
        return {square: self._after(position, square) for square in range(9) if square not in known}

    def payoff(self, position: PhantomPosition) -> float:
        return {"X": 1, "O": -1, None: 0}[position.board.winner]

    def knowledge(self, position: PhantomPosition) -> str:
        """Such as "O 2 1! 6": the mover and its attempts, with a "!" for each bump."""
        board, mover = position.board, position.board.to_move
        tried = position.attempts[self.turn(position)]
        words = [str(square) if board.cells[square] == mover else f"{square}!" for square in tried]
        return " ".join([mover, *words])

    def features(self, position: PhantomPosition) -> list[int]:
        seat, cells = self.turn(position), position.board.cells
        tried = position.attempts[seat]
        marks = [int(s in tried and cells[s] == mark) for mark in "XO" for s in range(9)]
        turns = [*tried, *[None] * 9][: 8 - len(self.opening)]
        return [seat, *marks, *(bit for square in turns for bit in one_hot(square, range(9)))]

    def _after(self, position: PhantomPosition, square: int) -> PhantomPosition:
        board, attempts = position.board, list(position.attempts)
        attempts[self.turn(position)] += (square,)
        return PhantomPosition(
            _play(board, square) if board.cells[square] == "." else board, tuple(attempts)
        )

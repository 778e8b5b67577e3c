"""A game and its boards, as programs see them. They share a file, as each leads to the other."""

from __future__ import annotations

import operator
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, fields
from functools import cache, cached_property, lru_cache
from numbers import Integral
from typing import TYPE_CHECKING, Any

from ttt_core.game.exploring import Limits
from ttt_core.game.listing import LOSS, START, WIN, Listing, X
from ttt_core.game.ordering import list_game
from ttt_core.game.rules import Move, notated
from ttt_core.game.symmetry import images_of
from ttt_core.games import TIC_TAC_TOE
from ttt_core.games.tic_tac_toe import TicTacToe, read_cells, why_unreachable
from ttt_core.support.errors import InputError

if TYPE_CHECKING:
    from ttt_core.game.judge import Grade


class UnreachableBoard(InputError):
    """The board is well formed, but no legal game leads to it."""


@dataclass(frozen=True, init=False, eq=False, repr=False)
class Board:
    """A position of some game. `Board()` and `Board.parse` give those of tic-tac-toe."""

    game: Game
    position: int  # its number in the game
    # The types of these three depend on the game.
    state: Any  # the rules' own board
    cells: Any  # its picture, row by row
    legal_moves: tuple[Any, ...]
    to_move: str
    winner: str | None
    is_over: bool
    next_positions: dict[Move, int]  # by legal move
    _pick_legal: Callable[[Any], Sequence[float]]  # the legal moves' values, from a row by move
    _equivalents: dict[Move, tuple[tuple[Board, Move], ...]]  # filled when first asked for

    def __init__(self, cells: str = ".........") -> None:
        if not isinstance(cells, str) or not re.fullmatch("[XO.]{9}", cells):
            raise InputError(f"Board takes nine of X, O and '.', not {cells!r}. Try parse().")
        game = tic_tac_toe()
        text = game.appearance.text(cells)
        if text not in game.by_text:
            raise UnreachableBoard(f"No game reaches the board {text}: {why_unreachable(cells)}.")
        shared = game.board(text)
        for each in fields(self):
            object.__setattr__(self, each.name, getattr(shared, each.name))

    @classmethod
    def parse(cls, text: str) -> Board:
        """Read a board such as "X.O/.X./..O", in either case, with any of . - _ b for empty."""
        return cls(read_cells(text))

    def play(self, move: Move) -> Board:
        """The board after this move."""
        if type(move) is not int or move not in self.next_positions:
            move = self._checked(move)
        return self.game.boards[self.next_positions[move]]

    @property
    def edges(self) -> slice:
        """Where its legal moves lie in an array that has a number for every move of the game."""
        first = self.game.graph.first
        return slice(int(first[self.position]), int(first[self.position + 1]))

    def edge(self, move: Move) -> int:
        return int(self.edges.start + self.legal_moves.index(self._checked(move)))

    def symmetries(self) -> tuple[Board, ...]:
        """The boards like this one, itself first. On a grid, one for each turn and flip."""
        game, symmetry = self.game, getattr(self.game.rules, "symmetry", None)
        if game.course:
            theirs = game.course.boards[self.position].symmetries()
            return tuple(game.boards[board.position] for board in theirs)
        alike = [game.boards[each] for each in game.like_positions[game.like[self.position]]]
        if not isinstance(symmetry, str):
            return tuple(dict.fromkeys([self, *alike]))
        by_state = {board.state: board for board in alike}
        images = images_of(self.state, game.appearance.width, symmetry)
        return tuple(by_state[image] for image in images if image in by_state)

    def equivalents(self, move: Move) -> tuple[tuple[Board, Move], ...]:
        """Each (board, move) that symmetry makes equal to this move, once; itself first."""
        try:
            return self._equivalents[move]
        except (KeyError, TypeError):
            move = self._checked(move)
        if move not in self._equivalents:  # not "if it is empty": another thread may be filling it
            self._find_equivalents()
        return self._equivalents[move]

    def _find_equivalents(self) -> None:
        """For this board and all that are like it, since they share the work."""
        entry = self.game.entries(True)
        sharing: dict[int, list[tuple[Board, Move]]] = {}  # the moves that have each entry
        for position in self.game.like_positions[self.game.like[self.position]]:
            board = self.game.boards[position]
            for move, shared in zip(board.legal_moves, entry[board.edges].tolist(), strict=True):
                sharing.setdefault(shared, []).append((board, move))
        for pairs in sharing.values():
            for n, (board, move) in enumerate(pairs):
                board._equivalents[move] = (*pairs[n:], *pairs[:n])

    @property
    def winning_lines(self) -> tuple[tuple[int, ...], ...]:
        """The cells of each line that has ended the game, if the rules know of such lines."""
        if self.game.course:
            return self.game.course.boards[self.position].winning_lines
        lines = getattr(self.game.rules, "winning_lines", None)
        return tuple(lines(self.state)) if callable(lines) and self.is_over else ()

    @property
    def text(self) -> str:
        """The board on one line, as `game.board` reads it."""
        return self.game.appearance.text(self.cells)

    def _checked(self, move: Any) -> Move:
        """A legal move under its own name. NumPy's numbers will do for it, and so will a list."""
        name = plain_move(move)
        if name is not None and name in self.next_positions:
            return name
        cell, size = self.game.appearance.cell, len(self.cells)
        if self.game.moves_are_cells and name not in range(size):
            reason = f"a move is a number from 0 to {size - 1}"
        elif self.is_over:
            reason = "the game is over"
        elif self.game.moves_are_cells and self.cells[name] in ("X", "O"):
            reason = f"that {cell} is taken"
        else:
            reason = f"the legal moves are {', '.join(map(repr, self.legal_moves))}"
        raise InputError(f"Can't play {move!r:.60} on {self.text}: {reason}.")

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Board):
            return NotImplemented
        return self.position == other.position and self.game == other.game

    def __hash__(self) -> int:
        return self.position

    def __reduce__(self) -> tuple[Any, ...]:
        if self.game.name == TIC_TAC_TOE and not self.game.course:
            return Board, (self.cells,)
        return Game.board_at, (self.game, self.position)

    def __setstate__(self, state: dict[str, str]) -> None:
        """A pickle may hold a board of tic-tac-toe as its cells."""
        Board.__init__(self, state["cells"])

    def __str__(self) -> str:
        widest = max(map(len, self.cells))
        rows = self.game.appearance.rows(self.cells)
        return "\n".join(" ".join(cell.rjust(widest) for cell in row) for row in rows)

    def _repr_svg_(self) -> str:
        """How a notebook shows the board. Drawing is the lab's job."""
        from ttt_lab.views.svg import board_svg

        return board_svg(self)

    def __repr__(self) -> str:
        if self.game.name == TIC_TAC_TOE:
            return f"Board.parse({self.text!r})"
        return f"<{self.game.title}: {self.text}, {self.to_move} to move>"


def plain_move(move: Any) -> Move | None:
    """A move's name in Python's own types, or None if this can't be one."""
    move = move.tolist() if hasattr(move, "tolist") else move
    if isinstance(move, list | tuple):
        cells = [plain_move(cell) for cell in move]
        return tuple(cells) if all(isinstance(cell, int) for cell in cells) else None  # type: ignore[arg-type]
    if isinstance(move, Integral) and not isinstance(move, bool):
        return int(move)
    return move if isinstance(move, str) else None


@lru_cache(maxsize=4096)
def _picker(moves: tuple[Move, ...]) -> Callable[[Any], Sequence[float]]:
    if len(moves) < 2:  # then itemgetter would give no sequence
        return lambda row: [row[move] for move in moves]
    return operator.itemgetter(*moves)


class _Boards(dict[int, Board]):
    """A game's boards by position. Each is made when it is first wanted."""

    def __init__(self, game: Game) -> None:
        self._game = game

    def __missing__(self, position: int) -> Board:
        game, position = self._game, int(position)
        first, child, mover, result = game.graph
        edges = slice(first[position], first[position + 1])
        moves = tuple(game.moves[label] for label in game.label[edges].tolist())
        attributes = {
            "game": game,
            "position": position,
            "state": game.states[position],
            "cells": game.pictures[position],
            "legal_moves": moves,
            "to_move": "XO"[mover[position]],
            "winner": {WIN: "X", LOSS: "O"}.get(result[X, position]),
            "is_over": not moves,
            "next_positions": dict(zip(moves, game.numbered(child[edges]), strict=True)),
            "_pick_legal": _picker(moves),
            "_equivalents": {},
        }
        board = object.__new__(Board)
        for name, value in attributes.items():
            object.__setattr__(board, name, value)  # as a frozen dataclass does
        return self.setdefault(position, board)


@dataclass(frozen=True, eq=False, repr=False)
class Game(Listing):
    """A listed game, as `load_game` returns it."""

    # Lists it again. Another process does that, as it is quicker than being sent every board.
    reload: Callable[[], Game] | None = field(default=None, kw_only=True)
    # For a student's simulator, the game that it agrees with. That knows of symmetry and of lines.
    course: Game | None = field(default=None, kw_only=True)

    @cached_property
    def boards(self) -> dict[int, Board]:
        """Look a board up by its position. To get them all, use `all_boards`."""
        return _Boards(self)

    def board_at(self, position: int) -> Board:
        return self.boards[position]

    @cached_property
    def all_boards(self) -> list[Board]:
        """Every board, in an order in which moves lead further down."""
        return [self.boards[position] for position in range(self.positions)]

    @property
    def start(self) -> Board:
        return self.boards[START]

    def board(self, text: str, to_move: str | None = None) -> Board:
        """The board whose `text` this is. Say who is to move if it could be either."""
        if not isinstance(text, str):
            raise InputError(f"A board is text such as {self.start.text!r}, not {text!r}.")
        found = [self.boards[position] for position in self.by_text.get(text, ())]
        found = [board for board in found if to_move in (None, board.to_move)]
        if not found:
            whose = f" with {to_move} to move" if to_move else ""
            raise UnreachableBoard(
                f"No game of {self.title} reaches the board {text!r}{whose}. "
                f"Its first board is written {self.start.text!r}."
            )
        if len(found) > 1:
            advice = "Play the moves that lead to it, from game.start."
            if len({board.to_move for board in found}) == len(found):
                advice = 'Say who is to move, as in game.board(text, "X").'
            raise InputError(f"{len(found)} positions look like {text}. {advice}")
        return found[0]

    def line(self, moves: Iterable[Move]) -> list[Board]:
        """The boards of a game with these moves, from the start to the last."""
        boards = [self.start]
        for move in moves:
            boards.append(boards[-1].play(move))
        return boards

    def notation(self, moves: Sequence[Move]) -> str:
        """Such as "X4 O0 X8", which no spreadsheet takes for a number or a date."""
        played = zip(self.line(moves), moves, strict=False)
        return " ".join(notated(board.to_move, move) for board, move in played)

    @cached_property
    def by_text(self) -> dict[str, list[int]]:
        positions: dict[str, list[int]] = {}
        for position, cells in enumerate(self.pictures):
            positions.setdefault(self.appearance.text(cells), []).append(position)
        return positions

    @cached_property
    def like_positions(self) -> dict[int, list[int]]:
        """Each set of like positions, by its last."""
        positions: dict[int, list[int]] = {}
        for position, last in enumerate(self.like.tolist()):
            positions.setdefault(last, []).append(position)
        return positions

    # The solver and the judge are imported late, because they load Numba.

    @property
    def value(self) -> float:
        """X's score when both play perfectly."""
        from ttt_core.game.solver import seat_values

        return seat_values(self)[X]

    @property
    def floor(self) -> Grade:
        """The grade of random play."""
        from ttt_core.game.judge import references

        return references(self)["random"]

    @property
    def ceiling(self) -> Grade:
        """The grade of the sound player that scores the most."""
        from ttt_core.game.judge import references

        return references(self)["safe"]

    def __reduce__(self) -> tuple[Any, ...]:
        if self.reload:
            return operator.call, (self.reload,)
        return Game, tuple(getattr(self, each.name) for each in fields(Listing))

    def __repr__(self) -> str:
        return f"<{self.title}, a game of {self.positions:,} positions>"


@cache
def tic_tac_toe() -> Game:
    return Game(TIC_TAC_TOE, **list_game(TicTacToe(), Limits()), reload=tic_tac_toe)

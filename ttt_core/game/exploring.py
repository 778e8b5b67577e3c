"""Asking a page of rules for every position that play can reach, and finding its mistakes."""

import re
from array import array
from bisect import bisect_right
from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import islice
from numbers import Integral
from reprlib import repr as brief
from typing import Any, NamedTuple

from ttt_core.game.listing import DRAW, LOSS, START, WIN, X
from ttt_core.game.rules import Appearance, Cells, Move, Rules, move_text, notated, picture_of
from ttt_core.games import Again
from ttt_core.support.bars import progress_bar
from ttt_core.support.errors import InputError
from ttt_core.support.user_source import SourceError, describe_error

PLAYERS = (("X", "O"), ("O", "X"))  # [seat to move]: me and you
RESULTS = {"X": WIN, "draw": DRAW, "O": LOSS}  # for X
MOVES_PER_POSITION = 20  # on average; with the limit on positions, this bounds the memory
MOST_MOVES = 10_000  # in any one position
ASKED_TWICE = 200  # the first positions, where rules that roll dice would give themselves away
LONGEST_WAY = 40  # moves that an error shows
UNHASHABLE = (
    "A board must be hashable, as text and tuples are, and {} is not. "
    "Use tuples in place of lists, and give a dataclass frozen=True."
)

Position = tuple[Hashable, int, int]  # the board, the seat to move, and the moves that are left


class Limits(NamedTuple):
    max_positions: int = 1_000_000
    max_moves: int = 0  # a game that lasts so long is a draw; 0 for no such rule


class TooLarge(InputError):
    """No one position is to blame."""


class Exploration:
    """A game in the order in which a breadth-first search finds its positions."""

    def __init__(self, rules: Rules, limits: Limits) -> None:
        self.rules, self.appearance, self._limits = rules, Appearance.of(rules), limits
        self.positions: list[Position] = []
        self.number: dict[Position, int] = {}
        self.names: dict[Move, int] = {}  # each name of a move, numbered as it is found
        self.pictures: list[Cells] = []
        self.first, self.child, self.label = array("I", [0]), array("I"), array("I")
        self.result = array("B")  # for X
        self._found_by = array("I")  # [position]: the last edge of a shortest way to it
        self._most_edges = MOVES_PER_POSITION * max(limits.max_positions, 1000)
        self._are_all_numbers = True  # of the names so far; if so, they need only differ
        self._at = START
        with self.blaming_the_rules(), progress_bar("positions", delay=3) as bar:
            self._number_of((rules.start, X, limits.max_moves))
            for number, position in enumerate(self.positions):  # the list grows on the way
                self._at = number
                self._expand(*position)
                if number % 1000 == 999:
                    bar.update(1000)
        if not self.child:
            raise self.mistake(START, "The game is over before its first move.")
        self._check_for_rows_and_columns()
        if limits.max_moves:
            rule = f"A game that lasts {limits.max_moves:,} moves is a draw."
            description = f"{self.appearance.description} {rule}".strip()
            self.appearance = replace(self.appearance, description=description)

    def each_position(self) -> Iterator[tuple[int, Position]]:
        """From last to first. `blaming_the_rules` knows which one is being looked at."""
        for number in reversed(range(len(self.positions))):
            self._at = number
            yield number, self.positions[number]

    @contextmanager
    def blaming_the_rules(self) -> Iterator[None]:
        try:
            yield
        except TooLarge:
            raise
        except Exception as error:
            raise self.mistake(self._at, describe_error(error, None)) from None

    def mistake(self, position: int, what: str) -> SourceError:
        return SourceError(
            f"The rules of {self.appearance.title} have a mistake. {what}\n{self.show(position)}"
        )

    def show(self, position: int) -> str:
        """A position's board, with a shortest way to it."""
        if position == START:
            return f"That is at the start, on the board {self.rules.start!r:.300}."
        board, seat, _ = self.positions[position]
        edges = []
        while position != START:
            edges.append(self._found_by[position])
            position = self.parent_of(edges[-1])
        return (
            f"That is on the board {board!r:.300}, with {'XO'[seat]} to move. "
            f"The moves {self.notation(edges[::-1])} lead there."
        )

    def notation(self, edges: list[int]) -> str:
        names, moves = list(self.names), []
        for edge in edges[:LONGEST_WAY]:
            seat = self.positions[self.parent_of(edge)][1]
            moves.append(notated("XO"[seat], names[self.label[edge]]))
        return " ".join(moves if len(edges) <= LONGEST_WAY else [*moves, "…"])

    def parent_of(self, edge: int) -> int:
        return bisect_right(self.first, edge) - 1

    def _expand(self, board: Hashable, seat: int, moves_left: int) -> None:
        self._draw(board)
        winner = self.rules.winner(board, *PLAYERS[seat])
        if winner is None and self._limits.max_moves and not moves_left:
            winner = "draw"
        if winner is None:
            self._add_moves(board, seat, max(moves_left - 1, 0))
        else:
            check_winner(winner)
        self.result.append(RESULTS[winner or "draw"])
        self.first.append(len(self.child))

    def _add_moves(self, board: Hashable, seat: int, moves_left: int) -> None:
        options = self._options(board, seat)
        for move, after in options:
            if type(after) is Again:
                self.child.append(self._number_of((after.board, seat, moves_left)))
            else:
                self.child.append(self._number_of((after, 1 - seat, moves_left)))
            is_known = type(move) is int and move in self.names  # the usual case, and a quick test
            self.label.append(self.names[move] if is_known else self._label_of(move))
        if not options:
            raise InputError("The player has no move, but winner says that play goes on.")
        labels = self.label[self.first[-1] :]
        if not self._are_all_numbers or len(set(labels)) < len(labels):
            self._check_names([move for move, _ in options])
        if self._at < ASKED_TWICE and options != self._options(board, seat):
            raise InputError(
                "Asked twice, moves gave different answers. The rules may leave nothing to chance, "
                "and two boards that are alike must be equal by ==."
            )

    def _options(self, board: Hashable, seat: int) -> list[tuple[Any, Any]]:
        """The pairs (move, next board), in an order that is the same in every process."""
        options = pairs_in(self.rules.moves(board, *PLAYERS[seat]))
        if len(options) > MOST_MOVES:
            raise InputError(f"It has more than {MOST_MOVES:,} moves.")
        if len(self.child) > self._most_edges:
            raise self._too_large(f"{self._most_edges:,} moves between its positions")
        # Text may come from a set, whose order changes each time that Python starts.
        if any(isinstance(move, str) for move, _ in options):
            options.sort(key=lambda option: _alphabetical(option[0]))
        return options

    def _number_of(self, position: Position) -> int:
        try:
            number = self.number.setdefault(position, len(self.positions))
        except TypeError:
            raise InputError(UNHASHABLE.format(brief(position[0]))) from None
        if number == len(self.positions):
            if number >= self._limits.max_positions:
                raise self._too_large(f"{number:,} positions")
            self.positions.append(position)
            self._found_by.append(len(self.child))
        return number

    def _label_of(self, move: Any) -> int:
        if isinstance(move, tuple) and move and all(map(_is_whole, move)):
            move = tuple(map(int, move))
        elif _is_whole(move):
            move = int(move)
        elif not isinstance(move, str) or not move.strip():
            raise InputError(
                f"A move's name is a number, a tuple of numbers, or text, not {brief(move)}."
            )
        cells = range(len(self.pictures[START]))
        if not all(cell in cells for cell in self.appearance.clicks(move)):
            raise InputError(
                f"The move {move!r} is not among the picture's cells, 0 to {cells[-1]}. "
                "A move that is text gets a button instead."
            )
        self._are_all_numbers &= isinstance(move, int)
        return self.names.setdefault(move, len(self.names))

    def _check_names(self, moves: list[Move]) -> None:
        """A person must be able to tell the moves apart, by typing and by clicking."""
        texts = [move_text(move) for move in moves]
        if len(set(texts)) < len(texts):
            raise InputError(
                f"Two moves are called {max(texts, key=texts.count)}. Each pair that moves gives "
                "is a move's name, and then the next board."
            )
        clicked = {self.appearance.clicks(move): move for move in moves}
        for clicks, move in clicked.items():
            for begun in (clicks[:n] for n in range(1, len(clicks))):
                if begun in clicked:
                    raise InputError(
                        f"The clicks of the move {clicked[begun]!r} begin those of {move!r}, "
                        "so the second could never be made."
                    )

    def _check_for_rows_and_columns(self) -> None:
        """A pair is two clicks. It is meant as a row and a column if that cell always changes."""
        width, names = self.appearance.width, list(self.names)
        height = len(self.pictures[START]) // (width or 1)
        pairs = [move for move in names if isinstance(move, tuple)]
        if height < 2 or not pairs:
            return
        if not all(len(x) == 2 and x[0] < height and x[1] < width for x in pairs):
            return
        for edge, label in enumerate(self.label):
            if isinstance(move := names[label], tuple):
                cell, before = move[0] * width + move[1], self.pictures[self.parent_of(edge)]
                if before[cell] == self.pictures[self.child[edge]][cell]:
                    return
        raise self.mistake(
            START,
            f"Its moves, such as {pairs[0]}, are a row and a column, but a pair stands for two "
            "clicks. Name each by the number of its cell, row * width + column.",
        )

    def _draw(self, board: Hashable) -> None:
        self.pictures.append(picture := picture_of(self.rules, board))
        if len(picture) != len(self.pictures[START]):
            raise InputError(
                f"Its picture has {len(picture)} cells, and that of the start has "
                f"{len(self.pictures[START])}."
            )
        if not picture or len(picture) % (self.appearance.width or 1):
            raise InputError(
                f"Its picture's {len(picture)} cells don't make rows of {self.appearance.width}. "
                "Give all the cells in one flat sequence."
            )

    def _too_large(self, size: str) -> TooLarge:
        return TooLarge(
            f"The game of {self.appearance.title} has more than {size}, too many to list and grade "
            "exactly. Make it smaller, as with a smaller board. If its play can go on for ever, "
            "end it with the option max_moves=30. The option max_positions=10_000_000 raises the "
            "limit, and needs up to 5 GB of memory."
        )


def check_winner(winner: object) -> None:
    if winner is not None and not (isinstance(winner, str) and winner in RESULTS):
        raise InputError(
            f'winner gave {brief(winner)}. It must give "X", "O", "draw", or None if play goes on.'
        )


def pairs_in(given: Any) -> list[tuple[Any, Any]]:
    """What `moves` gave, as pairs (move, next board). It stops one beyond the limit."""
    pairs = list(islice(given.items() if isinstance(given, dict) else given, MOST_MOVES + 1))
    for pair in pairs:
        if type(pair) is not tuple or len(pair) != 2:
            raise InputError(f"moves gave {brief(pair)}, not a pair (move, next board).")
    return pairs


def _alphabetical(move: object) -> list[str | int]:
    """A key by which "take 2" comes before "take 10". Moves that are not text all come first."""
    pieces = re.split(r"(\d+)", move) if isinstance(move, str) else []
    return [int(piece) if n % 2 else piece for n, piece in enumerate(pieces)]


def _is_whole(value: object) -> bool:
    return isinstance(value, Integral) and not isinstance(value, bool)

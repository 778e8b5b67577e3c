"""A position as a person meets it: with the moves to choose from, and what to point out."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

import numpy as np

from ttt_core.game.board import Board, Game
from ttt_core.game.rules import Appearance, Cells, Move, move_text
from ttt_lab.support.wording import capitalised, listed
from ttt_lab.views.shapes import taken_by

FEW_BUTTONS = 12  # so many stay in their places for the whole game
SHAPE_WORDS = {"across": "line", "down": "line"}

Step = tuple[Board, Move]


@dataclass(frozen=True)
class Scene:
    """It holds no Board, so a game that is too large to be listed can have one too."""

    appearance: Appearance
    cells: Cells
    moves: Sequence[Move] = ()  # those that the person may make now
    lines: Sequence[Sequence[int]] = ()  # that have ended the game
    line_wins: bool = True  # in misère, a line loses
    last: Sequence[int] = ()  # the cells of the last move
    ghosts: Mapping[int, str] = field(default_factory=dict)  # what that move took, by cell
    takes: Mapping[int, Sequence[int]] = field(default_factory=dict)  # what a click would take
    scenery: frozenset[int] = frozenset()  # the cells that no move of the game clicks
    buttons: Sequence[Move] = ()  # the moves that are shown as buttons, legal or not
    hint: Move | None = None
    notes: Mapping[Move, Sequence[str]] = field(default_factory=dict)  # short lines, by move

    @classmethod
    def of(cls, board: Board, latest: Sequence[Step] = (), **more: Any) -> "Scene":
        """`latest` has the moves to mark, each with the board that it was made on."""
        appearance = board.game.appearance
        scenery, buttons = layout_of(board.game)
        if len(buttons) > FEW_BUTTONS:
            buttons = [move for move in board.legal_moves if not appearance.clicks(move)]
        found: dict[str, Any] = {
            "moves": board.legal_moves,
            "lines": board.winning_lines,
            "line_wins": all(board.cells[line[0]] == board.winner for line in board.winning_lines),
            "last": [cell for _, move in latest for cell in appearance.clicks(move)],
            "ghosts": {n: step[0].cells[n] for step in latest for n in taken_by(*step)},
            "takes": takes_on(board),
            "scenery": scenery,
            "buttons": buttons,
        }
        return cls(appearance, board.cells, **found | more)

    @property
    def cell_notes(self) -> dict[int, Sequence[str]]:
        """The notes on moves of one click, by cell."""
        clicked = ((self.appearance.clicks(move), lines) for move, lines in self.notes.items())
        return {clicks[0]: lines for clicks, lines in clicked if len(clicks) == 1}

    def next_clicks(self, begun: tuple[int, ...] = ()) -> set[int]:
        """The cells that may be clicked after these."""
        every = map(self.appearance.clicks, self.moves)
        return {clicks[len(begun)] for clicks in every if continues(clicks, begun)}

    def is_winning(self, cell: int) -> bool:
        return any(cell in line for line in self.lines)

    def describe(self, cell: int) -> str:
        """For a screen reader, as in "Square 4: X, last move"."""
        words = [contents(self.appearance, self.cells[cell])]
        if cell in self.last:
            words.append("last move")
        if self.is_winning(cell):
            words.append("wins" if self.line_wins else "ends the game")
        if taken := self.takes.get(cell):
            words.append(f"a click clears {listed(list(map(str, taken)))}")
        noun = "Cell" if cell in self.scenery else capitalised(self.appearance.cell)
        return f"{noun} {cell}: {', '.join(words)}"


def continues(clicks: tuple[int, ...], begun: tuple[int, ...]) -> bool:
    return len(clicks) > len(begun) and clicks[: len(begun)] == begun


def contents(appearance: Appearance, cell: str) -> str:
    """What stands in a cell, in a word."""
    shape = appearance.shape(cell)
    if shape is None or cell in ("X", "O"):
        return cell
    is_shared = shape != "empty" and list(appearance.looks.values()).count(shape) > 1
    return f"{shape} {cell}" if is_shared else SHAPE_WORDS.get(shape, shape)


def takes_on(board: Board) -> dict[int, list[int]]:
    """For each move of one click that empties any cells: those cells."""
    clicked = ((board.game.appearance.clicks(move), move) for move in board.legal_moves)
    taken = {clicks[0]: taken_by(board, move) for clicks, move in clicked if len(clicks) == 1}
    return {cell: cells for cell, cells in taken.items() if cells}


@lru_cache(maxsize=8)
def _moves_made(game: Game) -> list[Move]:
    """In the order in which they first come up."""
    firsts = np.sort(np.unique(game.label, return_index=True)[1])
    return [game.moves[label] for label in game.label[firsts].tolist()]


def layout_of(game: Game) -> tuple[frozenset[int], list[Move]]:
    """The cells that no move clicks, and the moves that click no cell."""
    clicks = {move: game.appearance.clicks(move) for move in _moves_made(game)}
    scenery = frozenset(range(len(game.start.cells))).difference(*clicks.values())
    return scenery, [move for move, cells in clicks.items() if not cells]


def latest_steps(game: Game, moves: Sequence[Move]) -> list[Step]:
    """The last of these moves, with any extra turns that led to it."""
    steps = list(zip(game.line(moves), moves, strict=False))
    first = len(steps)
    while first and steps[first - 1][0].to_move == steps[-1][0].to_move:
        first -= 1
    return steps[first:]


def spoken(appearance: Appearance, move: Move) -> str:
    """Completes "O played ..."."""
    return appearance.move_name(move) if appearance.clicks(move) else f"“{move_text(move)}”"


def told(latest: Sequence[Step]) -> str:
    """One player's latest moves as a sentence, such as "O played square 4."."""
    if not latest:
        return ""
    names = [spoken(board.game.appearance, move) for board, move in latest]
    return f"{latest[0][0].to_move} played {listed(names)}."

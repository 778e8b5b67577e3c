"""Reading a game's moves back from its notation, such as "X4 O0", "X6-3" or "X:take two"."""

import re
from collections.abc import Callable
from functools import lru_cache

from ttt_core.game.board import Board, Game
from ttt_core.game.rules import Move, notated
from ttt_core.support.errors import InputError

Line = tuple[Move, ...]


@lru_cache(maxsize=50_000)
def read_moves(game: Game, text: str) -> Line:
    """The finished game that is written so. Letter case and spaces matter only if they must."""
    for tidy in (_single_spaced, _squeezed):
        lines, stop, rest = _readings(game, tidy(text), tidy)
        if len(lines) > 1:
            raise InputError("its moves can be read in more than one way.")
        if lines:
            return lines[0]
    raise InputError(_fault(stop, rest, text))


def _single_spaced(text: str) -> str:
    return " ".join(text.split())


def _squeezed(text: str) -> str:
    return "".join(text.split()).upper()


def _readings(game: Game, text: str, tidy: Callable[[str], str]) -> tuple[list[Line], Board, str]:
    """Every finished game that fits the text, and the furthest board and what was left there.

    A move's name may hold spaces, or begin another's, so each legal move is tried in turn.
    """
    lines: list[Line] = []
    open_ends: list[tuple[Board, Line, str]] = [(game.start, (), text)]
    stop, left = game.start, text
    while open_ends:
        board, moves, rest = open_ends.pop()
        if len(rest) < len(left):
            stop, left = board, rest
        if board.is_over and not rest:
            lines.append(moves)
        for move in board.legal_moves:
            name = tidy(notated(board.to_move, move))
            after = rest.removeprefix(name).lstrip()
            if rest.startswith(name) and after[:1] in ("", "X", "O"):
                open_ends.append((board.play(move), (*moves, move), after))
    return lines, stop, left


def _fault(board: Board, rest: str, text: str) -> str:
    """Why the reading stopped at this board."""
    if not text or (board == board.game.start and rest[:1] not in ("X", "O")):
        example = board.game.notation(board.legal_moves[:1])
        return f"its moves column has {text[:40]!r}, not moves such as {example}."
    if not rest:
        return "its moves stop before the game is over."
    if board.is_over:
        return "its moves go on after the game is over."
    if rest[0] != board.to_move:
        return f"X and O don't take turns as the rules say: on {board.text}, {board.to_move} moves."
    if number := re.match(r"\d{1,9}(?=[XO]|$)", rest[1:], re.ASCII):
        try:
            board.play(int(number[0]))
        except InputError as error:
            return f"its moves column has an illegal move. {error}"
    return f"its moves column has no legal move on {board.text}, where it goes on {rest[:20]!r}."

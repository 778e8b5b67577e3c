"""One submission's feedback as HTML. The words and the look are in page.html."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path, PurePosixPath
from typing import Any

from jinja2 import Template
from markupsafe import Markup

from ttt_core.game.board import Board, Game
from ttt_core.game.mistakes import mistake_in
from ttt_core.game.rules import Move, move_text
from ttt_lab.course.entries import Entry
from ttt_lab.grading import soundness, text
from ttt_lab.grading.blunders import Blunder
from ttt_lab.grading.foreign.rows import SURE_WAY
from ttt_lab.support.templates import templates_in
from ttt_lab.support.wording import listed
from ttt_lab.views.svg import board_svg

WRONG, BETTER = ("wrong", "?"), ("better", "✓")  # a shade and a sign


def page_of(entries: Sequence[Entry]) -> str:
    return _template().render(student=entries[0].submission.student, entries=entries)


@cache
def _template() -> Template:
    environment = templates_in(Path(__file__).parent)
    environment.filters |= {
        "printable": text.printable,
        "file_name": _file_name,
        "move_text": move_text,
    }
    names: dict[str, Any] = {
        "text": text,
        "listed": listed,
        "soundness": soundness,
        "mistake_in": mistake_in,
        "has_pieces": _has_pieces,
        "board_svg": board_svg,
        "drawn_game": _drawn_game,
        "drawn_blunder": _drawn_blunder,
        "SURE_WAY": SURE_WAY,
    }
    return environment.get_template("page.html", globals=names)


def _file_name(path: str) -> str:
    return " + ".join(PurePosixPath(part).name for part in path.split(" + "))


def _has_pieces(board: Board) -> bool:
    return any(board.game.appearance.shape(cell) != "empty" for cell in board.cells)


def _drawn_game(game: Game, moves: tuple[Move, ...]) -> list[tuple[str, Move, Markup]]:
    """Who made each move, the move, and the board after it."""
    boards, mistake, found = game.line(moves), mistake_in(game, moves), []
    for turn, move in enumerate(moves):
        colour = "wrong" if turn == mistake.turn else "shade"
        marks = dict.fromkeys(game.appearance.clicks(move), (colour, ""))
        found.append((boards[turn].to_move, move, Markup(board_svg(boards[turn + 1], marks))))
    return found


def _drawn_blunder(blunder: Blunder) -> list[tuple[str, Markup]]:
    """Boards with their captions. Moves of several cells may overlap, so they get a board each."""
    board = blunder.board
    clicks = board.game.appearance.clicks
    if all(len(clicks(move)) < 2 for move in (blunder.move, *blunder.better)):
        better = {cell: BETTER for move in blunder.better for cell in clicks(move)}
        marks = better | dict.fromkeys(clicks(blunder.move), WRONG)
        return [(f"{board.to_move} to move", Markup(board_svg(board, marks)))]
    return [
        (f"{board.to_move} to move", _with_move(board, blunder.move, WRONG)),
        ("Better", _with_move(board, blunder.better[0], BETTER)),
    ]


def _with_move(board: Board, move: Move, mark: tuple[str, str]) -> Markup:
    """All of the move's cells are shaded, and the last has the sign."""
    cells = board.game.appearance.clicks(move)
    marks = dict.fromkeys(cells, (mark[0], "")) | dict.fromkeys(cells[-1:], mark)
    return Markup(board_svg(board, marks))

"""One submission's feedback as HTML. The words and the look are in page.html."""

from collections.abc import Sequence
from functools import cache
from itertools import accumulate
from pathlib import Path, PurePosixPath
from typing import Any

from jinja2 import Template
from markupsafe import Markup

from ttt_core.game.board import Board
from ttt_core.game.by_square_tables import losing_turn
from ttt_lab.course.entries import Entry
from ttt_lab.grading import text
from ttt_lab.grading.blunders import Blunder
from ttt_lab.grading.foreign.rows import SURE_WAY
from ttt_lab.grading.marks import MOST_BLUNDERS
from ttt_lab.support.templates import templates_in
from ttt_lab.support.wording import listed
from ttt_lab.views.svg import board_svg


def page_of(entries: Sequence[Entry]) -> str:
    return _template().render(student=entries[0].submission.student, entries=entries)


@cache
def _template() -> Template:
    environment = templates_in(Path(__file__).parent)
    environment.filters |= {"printable": text.printable, "file_name": _file_name}
    names: dict[str, Any] = {
        "text": text,
        "listed": listed,
        "losing_turn": losing_turn,
        "drawn_game": _drawn_game,
        "drawn_blunder": _drawn_blunder,
        "Board": Board,
        "MOST_BLUNDERS": MOST_BLUNDERS,
        "SURE_WAY": SURE_WAY,
    }
    return environment.get_template("page.html", globals=names)


def _file_name(path: str) -> str:
    return " + ".join(PurePosixPath(part).name for part in path.split(" + "))


def _drawn_game(moves: tuple[int, ...]) -> list[Markup]:
    """The board after each move."""
    played, mistake = list(accumulate(moves, Board.play, initial=Board()))[1:], losing_turn(moves)
    return [
        Markup(board_svg(board, {move: ("wrong" if turn == mistake else "shade", "")}))
        for turn, (board, move) in enumerate(zip(played, moves, strict=True))
    ]


def _drawn_blunder(blunder: Blunder) -> Markup:
    marks = dict.fromkeys(blunder.better, ("better", "✓")) | {blunder.move: ("wrong", "?")}
    return Markup(board_svg(Board.parse(blunder.board), marks))

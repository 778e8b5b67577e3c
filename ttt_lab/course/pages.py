"""The feedback as HTML. The words and the look are in the templates beside this file."""

import re
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

from jinja2 import Environment
from markupsafe import Markup

from ttt_core.game.board import Board, Game
from ttt_core.game.mistakes import mistake_in
from ttt_core.game.rules import Move, move_text
from ttt_lab.course.entries import Entry
from ttt_lab.course.for_students import habits_told, without_flags
from ttt_lab.course.points import MarkedRow
from ttt_lab.grading import soundness, text
from ttt_lab.grading.blunders import Blunder
from ttt_lab.grading.foreign.rows import SURE_WAY
from ttt_lab.marking.scoring import Marksheet, points_text
from ttt_lab.support.templates import templates_in
from ttt_lab.support.wording import grouped, listed
from ttt_lab.views.svg import board_svg

WRONG, BETTER = ("wrong", "?"), ("better", "✓")  # a shade and a sign
MARKS = re.compile(r"(?s)(<!-- marks of (\w+) -->\n).*?(<!-- end of marks -->)")


class Links(NamedTuple):
    """Of one page."""

    row_keys: list[str]
    pdf: str


def page_of(entries: Sequence[Entry]) -> str:
    """It has an empty place for the marks of each entry."""
    template = _templates().get_template("page.html")
    return template.render(student=entries[0].submission.student, entries=entries)


def with_marks(page: str, rows: Mapping[str, MarkedRow]) -> str:
    def filled(place: re.Match[str]) -> str:
        if place[2] not in rows:
            return place[0]
        marks = _templates().get_template("marks.html").render(sheet=rows[place[2]].sheet)
        return place[1] + marks + place[3]

    return MARKS.sub(filled, page)


def row_keys(page: str) -> list[str]:
    return [place[2] for place in MARKS.finditer(page)]


def index_of(rows: Sequence[MarkedRow], links: Mapping[str, Links]) -> str:
    """`links` are by the names of the pages."""
    page_of_row = {key: name for name, each in links.items() for key in each.row_keys}
    listed_pages = {page_of_row.get(row.key) for row in rows}
    others = [name for name in links if name not in listed_pages]
    template = _templates().get_template("index.html")
    return template.render(rows=rows, page_of_row=page_of_row, links=links, others=others)


@cache
def _templates() -> Environment:
    environment = templates_in(Path(__file__).parent)
    environment.filters |= {
        "printable": text.printable,
        "file_name": _file_name,
        "move_text": move_text,
        "points": points_text,
        "without_flags": without_flags,
        "habits_told": habits_told,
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
        "to_mark_by_reason": _to_mark_by_reason,
        "SURE_WAY": SURE_WAY,
    }
    environment.globals |= names
    return environment


def _to_mark_by_reason(sheet: Marksheet) -> dict[str, list[str]]:
    return grouped(
        (
            f"{award.fault[:40]!r} is no mark for it." if award.fault else award.reason,
            f"{award.item.name} ({points_text(award.item.points)})",
        )
        for award in sheet.to_mark
    )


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

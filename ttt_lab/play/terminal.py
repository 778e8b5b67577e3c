"""`ttt play`: the same match as on the board, typed in a terminal."""

import re
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from ttt_core.game.board import Board
from ttt_core.game.rules import Move, move_text
from ttt_core.support.errors import InputError
from ttt_lab.play.log import HEADING
from ttt_lab.play.match import Match
from ttt_lab.play.records import COLUMNS
from ttt_lab.tables import Table
from ttt_lab.views.scene import told
from ttt_lab.views.text import printable, scene_text

HELP = """Type a move, such as {example}, or:
  n  new game           s  try saving again        q  quit{new_ten}
  u  undo               v  values on or off        b  show me how to beat it
A game with an aid is practice. Brackets mark the last move, and stars a line that ends the game."""
_NEW_TEN = "    t  start a new ten"
LEAVING = ("q", "quit", "exit")
COMMANDS = (*LEAVING, *"ntsuvb")


def play_in_terminal(match: Match) -> bool:
    """Play until the person quits. Return whether every finished game has been saved."""
    actions: dict[str, Callable[[], None]] = {
        "n": match.new_game,
        "t": partial(_new_ten, match),
        "s": match.save_again,
        "u": match.undo,
        "v": lambda: match.show_values(not match.values_shown),
        "b": partial(_lesson, match),
    }
    example = _name(match.game.start.legal_moves[0])
    keys = HELP.format(example=example, new_ten="" if match.is_practice else _NEW_TEN)
    print(f"{keys}\n\nOpponent: {match.opponent_name}\n{screen(match)}")
    with suppress(EOFError, KeyboardInterrupt):
        while (typed := _ask(match)).lower() not in LEAVING:
            try:
                if typed.lower() in actions:
                    actions[typed.lower()]()
                elif (move := _move_in(typed, match.board)) is not None:
                    match.play(move)
                elif not typed and match.board.is_over:
                    match.new_game()
                elif typed[:1].isdecimal():
                    raise InputError(_choices(match.board) or "This game is over.")
                else:
                    print(keys, _choices(match.board), sep="\n")
                    continue
            except InputError as error:
                print(error)
                continue
            print(screen(match))
    print()
    return _save_before_leaving(match)


def screen(match: Match) -> str:
    board = match.board
    lines = [
        f"  {_name(move)}: {', '.join(texts)}".replace("−", "-")
        for move, texts in match.values.items()
    ]
    lines += [told(match.latest)] if match.latest else []
    if any(len(match.game.appearance.clicks(move)) != 1 for move in board.legal_moves):
        lines += [_choices(board)]  # the board alone doesn't show them
    lines += [f"{match.turn} ({match.standing})"]
    if board.is_over:
        ten = "" if match.is_practice else f" Your ten: {len(match.ten)} of 10."
        lines += [f"Against this opponent: {match.score}.{ten}"]
    lines += [] if match.hint is None else [f"Play {_name(match.hint)}."]
    lines += [match.remark] if match.remark else []
    if not match.is_under_way:  # once a game is enough
        lines += [f"Problem: {problem}" for problem in match.trouble]
    return "\n".join(["", scene_text(match.scene), "", *map(printable, lines)])


def _name(move: Move) -> str:
    """As it is typed. A colon tells a move from the command of the same name."""
    text = printable(move_text(move)).strip()
    return f":{text}" if text.lower() in COMMANDS else text


def _move_in(typed: str, board: Board) -> Move | None:
    """Letter case and spaces matter only where they tell two moves apart."""

    def loose(text: str) -> str:
        text = " ".join(text.removeprefix(":").lower().split())
        return re.sub(r"(?<=\d)( to |[ ,>-]+)(?=\d)", "-", text)  # as in "6 3" for 6-3

    exact = [move for move in board.legal_moves if _name(move) == typed]
    found = exact or [move for move in board.legal_moves if loose(_name(move)) == loose(typed)]
    return found[0] if len(found) == 1 else None


def _choices(board: Board) -> str:
    names = list(map(_name, board.legal_moves))
    separator = "  |  " if any("," in name for name in names) else ", "
    return f"The legal moves are: {separator.join(names)}" if names else ""


def _new_ten(match: Match) -> None:
    left = "this ten and this game" if match.is_under_way else "this ten"
    question = f"Leave {left} for a new one?"
    if match.is_practice or _confirm(question):  # a practice match says why it won't
        match.start_new_ten()


def _lesson(match: Match) -> None:
    if not match.lesson_drops_game or _confirm("Drop this game for the lesson?"):
        match.show_how_to_beat()


def _ask(match: Match) -> str:
    prompt = "Enter for a new game, or q to quit: " if match.board.is_over else "Your move: "
    return input(prompt).strip()


def _confirm(question: str) -> bool:
    return input(f"{question} (y/n) ").strip().lower() in ("y", "yes")


def _save_before_leaving(match: Match) -> bool:
    match.save_again()
    with suppress(EOFError, KeyboardInterrupt):
        while match.log.unsaved and _confirm(f"{match.trouble[0]} Try again now?"):
            match.save_again()
    if match.log.unsaved:
        print(f"\nNot saved. Add these rows to the end of {match.log.path} yourself:\n{HEADING}")
        for record, _ in match.log.unsaved:
            print(Table(COLUMNS, ",", {}).line(record.to_row() | {"number": ""}))
    return not match.log.unsaved

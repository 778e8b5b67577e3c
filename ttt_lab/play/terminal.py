"""`ttt play`: the same match as on the board, typed in a terminal."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial

from ttt_core.support.errors import InputError
from ttt_lab.play.log import HEADING
from ttt_lab.play.match import Match
from ttt_lab.play.records import COLUMNS
from ttt_lab.tables import Table

HELP = """Type a square's number, or:
  n  new game           s  try saving again        q  quit{}
  u  undo               v  values on or off        b  show me how to beat it
A game with an aid is practice. Brackets mark the last move, and stars the winning line."""
_NEW_TEN = "    t  start a new ten"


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
    keys = HELP.format("" if match.is_practice else _NEW_TEN)
    print(f"{keys}\n\nOpponent: {match.opponent_name}\n{screen(match)}")
    with suppress(EOFError, KeyboardInterrupt):
        while (typed := _ask(match)) not in ("q", "quit", "exit"):
            try:
                if typed.isdecimal():
                    if typed not in map(str, match.board.legal_moves):
                        raise InputError(_refusal(match))
                    match.play(int(typed))
                elif not typed and match.board.is_over:
                    match.new_game()
                elif typed in actions:
                    actions[typed]()
                else:
                    print(keys)
                    continue
            except InputError as error:
                print(error)
                continue
            print(screen(match))
    print()
    return _save_before_leaving(match)


def screen(match: Match) -> str:
    board = match.board
    cells = []
    for square, mark in enumerate(board.cells):
        wins = any(square in line for line in board.winning_lines)
        left, right = "**" if wins else "[]" if [square] == match.game.moves[-1:] else "  "
        cells.append(f"{left}{square if mark == '.' else mark}{right}")
    grid = "\n  ---+---+---\n".join(f"  {'|'.join(cells[n : n + 3])}" for n in (0, 3, 6))
    lines = ["", grid, ""]
    lines += [
        f"  {move}: {', '.join(texts)}".replace("−", "-") for move, texts in match.values.items()
    ]
    lines += [f"{match.turn} ({match.standing})"]
    if board.is_over:
        ten = "" if match.is_practice else f" Your ten: {len(match.ten)} of 10."
        lines += [f"Against this opponent: {match.score}.{ten}"]
    lines += [] if match.hint is None else [f"Play square {match.hint}."]
    lines += [match.remark] if match.remark else []
    if len(match.game.moves) < 2 or board.is_over:  # once a game is enough
        lines += [f"Problem: {problem}" for problem in match.trouble]
    return "\n".join(lines)


def _new_ten(match: Match) -> None:
    left = "this ten and this game" if match.is_under_way else "this ten"
    question = f"Leave {left} for a new one?"
    if match.is_practice or _confirm(question):  # a practice match says why it won't
        match.start_new_ten()


def _lesson(match: Match) -> None:
    if not match.lesson_drops_game or _confirm("Drop this game for the lesson?"):
        match.show_how_to_beat()


def _refusal(match: Match) -> str:
    free = ", ".join(map(str, match.board.legal_moves))
    return f"The free squares are {free}." if free else "This game is over."


def _ask(match: Match) -> str:
    prompt = "Enter for a new game, or q to quit: " if match.board.is_over else "Your move: "
    return input(prompt).strip().lower()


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

"""The click-to-play board."""

import io
from collections.abc import Callable
from contextlib import redirect_stderr
from functools import partial
from html import escape
from typing import NamedTuple

import ipywidgets as widgets

from ttt_lab.play.match import SEATS, Match, Reasons
from ttt_lab.play.panel import Panel, row, show_if, styled
from ttt_lab.play.records import tally

LEGEND = (
    "On each square: the opponent's own Q-value for that move, if it has any, and the result for "
    "you if both sides then play perfectly."
)
_DROPS = "The game that you are playing would be dropped."
_NEW_TEN = "The report will show the new ten in place of this one, and count the attempts."
_OUTDATED = "This game is still against the earlier agent. The next will be against the new one."


class _Question(NamedTuple):
    warning: str
    yes: str
    no: str
    action: Callable[[], None]


class BoardWidget(Panel):
    def __init__(self, match: Match) -> None:
        super().__init__()
        self.match = match
        # Taken squares stay enabled: a disabled button fades, and drops the keyboard's focus.
        self.squares = [
            styled(self.button("", partial(self._click, n)), "ttt-square") for n in range(9)
        ]
        self.status, self.remark, self.reasons = widgets.HTML(), widgets.HTML(), widgets.HTML()
        self.opponent = self.watched(widgets.Dropdown(description="Opponent"), self._choose)
        options = zip(("X and O in turn", "X", "O"), SEATS, strict=True)
        menu = widgets.Dropdown(options=options, description="You play")
        self.seats = self.watched(menu, self._sit)
        self.new_game = self.button("New game", match.new_game, "An unfinished game is dropped")
        self.new_game.button_style = "primary"
        self.new_ten = self.button("Start a new ten", self._new_ten, "Your earlier games are kept")
        self.warning = widgets.HTML()
        self.confirm, self.keep = self.button("Yes", self._agree), self.button("No", lambda: None)
        for answer in (self.confirm, self.keep):  # both vanish, which would drop the focus
            answer.on_click(lambda _: self.new_game.focus())
        self.question = styled(row(self.warning, self.confirm, self.keep), "ttt-question")
        box = widgets.Checkbox(description="Show Q-values and true outcomes", indent=False)
        self.values = self.watched(box, match.show_values)
        self.undo = self.button("Undo", match.undo)
        self.beat = self.button("Show me how to beat it", self._lesson)
        self.save = self.button("Try saving again", match.save_again)
        self._to_ask: _Question | None = None
        self._asked: _Question | None = None
        side = [
            self.status, row(self.new_game, self.new_ten), self.question,
            styled(self.reasons, "ttt-reasons"), self.opponent, self.seats,
            widgets.HTML("<b>Aids</b> (a game with any of them is practice)"),
            self.values, row(self.undo, self.beat), self.remark, self.errors, row(self.save),
        ]  # fmt: skip
        grid = styled(widgets.GridBox(self.squares), "ttt-grid")
        self.lay_out(grid, styled(widgets.VBox(side), "ttt-side"))

    def redraw(self) -> list[str]:
        match = self.match
        self._draw_squares()
        counts = " ttt-counts" * match.standing.startswith(("counts", "recorded:"))
        ten = match.ten
        progress = f"<div>Your ten: {len(ten)} of 10{f' ({tally(ten)})' if ten else ''}</div>"
        self.status.value = (
            f'<div role="status"><div class="ttt-turn">{match.turn}</div>'
            f'<div class="ttt-standing{counts}">{match.standing}</div></div>'
            f"{f'<div><b>{_OUTDATED}</b></div>' * match.is_outdated}"
            f"<div>Against this opponent: {match.score}</div>{progress * (not match.is_practice)}"
        )
        self.remark.value = escape(match.remark or (LEGEND if match.values else ""))
        if list(self.opponent.options) != match.opponent_names:
            self.opponent.options = match.opponent_names
        self.opponent.value, self.seats.value = match.opponent_name, match.seats
        self.reasons.value = _as_table(match.reasons)
        show_if(self.reasons, bool(self.reasons.value))
        show_if(self.new_ten, not match.is_practice)
        show_if(self.save, bool(match.log.unsaved))
        self._asked, self._to_ask = self._to_ask, None  # any other click is a no
        if asked := self._asked:
            self.warning.value = f'<div role="alert">{asked.warning}</div>'
            self.confirm.description, self.keep.description = asked.yes, asked.no
        show_if(self.question, asked is not None)
        return match.trouble

    def _draw_squares(self) -> None:
        match = self.match
        board, values = match.board, match.values
        # Of two lines that cross at the centre, one is drawn.
        steps = {middle: middle - first for first, middle, _ in board.winning_lines}
        for n, button in enumerate(self.squares):
            mark, is_last = board.cells[n], [n] == match.game.moves[-1:]
            wins = any(n in line for line in board.winning_lines)
            states = {
                f"ttt-{mark.lower()}": mark != ".",
                "ttt-open": n in board.legal_moves,
                "ttt-last": is_last,
                "ttt-hint": n == match.hint,
                "ttt-line": n in steps,
                f"ttt-step-{steps.get(n)}": n in steps,
            }
            lines = [*(["play here"] if n == match.hint else []), *values.get(n, [])]
            words = ["empty" if mark == "." else mark] + ["last move"] * is_last + ["wins"] * wins
            states["ttt-text"] = bool(lines)
            with button.hold_sync():
                button._dom_classes = ("ttt-square", *(name for name in states if states[name]))
                button.tooltip = f"Square {n}: {', '.join(words)}"
                # The text is the accessible name, and shows only with an aid. It is never empty,
                # since the browser would then keep the previous text.
                button.description = "\n".join([f"square {n}", *lines]) if lines else button.tooltip

    def _choose(self, opponent: str) -> None:
        self._begin(partial(self._meet, opponent), "Change opponent", self.match.is_under_way)

    def _sit(self, seats: str) -> None:
        match = self.match
        self._begin(partial(match.new_game, seats=seats), "Change seats", match.is_under_way)

    def _lesson(self) -> None:
        self._begin(self.match.show_how_to_beat, "Start the lesson", self.match.lesson_drops_game)

    def _begin(self, action: Callable[[], None], name: str, drops_game: bool) -> None:
        if drops_game:
            self._to_ask = _Question(_DROPS, name, "Keep this game", action)
        else:
            action()

    def _new_ten(self) -> None:
        warning, action = f"{_NEW_TEN} {_DROPS * self.match.is_under_way}", self.match.start_new_ten
        if self.match.ten:
            self._to_ask = _Question(warning, "Yes, start a new ten", "Keep this ten", action)
        else:
            action()

    def _agree(self) -> None:
        if self._asked:
            self._asked.action()

    def _meet(self, opponent: str) -> None:
        self.status.value = '<div role="status" class="ttt-turn">Getting the opponent ready…</div>'
        self.reasons.value = ""
        with redirect_stderr(io.StringIO()):  # a progress bar would end up in JupyterLab's log
            self.match.new_game(opponent)  # a network or a searcher takes some seconds

    def _click(self, square: int) -> None:
        if square in self.match.board.legal_moves:  # a stray click is no error
            self.match.play(square)


def _as_table(reasons: Reasons | None) -> str:
    """A small copy of the board that the opponent faced, with its notes on the empty squares."""
    if reasons is None:
        return ""
    cells = []
    for square, mark in enumerate(reasons.board.cells):
        notes = "<br>".join(map(escape, reasons.notes.get(square, [])))
        kind = "chosen" if square == reasons.move else "note" if notes else f"mark-{mark.lower()}"
        cells.append(f'<td class="ttt-{kind}">{notes or mark}</td>')
    rows = "".join(f"<tr>{''.join(cells[start : start + 3])}</tr>" for start in (0, 3, 6))
    return f"<table>{rows}</table>{escape(reasons.heading)}"

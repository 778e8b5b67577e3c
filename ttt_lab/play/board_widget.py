"""The click-to-play board."""

import io
from collections.abc import Callable
from contextlib import redirect_stderr
from functools import partial
from typing import NamedTuple

import ipywidgets as widgets

from ttt_lab.play.match import SEATS, Match
from ttt_lab.play.panel import Panel, html, row, show_if, styled
from ttt_lab.play.records import tally

LEGEND = (
    "On each square: the opponent's own Q-value for that move, if it has any, and the result for "
    "you if both sides then play perfectly."
)
_DROPS = "The game that you are playing would be dropped."
_NEW_TEN = "The report will show the new ten in place of this one, and count the attempts."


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
        self.status.value = html("match_status", match, tally(match.ten))
        self.remark.value = html("text", match.remark or (LEGEND if match.values else ""))
        if list(self.opponent.options) != match.opponent_names:
            self.opponent.options = match.opponent_names
        self.opponent.value, self.seats.value = match.opponent_name, match.seats
        self.reasons.value = html("reasons_table", match.reasons) if match.reasons else ""
        show_if(self.reasons, bool(self.reasons.value))
        show_if(self.new_ten, not match.is_practice)
        show_if(self.save, bool(match.log.unsaved))
        self._asked, self._to_ask = self._to_ask, None  # any other click is a no
        if asked := self._asked:
            self.warning.value = html("warning", asked.warning)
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
            words = ["empty" if mark == "." else mark]
            if is_last:
                words.append("last move")
            if wins:
                words.append("wins")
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
        warning = f"{_NEW_TEN} {_DROPS}" if self.match.is_under_way else _NEW_TEN
        action = self.match.start_new_ten
        if self.match.ten:
            self._to_ask = _Question(warning, "Yes, start a new ten", "Keep this ten", action)
        else:
            action()

    def _agree(self) -> None:
        if self._asked:
            self._asked.action()

    def _meet(self, opponent: str) -> None:
        self.status.value = html("status", "Getting the opponent ready…")
        self.reasons.value = ""
        with redirect_stderr(io.StringIO()):  # a progress bar would end up in JupyterLab's log
            self.match.new_game(opponent)  # a network or a searcher takes some seconds

    def _click(self, square: int) -> None:
        if square in self.match.board.legal_moves:  # a stray click is no error
            self.match.play(square)

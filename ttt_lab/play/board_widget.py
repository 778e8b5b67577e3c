"""The click-to-play board."""

import io
from collections.abc import Callable
from contextlib import redirect_stderr
from functools import partial
from typing import NamedTuple

import ipywidgets as widgets

from ttt_lab.play.match import SEATS, Match, Reasons
from ttt_lab.play.panel import Panel, html, row, show_if, styled
from ttt_lab.play.records import tally
from ttt_lab.views.buttons import BoardButtons, focus
from ttt_lab.views.markup import still_board
from ttt_lab.views.scene import Scene, told

LEGEND = (
    "For each move: the opponent's own Q-value, if it has any, and the result for "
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
        self.buttons = BoardButtons(self.act, match.play)
        self.status, self.remark, self.reasons = widgets.HTML(), widgets.HTML(), widgets.HTML()
        self.opponent = self.watched(widgets.Dropdown(description="Opponent"), self._choose)
        options = list(zip(("X and O in turn", "X", "O"), SEATS, strict=True))
        menu = widgets.Dropdown(options=options, description="You play")
        self.seats = self.watched(menu, self._sit)
        self.new_game = self.button("New game", match.new_game, "An unfinished game is dropped")
        self.new_game.button_style = "primary"
        self.new_ten = self.button("Start a new ten", self._new_ten, "Your earlier games are kept")
        self.warning = widgets.HTML()
        self.confirm, self.keep = self.button("Yes", self._agree), self.button("No", lambda: None)
        for answer in (self.confirm, self.keep):  # both vanish, which would drop the focus
            answer.on_click(lambda _: focus(self.new_game))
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
        self.lay_out(self.buttons.view, styled(widgets.VBox(side), "ttt-side"))

    @property
    def squares(self) -> list[widgets.Button]:
        return self.buttons.squares

    def redraw(self) -> list[str]:
        match = self.match
        self.buttons.show(match.scene)
        self.status.value = html("match_status", match, tally(match.ten), told(match.latest))
        self.remark.value = html("text", match.remark or (LEGEND if match.values else ""))
        if list(self.opponent.options) != match.opponent_names:
            self.opponent.options = match.opponent_names
        self.opponent.value, self.seats.value = match.opponent_name, match.seats
        self.reasons.value = _reasons(match.reasons)
        show_if(self.reasons, bool(self.reasons.value))
        show_if(self.new_ten, not match.is_practice)
        show_if(self.save, bool(match.log.unsaved))
        self._asked, self._to_ask = self._to_ask, None  # any other click is a no
        if asked := self._asked:
            self.warning.value = html("warning", asked.warning)
            self.confirm.description, self.keep.description = asked.yes, asked.no
        show_if(self.question, asked is not None)
        return match.trouble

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


def _reasons(reasons: Reasons | None) -> str:
    """A small copy of the board that the opponent faced, with its notes on the moves."""
    if reasons is None:
        return ""
    board = still_board(Scene.of(reasons.board, notes=reasons.notes), {reasons.move: "chosen"})
    return f"{board}{html('text', reasons.heading)}"

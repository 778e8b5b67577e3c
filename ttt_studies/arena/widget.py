"""The board on which a person plays whoever is connected to a server."""

import time
from dataclasses import replace
from pathlib import Path
from typing import Any

import ipywidgets as widgets

from ttt_core.game.rules import Move
from ttt_core.support.files import read_text
from ttt_lab.play.panel import Panel, html, problem_text, row, show_if, styled
from ttt_lab.support.templates import templates_in
from ttt_lab.views.buttons import BoardButtons, focus
from ttt_studies.arena import protocol
from ttt_studies.arena.client import GameResult
from ttt_studies.arena.games import Marks, OpenGame
from ttt_studies.arena.visitor import Visitor

CSS = read_text(Path(__file__).with_name("board.css"))
TEMPLATES = templates_in(Path(__file__).parent)
TEMPLATES.tests["result"] = lambda ending: isinstance(ending, GameResult)
TEMPLATES.tests["marks"] = lambda play: isinstance(play, Marks)
WARNING = "The server will record this game as a loss, and it counts in your rating."
REASONS = {
    protocol.ILLEGAL_MOVE: "{} made an illegal move.",
    protocol.TIME_UP: "{} ran out of time.",
    protocol.DISCONNECTED: "{} left the game.",
    protocol.NO_START: "{} did not start the game.",
}


class ArenaWidget(Panel):
    def __init__(self, address: str, name: str, game: Any = None) -> None:
        super().__init__(CSS)
        self._rules = game
        self.visitor: Visitor | None = None
        self.address = widgets.Text(address, description="Server")
        self.name = widgets.Text(name, description="Name")
        self.password = widgets.Password(description="Password")
        self._passwords: dict[tuple[str, str], str] = {}  # the last one, by server and name
        self.status = widgets.HTML()
        self.start = self.button("New game", self._start, "Log in, and play whoever is waiting")
        self.start.button_style = "primary"
        self.leave = self.button("Stop waiting", self._stop_waiting)
        self.resign = self.button("Resign", self._ask, "Give this game up; you will be asked first")
        self.confirm = self.button("Yes, resign", self._resign)
        self.keep = self.button("Play on", self._play_on)
        self.confirm.on_click(lambda _: focus(self.start))  # both vanish, which drops the focus
        self.keep.on_click(lambda _: focus(self.resign))
        warning = widgets.HTML(html("warning", WARNING))
        self.question = styled(row(warning, self.keep, self.confirm), "ttt-question")
        self._is_asking = False
        self.buttons = BoardButtons(self.act, self._send)
        show_if(styled(self.buttons.view, "arena-table"), False)
        self._notice = "Start a server and a program in terminals, and then choose New game."
        boxes = self.address, self.name, self.password
        controls = row(self.start, self.leave, self.resign)
        side = [self.status, *boxes, controls, self.question, self.errors]
        self.lay_out(self.buttons.view, styled(widgets.VBox(side), "ttt-side"))

    @property
    def squares(self) -> list[widgets.Button]:
        return self.buttons.squares

    @property
    def is_logged_in(self) -> bool:
        """Or on the way there. It lasts from New game until that game is over."""
        return self.visitor is not None and self.visitor.ending is None

    def aim(self, address: str, name: str, game: Any) -> None:
        """Fill in the boxes for the next game, unless a visit is under way."""
        if not self.is_logged_in:
            self.address.value, self.name.value = address, name
        self._rules = game
        self.act(lambda: None)

    def redraw(self) -> list[str]:
        visitor = self.visitor
        play, ending = (visitor.play, visitor.ending) if visitor else (None, None)
        is_playing = self.is_logged_in and bool(visitor and visitor.opponent)
        self._is_asking &= is_playing
        # Each button keeps its place, so a click that comes late can't land on another.
        for control in (self.address, self.name, self.password, self.start):
            control.disabled = self.is_logged_in
        self.leave.disabled = is_playing or not self.is_logged_in
        self.resign.disabled = not is_playing
        self.password.placeholder = "as before" if self._passwords else ""
        show_if(self.question, self._is_asking)
        if visitor and play:
            self._draw(play, is_due=visitor.seconds is not None)
        self.status.value = TEMPLATES.get_template("status.html").render(
            visitor=visitor,
            notice=self._notice,
            reasons=REASONS,
            used=time.monotonic() - visitor.asked if visitor else 0,
        )
        return [problem_text(ending)] if isinstance(ending, Exception) else []

    def _draw(self, play: OpenGame, is_due: bool) -> None:
        self.buttons.show(play.scene() if is_due else replace(play.scene(), moves=(), takes={}))
        show_if(self.buttons.view, True)

    def _start(self) -> None:
        if not self.is_logged_in:
            account = self.address.value, self.name.value.strip()
            if typed := self.password.value.strip():
                self._passwords = {account: typed}
            self.password.value = ""  # Jupyter can save a widget's values in the notebook
            password = self._passwords.get(account, "")
            self.visitor = Visitor(*account, password, self.act, self._rules)
            self.visitor.start()

    def _stop_waiting(self) -> None:
        if self.visitor and self.visitor.opponent:  # a game began while the click was on its way
            self._ask()
        else:
            self._leave("You stopped waiting.")

    def _ask(self) -> None:
        self._is_asking = True

    def _play_on(self) -> None:
        self._is_asking = False

    def _resign(self) -> None:
        if self._is_asking:
            self._leave("You resigned.")

    def _leave(self, notice: str) -> None:
        if (visitor := self.visitor) and not visitor.ending:
            visitor.leave()
            if visitor.play:
                self._draw(visitor.play, is_due=False)
            self._notice, self.visitor = notice, None

    def _send(self, move: Move) -> None:
        self._is_asking = False
        if self.visitor:
            self.visitor.send(move)

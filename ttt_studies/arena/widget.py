"""The board on which a person plays whoever is connected to a server."""

from dataclasses import replace
from html import escape
from pathlib import Path
from typing import Any

import ipywidgets as widgets

from ttt_core.game.rules import Move
from ttt_core.support.files import read_text
from ttt_lab.play.panel import Panel, problem_text, row, show_if, styled
from ttt_lab.views.buttons import BoardButtons
from ttt_studies.arena import protocol
from ttt_studies.arena.client import GameResult
from ttt_studies.arena.games import Marks, OpenGame
from ttt_studies.arena.visitor import Visitor

CSS = read_text(Path(__file__).with_name("board.css"))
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
        self.leave = self.button("Leave", self._leave)
        self.buttons = BoardButtons(self.act, self._send)
        show_if(styled(self.buttons.view, "arena-table"), False)
        self._notice = "Start a server and a program in terminals, and then choose New game."
        boxes = self.address, self.name, self.password
        side = [self.status, *boxes, row(self.start, self.leave), self.errors]
        self.lay_out(self.buttons.view, styled(widgets.VBox(side), "ttt-side"))

    @property
    def squares(self) -> list[widgets.Button]:
        return self.buttons.squares

    def redraw(self) -> list[str]:
        visitor = self.visitor
        play, ending = (visitor.play, visitor.ending) if visitor else (None, None)
        is_here = visitor is not None and ending is None
        for box in (self.address, self.name, self.password):
            box.disabled = is_here
        self.password.placeholder = "as before" if self._passwords else ""
        show_if(self.start, not is_here)
        show_if(self.leave, is_here)
        self.leave.description = "Resign" if visitor and visitor.opponent else "Stop waiting"
        if visitor and play:
            self._draw(play, is_due=visitor.seconds is not None)
        heading, detail = (
            _status(visitor) if visitor else ("Play at an arena", escape(self._notice))
        )
        self.status.value = (
            f'<div role="status"><div class="ttt-turn">{heading}</div>{detail}</div>'
        )
        return [problem_text(ending)] if isinstance(ending, Exception) else []

    def _draw(self, play: OpenGame, is_due: bool) -> None:
        self.buttons.show(play.scene() if is_due else replace(play.scene(), moves=(), takes={}))
        show_if(self.buttons.view, True)

    def _start(self) -> None:
        if self.visitor is None or self.visitor.ending:
            account = self.address.value, self.name.value.strip()
            if typed := self.password.value.strip():
                self._passwords = {account: typed}
            self.password.value = ""  # Jupyter can save a widget's values in the notebook
            password = self._passwords.get(account, "")
            self.visitor = Visitor(*account, password, self.act, self._rules)
            self.visitor.start()

    def _leave(self) -> None:
        if (visitor := self.visitor) and not visitor.ending:
            visitor.leave()
            if visitor.play:
                self._draw(visitor.play, is_due=False)
            self._notice = "You resigned." if visitor.opponent else "You stopped waiting."
            self.visitor = None

    def _send(self, move: Move) -> None:
        if self.visitor:
            self.visitor.send(move)


def _status(visitor: Visitor) -> tuple[str, str]:
    """A heading and what goes below it, as HTML."""
    ending, opponent = visitor.ending, f"<bdi>{escape(visitor.opponent)}</bdi>"
    sides = f"You are {'XO'[visitor.seat]}, against {opponent}."
    if isinstance(ending, GameResult):
        heading = {1: "You won", 0.5: "A draw", 0: "You lost"}[ending.score]
        cause = REASONS.get(ending.reason, "").format("Your opponent" if ending.score else "You")
        return heading, f"{sides} {cause} The server has recorded it as game {ending.game}."
    if ending:
        return "Not connected", ""
    if not (visitor.opponent and visitor.play):
        return "Waiting for an opponent…" if visitor.play else "Logging in…", ""
    if isinstance(visitor.play, Marks):
        sides += f" A line of {visitor.play.grid.k} wins."
    else:
        sides += f" The game is {escape(visitor.play.scene().appearance.title)}."
    if visitor.seconds is None:
        return "Waiting for a move…", sides
    clock = f'<div class="arena-clock" style="animation-duration: {visitor.seconds:.1f}s"></div>'
    return "Your move", f"{sides} You have {visitor.seconds:.0f} s for this move.{clock}"

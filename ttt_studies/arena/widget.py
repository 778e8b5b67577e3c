"""The board on which a person plays whoever is connected to a server."""

from functools import partial
from html import escape
from pathlib import Path

import ipywidgets as widgets

from ttt_core.support.files import read_text
from ttt_lab.play.panel import Panel, problem_text, row, show_if, styled
from ttt_studies.arena import protocol
from ttt_studies.arena.client import GameResult
from ttt_studies.arena.games import Marks
from ttt_studies.arena.visitor import Visitor

CSS = read_text(Path(__file__).with_name("board.css"))
SIDE, LARGEST, SMALLEST = 400, 112, 28  # pixels: the board, and a square
REASONS = {
    protocol.ILLEGAL_MOVE: "{} made an illegal move.",
    protocol.TIME_UP: "{} ran out of time.",
    protocol.DISCONNECTED: "{} left the game.",
    protocol.NO_START: "{} did not start the game.",
}


class ArenaWidget(Panel):
    def __init__(self, address: str, name: str) -> None:
        super().__init__(CSS)
        self.visitor: Visitor | None = None
        self.address = widgets.Text(address, description="Server")
        self.name = widgets.Text(name, description="Name")
        self.password = widgets.Password(description="Password")
        self._passwords: dict[tuple[str, str], str] = {}  # the last one, by server and name
        self.status = widgets.HTML()
        self.start = self.button("New game", self._start, "Log in, and play whoever is waiting")
        self.start.button_style = "primary"
        self.leave = self.button("Leave", self._leave)
        self.squares: list[widgets.Button] = []
        self.grid = styled(styled(widgets.GridBox(), "ttt-grid"), "arena-grid")
        self._notice = "Start a server and a program in terminals, and then choose New game."
        boxes = self.address, self.name, self.password
        side = [self.status, *boxes, row(self.start, self.leave), self.errors]
        self.lay_out(self.grid, styled(widgets.VBox(side), "ttt-side"))

    def redraw(self) -> list[str]:
        visitor = self.visitor
        marks, ending = (visitor.marks, visitor.ending) if visitor else (None, None)
        is_here = visitor is not None and ending is None
        for box in (self.address, self.name, self.password):
            box.disabled = is_here
        self.password.placeholder = "as before" if self._passwords else ""
        show_if(self.start, not is_here)
        show_if(self.leave, is_here)
        self.leave.description = "Resign" if visitor and visitor.opponent else "Stop waiting"
        if visitor and marks:
            self._draw(marks, is_due=visitor.seconds is not None)
        show_if(self.grid, bool(self.squares))
        heading, detail = (
            _status(visitor) if visitor else ("Play at an arena", escape(self._notice))
        )
        self.status.value = (
            f'<div role="status"><div class="ttt-turn">{heading}</div>{detail}</div>'
        )
        return [problem_text(ending)] if isinstance(ending, Exception) else []

    def _draw(self, marks: Marks, is_due: bool) -> None:
        m, n = marks.grid.m, marks.grid.n
        if len(self.squares) != m * n:
            self.squares = [self.button("", partial(self._click, at)) for at in range(m * n)]
            self.grid.children = self.squares
        size = max(SMALLEST, min(LARGEST, SIDE // max(m, n)))
        self.grid.layout.grid_template_rows = f"repeat({m}, {size}px)"
        self.grid.layout.grid_template_columns = f"repeat({n}, {size}px)"
        cells = {square: "XO"[ply % 2] for ply, square in enumerate(marks.moves)}
        for square, button in enumerate(self.squares):
            mark, is_last = cells.get(square, "empty"), [square] == marks.moves[-1:]
            states = {
                f"ttt-{mark.lower()}": square in cells,
                "ttt-open": is_due and square not in cells,
                "ttt-last": is_last,
                "arena-wins": square in marks.line,
            }
            words = [mark]
            if is_last:
                words.append("last move")
            if square in marks.line:
                words.append("wins")
            with button.hold_sync():
                button._dom_classes = ("ttt-square", *filter(states.get, states))
                button.description = button.tooltip = f"Square {square}: {', '.join(words)}"

    def _start(self) -> None:
        if self.visitor is None or self.visitor.ending:
            account = self.address.value, self.name.value.strip()
            if typed := self.password.value.strip():
                self._passwords = {account: typed}
            self.password.value = ""  # Jupyter can save a widget's values in the notebook
            self.visitor = Visitor(*account, self._passwords.get(account, ""), self.act)
            self.visitor.start()

    def _leave(self) -> None:
        if (visitor := self.visitor) and not visitor.ending:
            visitor.leave()
            if visitor.marks:
                self._draw(visitor.marks, is_due=False)
            self._notice = "You resigned." if visitor.opponent else "You stopped waiting."
            self.visitor = None

    def _click(self, square: int) -> None:
        if self.visitor:
            self.visitor.click(square)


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
    if not (visitor.opponent and visitor.marks):
        return "Waiting for an opponent…" if visitor.marks else "Logging in…", ""
    sides += f" A line of {visitor.marks.grid.k} wins."
    if visitor.seconds is None:
        return "Waiting for a move…", sides
    clock = f'<div class="arena-clock" style="animation-duration: {visitor.seconds:.1f}s"></div>'
    return "Your move", f"{sides} You have {visitor.seconds:.0f} s for this move.{clock}"

"""The board: click a ghost and then a square. The person's home row is always the nearest."""

from functools import partial
from pathlib import Path

import ipywidgets as widgets

from ttt_core.support.files import read_text
from ttt_lab.play.panel import Panel, row, show_if, styled
from ttt_studies.hidden.geister.rules import COLUMNS, HOMES, NAMES, SQUARES
from ttt_studies.hidden.geister.sitting import HIDDEN, GeisterSitting

CSS = read_text(Path(__file__).with_name("geister.css"))
RULES = """<details><summary>How to play</summary>
You have a good ghost and an evil one, and so has your opponent. Neither sees which is which.
Move a ghost one square up, down or sideways. Landing on one of theirs takes it, and ends the game:
<b>you win if it was good, and lose if it was evil</b>. You also win if your good ghost stands on
one of the far corners, marked ↑, when your turn begins. <b>Your opponent can escape too</b>,
by your own corners, so you have one move in which to take a ghost that gets there. A ply is one
move by one player. If nobody has won or stands to escape after the last ply, the game is a draw.
</details>"""


class GeisterWidget(Panel):
    def __init__(self, sitting: GeisterSitting) -> None:
        super().__init__(CSS)
        self.sitting, self._notice = sitting, ""
        self._chosen: int | None = None  # the square of the ghost in the person's fingers
        self.squares = [self.button("", partial(self._click, square)) for square in SQUARES]
        self.board = styled(widgets.GridBox(), "geister-board")
        self.status, self.about, self.story = (widgets.HTML() for _ in range(3))
        names = widgets.Dropdown(options=list(sitting.opponents), description="Opponent")
        self.opponent = self.watched(names, self._begin)
        box = widgets.Checkbox(True, description="Show what it believes", indent=False)
        self.telling = self.watched(box, lambda _: None)
        self.again = self.button("New game", lambda: self._begin(sitting.opponent))
        side = [self.status, self.opponent, row(self.again), self.telling, self.about, self.story]
        side += [widgets.HTML(RULES), self.errors]
        self.lay_out(self.board, styled(widgets.VBox(side), "ttt-side"))

    def redraw(self) -> list[str]:
        sitting, steps = self.sitting, self.sitting.steps
        ghosts, targets, beliefs = (
            sitting.ghosts(),
            sitting.targets(self._chosen),
            sitting.suspicions(),
        )
        for square, button in zip(SQUARES, self.squares, strict=True):
            is_own, kind = ghosts.get(square, (False, ""))
            told = self.telling.value and square in beliefs
            looks = {
                "own": is_own, kind: bool(kind), "chosen": square == self._chosen,
                "target": square in targets, "last": square in (steps[-1] if steps else ()),
                "exit": square in HOMES[1 - sitting.seat], "gate": square in HOMES[sitting.seat],
            }  # fmt: skip
            button._dom_classes = ["geister-square", *(f"geister-{x}" for x in looks if looks[x])]
            whose = "your" if is_own else "their"
            ghost = ""
            if kind:
                ghost = f"{whose} ghost" if kind == HIDDEN else f"{whose} {kind} one"
            lines = [NAMES[square], ghost, f"looks {beliefs[square]:.0%} good" if told else ""]
            button.description = "\n".join(lines).strip()
        order = sorted(SQUARES, key=lambda x: (-(x // COLUMNS), x), reverse=bool(sitting.seat))
        self.board.children = [self.squares[square] for square in order]
        show_if(self.telling, bool(beliefs))
        self.status.value = f'<div role="status">{self._status()}</div>'
        moves = " ".join(NAMES[start] + NAMES[end] for start, end in steps)
        self.story.value = f'<div role="log"><b>Moves:</b> {moves or "none yet"}</div>'
        won, drawn, lost = sitting.tally()
        self.about.value = (
            f"In this game you go {'second' if sitting.seat else 'first'}. "
            f"Against this opponent you have won {won}, drawn {drawn} and lost {lost}."
        )
        return []

    def _status(self) -> str:
        if self.sitting.is_over:
            return f"<b>{self.sitting.ending()}</b> Press New game for another."
        task = "Click one of your ghosts." if self._chosen is None else "Click a dashed square."
        ply = len(self.sitting.steps) + 1
        return f"<b>Ply {ply} of {self.sitting.game.plies}.</b> {self._notice}{task}"

    def _click(self, square: int) -> None:
        chosen, targets = self._chosen, self.sitting.targets(self._chosen)
        self._notice = ""
        if square in targets:
            self._chosen = None
            self.sitting.move(targets[square])
        elif self.sitting.targets(square):
            self._chosen = None if square == chosen else square
        elif chosen is not None:
            self._notice = "A ghost goes one step up, down or sideways. "

    def _begin(self, opponent: str) -> None:
        self._chosen, self._notice = None, ""
        self.sitting.begin(opponent)

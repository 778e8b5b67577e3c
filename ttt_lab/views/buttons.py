"""A position as a notebook's buttons: one for each cell, and one for each move that is text."""

from collections.abc import Callable
from functools import partial

import ipywidgets as widgets

from ttt_core.game.rules import Move
from ttt_lab.views.markup import (
    SMALLEST,
    Size,
    other_notes,
    picture_svg,
    preview_css,
    size_of,
    tile_classes,
)
from ttt_lab.views.scene import Scene, continues

Act = Callable[[Callable[[], object]], None]  # does something, and has the board shown again


def focus(button: widgets.Button) -> None:
    """Give it the keyboard. Colab's ipywidgets, version 7, has no way to do that."""
    if hasattr(button, "focus"):
        button.focus()


class BoardButtons:
    """Calls `play` with a legal move once all its clicks are made. A stray click is no error.

    No button is ever disabled, as it would fade and drop the keyboard's focus.
    """

    def __init__(self, act: Act, play: Callable[[Move], object]) -> None:
        self._act, self._play = act, play
        self._scene: Scene | None = None
        self._begun: tuple[int, ...] = ()  # the clicks so far of a move that takes several
        self.squares: list[widgets.Button] = []
        self.moves: dict[Move, widgets.Button] = {}
        self._grid, self._picture = widgets.GridBox(), widgets.HTML()
        self._board, self._row = widgets.Box([self._grid, self._picture]), widgets.HBox()
        self._list, frame = widgets.Label(), widgets.Box([self._board])
        self.view = widgets.VBox([frame, self._row, self._list])
        names = {"grid": self._grid, "over": self._picture, "board": self._board, "frame": frame}
        for name, part in (
            names | {"row": self._row, "list": self._list, "table": self.view}
        ).items():
            part.add_class(f"ttt-{name}")

    def show(self, scene: Scene) -> None:
        if not self._scene or (scene.cells, scene.moves) != (self._scene.cells, self._scene.moves):
            self._begun = ()
        self._scene, size = scene, size_of(scene)
        self._lay_out(scene, size)
        notes = {cell: list(lines) for cell, lines in scene.cell_notes.items()}
        if (hinted := self._hinted_cell(scene)) is not None:
            notes[hinted] = ["play here", *notes.get(hinted, [])]
        self._show_squares(scene, notes, hinted)
        self._show_moves(scene)
        self._picture.value = (
            f"<style>{preview_css(scene.takes)}</style>{picture_svg(scene, size, notes)}"
        )
        self._list.value = "\n".join(
            f"{name}: {', '.join(lines)}"
            for move, name, lines in other_notes(scene)
            if move not in scene.buttons
        )

    def focus(self) -> None:
        """On the last button, so that the whole board comes into view."""
        focus((self._row.children or self.squares)[-1])

    def _lay_out(self, scene: Scene, size: Size) -> None:
        cells = len(scene.cells) if scene.appearance.width else 0
        if len(self.squares) != cells:
            self.squares = [self._button(partial(self._click, cell)) for cell in range(cells)]
            self._grid.children = self.squares
        self._grid.layout.grid_template_rows = f"repeat({size.rows}, 1fr)"
        self._grid.layout.grid_template_columns = f"repeat({size.columns}, 1fr)"
        self._board.layout.width = self.view.layout.width = f"{size.width}px"
        self._board.layout.min_width = f"{size.columns * SMALLEST}px"
        self._board.layout.height = f"{size.rows * size.cell}px"

    def _hinted_cell(self, scene: Scene) -> int | None:
        clicks = () if scene.hint is None else scene.appearance.clicks(scene.hint)
        if not clicks:
            return None
        return clicks[len(self._begun)] if continues(clicks, self._begun) else clicks[0]

    def _show_squares(self, scene: Scene, notes: dict[int, list[str]], hinted: int | None) -> None:
        firsts = scene.next_clicks()
        targets = scene.next_clicks(self._begun) if self._begun else set()
        for cell, button in enumerate(self.squares):
            classes = tile_classes(scene, cell, is_open=cell in firsts | targets)
            words = [scene.describe(cell), *notes.get(cell, [])]
            if cell in self._begun:
                classes.append("ttt-begun")
                words.append("selected")
            if cell in targets:
                classes.append("ttt-target")
                words.append("can be clicked next")
            if cell == hinted:
                classes.append("ttt-hint")
            with button.hold_sync():
                button._dom_classes, button.tooltip = classes, words[0]
                button.description = ", ".join(words)  # unseen: it is the accessible name
                button.tabbable = False if cell in scene.scenery else None

    def _show_moves(self, scene: Scene) -> None:
        for move in scene.buttons:
            if move not in self.moves:
                self.moves[move] = self._button(partial(self._choose, move))
            notes = [*(["play this"] if move == scene.hint else []), *scene.notes.get(move, [])]
            states = {"ttt-idle": move not in scene.moves, "ttt-hint": move == scene.hint}
            self.moves[move]._dom_classes = ["ttt-move", *filter(states.get, states)]
            self.moves[move].description = f"{move} ({', '.join(notes)})" if notes else str(move)
        self._row.children = [self.moves[move] for move in scene.buttons]

    def _button(self, action: Callable[[], object]) -> widgets.Button:
        button = widgets.Button()
        button.on_click(lambda _: self._act(action))
        return button

    def _click(self, cell: int) -> None:
        """It goes on with the move that was begun, or else begins another, or else gives it up."""
        if (scene := self._scene) is None:
            return
        moves = {scene.appearance.clicks(move): move for move in scene.moves}
        before, self._begun = self._begun, ()
        for clicks in ((*before, cell), (cell,)):
            if clicks in moves:
                return self._choose(moves[clicks])
            if clicks != before and scene.next_clicks(clicks):
                self._begun = clicks
                return

    def _choose(self, move: Move) -> None:
        if self._scene and move in self._scene.moves:
            self._play(move)

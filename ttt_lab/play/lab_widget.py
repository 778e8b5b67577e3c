"""The lab: move a slider, and a new agent is trained and graded."""

import gc
import io
from contextlib import redirect_stderr
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import ipywidgets as widgets

from ttt_core.game.players import grade
from ttt_core.learning.settings import OPPONENTS, UNSAVED_PLAYER, Settings
from ttt_core.learning.training import train
from ttt_core.support.errors import InputError
from ttt_core.support.files import read_text
from ttt_core.support.project import SETTINGS_FILE
from ttt_lab.method.profile import profile
from ttt_lab.method.traits import SETTINGS
from ttt_lab.play.board_widget import BoardWidget
from ttt_lab.play.log import log_of
from ttt_lab.play.match import Match
from ttt_lab.play.opponents import Opponent, trained
from ttt_lab.play.panel import Panel, html, row, show_if, styled
from ttt_lab.play.records import attempts
from ttt_lab.play.training_table import training_table
from ttt_lab.play.verdict import verdict
from ttt_lab.plots.curves import plot_exact
from ttt_lab.plots.style import quick_png
from ttt_lab.settings_file import settings_in
from ttt_lab.support.wording import count

SLIDERS = {  # label, lowest, highest, step
    "learning_rate": ("η, the rate", 0, 1, 0.01),
    "discount": ("γ, the discount", 0, 1, 0.01),
    "epsilon": ("ε at the start", 0, 1, 0.01),
    "epsilon_step": ("Δ, its step", 0, 0.1, 0.001),
    "epsilon_every": ("m, its epochs", 1, 100, 1),
    "reward_win": ("Win", 0, 10, 0.5),
    "reward_draw": ("Draw", -1, 1, 0.1),
    "reward_loss": ("Loss", -30, 0, 0.5),
}
CHOICES = {
    "algorithm": ("Algorithm", ("q-learning", "sarsa")),
    "opponent": ("Trained against", OPPONENTS),
}
NAME = "lab agent"
MANY_GAMES = 200_000  # fewer are over before a message could be read


class LabWidget(Panel):
    def __init__(self, project: Path, settings: Settings) -> None:
        super().__init__()
        self._project, self.run = project, train(settings)
        self._unused = set(SETTINGS) - profile(settings).traits  # by a learner of one's own
        self._unused |= {"epsilon_step", "epsilon_every"} if "epsilon" in self._unused else set()
        self._unused |= {k for k in SLIDERS if "reward" in k and "rewards" in self._unused}
        self.controls = {
            name: _control(name, getattr(settings, name)) for name in SLIDERS | CHOICES
        }
        for name, control in self.controls.items():
            self.watched(control, partial(self._change, name))
        self.curve, self.verdict, self.toml = widgets.Image(), widgets.HTML(), widgets.HTML()
        self.play = self.button("Play this agent", self._play)
        self.play.button_style = "primary"
        self.show_toml = self.button("Show its settings", self._toggle_toml)
        self._toml_shown, self._drawn = False, False
        self.board: BoardWidget | None = None
        side = [*self.controls.values(), row(self.play, self.show_toml), self.errors]
        result = styled(widgets.VBox([self.verdict, self.curve, self.toml]), "ttt-result")
        self.lay_out(styled(widgets.VBox(side), "ttt-side"), result)
        gc.collect()
        gc.freeze()  # or every few redraws would wait while Python scans all of Numba for garbage

    def redraw(self) -> list[str]:
        settings = self.run.settings
        for name, control in self.controls.items():
            control.value = getattr(settings, name)  # puts back a change that failed
            control.disabled = name.startswith("reward") and settings.opponent == "self"
            control.disabled |= name in self._unused
        if not self._drawn:
            self._draw_results()
            self._drawn = True
        if self._toml_shown:
            self.toml.value = html("lab_settings", self._table(), *self._cost())
        self.play.description = "Go to the board ↓" if self.board else "Play this agent"
        show_if(self.toml, self._toml_shown)
        self.show_toml.description = (
            "Hide its settings" if self._toml_shown else "Show its settings"
        )
        return []

    def _draw_results(self) -> None:
        agent = self.run.agent
        self.verdict.value = html("lab_verdict", verdict(agent.game, grade(agent)))
        margins = {"left": 0.08, "right": 0.98, "bottom": 0.29, "top": 0.91, "wspace": 0.45}
        self.curve.value = quick_png(plot_exact(self.run), **margins)

    def _table(self) -> str:
        try:
            present = read_text(self._project / SETTINGS_FILE)
        except InputError:
            present = ""
        return training_table(self.run.settings, present)

    def _cost(self) -> tuple[str, bool]:
        """What another Part 1 agent would mean for the ten games, and whether that is a warning."""
        try:
            present = trained(settings_in(self._project).training)
            records = log_of(self._project).read(present.game).records
            ten = attempts(records, present.fingerprint)[-1]
        except InputError:
            return "If the agent then moves differently, your ten starts again.", False
        if present.fingerprint == Opponent.of(self.run.agent).fingerprint:
            return "It moves just as your present one does, so your ten would go on.", False
        if not ten:
            return "Do so before you play your ten, since games count only for one agent.", False
        return f"That restarts your ten: {count(len(ten), 'game')} would no longer count.", True

    def _change(self, name: str, value: float | str) -> None:
        # A slider's steps add up to numbers like 0.30000000000000004.
        change: dict[str, Any] = {name: round(value, 9) if isinstance(value, float) else value}
        settings, self._drawn = replace(self.run.settings, **change), False
        if settings.games >= MANY_GAMES:
            self.verdict.value = html("status", "Training…", count(settings.games, "game"))
        with redirect_stderr(io.StringIO()):  # a progress bar would end up in JupyterLab's log
            self.run = train(settings)
        if board := self.board:
            board.act(partial(board.match.replace_player, NAME, self.run.agent))

    def _play(self) -> None:
        if self.board:
            # widget.js has scrolled there. Nothing may change size now, or the page would slide on.
            self.board.buttons.focus()
            return
        self._toml_shown = False  # it would push the new board out of sight
        self.play.add_class("ttt-go")
        self.board = BoardWidget(Match(self._project, {NAME: self.run.agent}, NAME, logged=False))
        self.view.children += (self.board.view,)

    def _toggle_toml(self) -> None:
        self._toml_shown = not self._toml_shown


def _control(name: str, value: Any) -> widgets.Widget:
    """Its range is widened to admit the value, whatever the settings have."""
    style = {"description_width": "100px"}
    if name in CHOICES:
        label, usual = CHOICES[name]
        options = [(option, option) for option in usual]
        if value not in usual:  # a saved agent, or a player that was made in Python
            options.append((Path(value).name if isinstance(value, str) else UNSAVED_PLAYER, value))
        return widgets.Dropdown(value=value, options=options, description=label, style=style)
    label, low, high, step = SLIDERS[name]
    slider = widgets.IntSlider if isinstance(value, int) else widgets.FloatSlider
    return slider(
        value, min=min(low, value), max=max(high, value), step=step, description=label,
        style=style, continuous_update=False,
        readout_format=".3f" if step < 0.01 else ".2f" if step < 1 else "d",
    )  # fmt: skip

"""Watch a strategy being learned."""

import re
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import ipywidgets as widgets

from ttt_core.support.errors import InputError
from ttt_lab.play.controls import dim
from ttt_lab.play.panel import Panel, problem_text, row, show_if, styled
from ttt_lab.play.saving import Saver
from ttt_lab.support.lenient_toml import THOUSANDS, Ambiguous, parse
from ttt_lab.support.wording import signed
from ttt_studies.blackjack.judge import best_grade, grade, solve
from ttt_studies.blackjack.rules import rules_of
from ttt_studies.blackjack.settings import ALGORITHMS, CHOICES, BlackjackSettings
from ttt_studies.blackjack.table import BlackjackTable
from ttt_studies.blackjack.training import BlackjackRun
from ttt_studies.blackjack.widgets.markup import CSS, q_sheet
from ttt_studies.blackjack.widgets.play import PlayWidget
from ttt_studies.blackjack.widgets.worker import Frame, TrainingThread

LABELS = {
    "dealer_stands": "The dealer stands on",
    "natural_wins": "Two-card 21 beats 21",
    "algorithm": "Algorithm",
    "choice": "Choice of action",
    "epsilon": "ε at the start",
    "epsilon_step": "ε falls by (0: constant)",
    "temperature": "Temperature at the start",
    "temperature_step": "It falls by (0: constant)",
    "epsilon_every": "Epochs between falls",
    "learning_rate": "α at the start",
    "learning_rate_decay": "α's decay (0: constant)",
    "discount": "γ, the discount",
    "reward_win": "Reward for a win",
    "reward_loss": "Reward for a loss",
    "epochs": "Epochs",
    "episodes_per_epoch": "Hands in each",
    "seed": "Seed",
}
OPTIONS = {"algorithm": ALGORITHMS, "choice": CHOICES}
ONLY_FOR = dict.fromkeys(("epsilon", "epsilon_step"), "epsilon-greedy")
ONLY_FOR |= dict.fromkeys(("temperature", "temperature_step"), "softmax")
READY, TRAINING, SUSPENDED = "Ready", "Training", "Suspended"
STOPPED, FINISHED = "Stopped", "Finished"
SHEET = (
    "<b>Q-values</b>, by your total and the dealer's card: standing above hitting, with the choice "
    "in bold. A frame marks a choice that does not have the best return."
)


class LearnWidget(Panel):
    def __init__(self, settings: BlackjackSettings) -> None:
        super().__init__(CSS)
        self._settings, self.state, self._problem = settings, READY, ""
        self.worker: TrainingThread | None = None
        self.run: BlackjackRun | None = None  # as the picture shows it
        self.controls = {name: _control(name, getattr(settings, name)) for name in LABELS}
        self.watched(self.controls["choice"], lambda _: None)
        texts = ("Start", "Suspend", "Resume", "Stop")
        self.buttons = {text: self.button(text, partial(self._press, text)) for text in texts}
        self.buttons["Start"].button_style = "primary"
        self.status, self.figures, self.sheet = (widgets.HTML() for _ in range(3))
        self.curve, self.saver = widgets.Image(), Saver("strategy.npz")
        self.save = self.button("Save", partial(self.saver.save, self._write))
        self.play = self.button("Play with it", self._play)
        self.table: PlayWidget | None = None
        self._keep, self._below = row(self.saver.file, self.save, self.play), widgets.VBox()
        result = [row(*self.buttons.values()), self.errors, self.status, self.figures, self.curve]
        self.lay_out(
            styled(widgets.VBox(list(self.controls.values())), "bj-settings"),
            styled(widgets.VBox([*result, self._keep, self.saver.note]), "ttt-result"),
            styled(self._below, "bj-wide"),
        )

    def redraw(self) -> list[str]:
        for name, control in self.controls.items():
            control.disabled = self.state in (TRAINING, SUSPENDED)
            show_if(control, self._applies(name))
        for text, button in self.buttons.items():
            dim(button, not self._allows(text))
        self.status.value = f'<div role="status" class="ttt-turn">{self.state}</div>'
        self._below.children = [self.table.view, self.sheet] if self.table else [self.sheet]
        show_if(self.curve, self.run is not None)
        show_if(self._keep, self.run is not None and self.state != TRAINING)
        return [self._problem] if self._problem else []

    def _applies(self, name: str) -> bool:
        return ONLY_FOR.get(name) in (None, self.controls["choice"].value)

    def _allows(self, text: str) -> bool:
        busy = self.state in (TRAINING, SUSPENDED)
        allowed = {"Start": not busy, "Suspend": self.state == TRAINING, "Stop": busy}
        return allowed.get(text, self.state == SUSPENDED)

    def _press(self, text: str) -> None:
        if not self._allows(text):
            return
        if text == "Start":
            self._start()
        elif self.worker:
            worker = self.worker
            {"Suspend": worker.suspend, "Resume": worker.resume, "Stop": worker.end}[text]()
        self.state = {"Suspend": SUSPENDED, "Stop": STOPPED}.get(text, TRAINING)
        if self.state == TRAINING:  # both were about a strategy that now changes
            self.table, self.saver.note.value = None, ""

    def _start(self) -> None:
        values = {name: _read(name, self.controls[name]) for name in LABELS if self._applies(name)}
        self._settings = replace(self._settings, **values)
        self.run, self._problem, self.sheet.value = None, "", ""
        self.figures.value = "Getting ready…"
        self.saver.forget()
        self.worker = TrainingThread(self._settings, self._offer)
        self.worker.start()

    def _offer(self, worker: TrainingThread, result: Frame | Exception) -> bool:
        """Nothing on the screen changes once a click has suspended or stopped the run."""
        with self.lock:
            if wanted := worker is self.worker and self.state == TRAINING:
                self.act(
                    lambda: self._show(*result) if isinstance(result, Frame) else self._fail(result)
                )
            return wanted

    def _show(self, run: BlackjackRun, share_won: float, picture: bytes) -> None:
        s, hands = run.settings, run.policy.hands
        result = grade(run.policy, s.dealer_stands, natural_wins=s.natural_wins)
        best = best_grade(s)
        self.run, self.curve.value = run, picture
        self.figures.value = (
            f'<div class="bj-progress">{hands:,} of {s.games:,} hands; '
            f"<b>{share_won:.1%} won</b> so far.</div>Without exploring, it would now win "
            f"{result.win:.1%} and return {signed(result.expected_return, '.4f')} a hand. The "
            f"optimal strategy has {best.win:.1%} and {signed(best.expected_return, '.4f')}."
        )
        self.sheet.value = SHEET + q_sheet(run.policy, solve(s.dealer_stands))
        if hands == s.games:
            self.state = FINISHED

    def _fail(self, error: Exception) -> None:
        self.state, self._problem = STOPPED, problem_text(error)

    def _write(self, path: Path) -> str:
        if not self.run:
            raise InputError("Press Start first.")
        self.run.policy.save(path)
        return "the strategy"

    def _play(self) -> None:
        """A second press keeps the table, with its hand and its counters."""
        if self.run and self.table:
            self.table.act(partial(self.table.use, self.run.policy))
        elif self.run:
            rules = rules_of(self.run.settings.dealer_stands, self.run.settings.natural_wins)
            self.table = PlayWidget(BlackjackTable(rules, self.run.policy))


def _control(name: str, value: object) -> widgets.Widget:
    """Numbers are typed as text, since a number box would round or drop a wrong one unseen."""
    look = {"description": LABELS[name], "style": {"description_width": "165px"}}
    look["layout"] = {"width": "336px"}
    if isinstance(value, bool):
        return widgets.Checkbox(value, **look)
    if name in OPTIONS:
        return widgets.Dropdown(value=value, options=OPTIONS[name], **look)
    return widgets.Text(str(value).removesuffix(".0"), **look)


def _read(name: str, control: widgets.Widget) -> Any:
    """A typed value means what it would mean in settings.toml, and may also be 007 or 10 000."""
    if not isinstance(control, widgets.Text):
        return control.value
    try:
        return getattr(BlackjackSettings(**{name: _number(name, control.value.strip())}), name)
    except InputError as error:
        raise InputError(f"In “{LABELS[name]}”: {error}") from None


def _number(name: str, text: str) -> Any:
    text = re.sub(r"(?<=\d)[\s'’](?=\d{3}\b)", "", text)
    text = re.sub(r"^([+−–-]?)\s*0*(?=\d)", r"\1", text)
    if THOUSANDS.fullmatch(text):
        raise InputError(f"write {text.replace(',', '')}, as a comma could also mark decimals.")
    try:
        return parse(f"{name} = {text}", lambda _: BlackjackSettings.type_of(name))[name]
    except Ambiguous as error:
        raise InputError(error.reason) from None
    except InputError:
        return text  # which the settings refuse, with what is allowed

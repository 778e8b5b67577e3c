"""Watch a strategy being learned. A thread trains and draws, so that the buttons stay alive."""

import threading
from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial
from html import escape
from typing import Any

import ipywidgets as widgets

from ttt_core.errors import InputError
from ttt_core.learning.settings_file import KINDS
from ttt_core.learning.study_settings import BlackjackSettings
from ttt_core.learning.toml_slips import parse
from ttt_core.play.panel import Panel, problem_text, row, show_if, styled
from ttt_core.plots.style import quick_png
from ttt_core.wording import signed
from ttt_studies.blackjack.judge import best_grade, grade, solve
from ttt_studies.blackjack.plots import plot_learning
from ttt_studies.blackjack.rules import rules_of
from ttt_studies.blackjack.table import Table
from ttt_studies.blackjack.training import Run, Training
from ttt_studies.blackjack.widgets.controls import FileBox, dim
from ttt_studies.blackjack.widgets.markup import CSS, q_sheet
from ttt_studies.blackjack.widgets.play import PlayWidget

LABELS = {
    "dealer_stands": "The dealer stands on",
    "natural_wins": "Two-card 21 beats 21",
    "algorithm": "Algorithm",
    "choice": "Choice of action",
    "epsilon": "ε at the start",
    "epsilon_step": "ε falls by (0: constant)",
    "temperature": "Temperature at the start",
    "temperature_step": "It falls by (0: constant)",
    "epsilon_every": "… every so many epochs",
    "learning_rate": "α at the start",
    "learning_rate_decay": "α's decay (0: constant)",
    "discount": "γ, the discount",
    "reward_win": "Reward for a win",
    "reward_loss": "Reward for a loss",
    "epochs": "Epochs",
    "episodes_per_epoch": "Hands in each",
    "seed": "Seed",
}
OPTIONS = {"algorithm": ("sarsa", "q-learning"), "choice": ("epsilon-greedy", "softmax")}
ONLY_FOR = dict.fromkeys(("epsilon", "epsilon_step"), "epsilon-greedy")
ONLY_FOR |= dict.fromkeys(("temperature", "temperature_step"), "softmax")
READY, TRAINING, SUSPENDED, STOPPED, FINISHED = (
    "Ready",
    "Training",
    "Suspended",
    "Stopped",
    "Finished",
)
# Between two pictures. Most is learned early, so the steps start small.
FEWEST_HANDS, GROWTH, MOST_HANDS = 5_000, 0.12, 10_000_000
SHEET = (
    "<b>Q-values</b>, by your total and the dealer's card: standing above hitting, with the choice "
    "in bold. A frame marks a choice that does not have the best return."
)


class LearnWidget(Panel):
    def __init__(self, settings: BlackjackSettings) -> None:
        super().__init__(CSS)
        self._settings, self.state, self._problem, self._saved = settings, READY, "", ""
        self._training: Callable[[], Training] = partial(Training, settings)
        self._working = threading.Lock()  # a new worker waits for the last one to end its piece
        self.worker: threading.Thread | None = None
        self.run: Run | None = None  # as the picture shows it
        self.controls = {name: _control(name, getattr(settings, name)) for name in LABELS}
        self.watched(self.controls["choice"], lambda _: None)
        self.buttons = {
            text: self.button(text, partial(self.press, text))
            for text in ("Start", "Suspend", "Resume", "Stop")
        }
        self.buttons["Start"].button_style = "primary"
        self.status, self.figures, self.sheet, self.note = (widgets.HTML() for _ in range(4))
        self.curve, self.file = widgets.Image(), FileBox()
        self.save, self.play = (
            self.button("Save", self._save),
            self.button("Play with it", self._play),
        )
        self.table: PlayWidget | None = None
        self._keep = row(self.file, self.save, self.play)
        result = [row(*self.buttons.values()), self.errors, self.status, self.figures, self.curve]
        self.lay_out(
            styled(widgets.VBox(list(self.controls.values())), "ttt-side"),
            styled(widgets.VBox([*result, self._keep, self.note]), "ttt-result"),
            styled(self.sheet, "bj-wide"),
        )

    def redraw(self) -> list[str]:
        for name, control in self.controls.items():
            control.disabled = self.state in (TRAINING, SUSPENDED)
            show_if(control, ONLY_FOR.get(name) in (None, self.controls["choice"].value))
        for text, button in self.buttons.items():
            dim(button, not self._allows(text))
        self.status.value = f'<div role="status" class="ttt-turn">{self.state}</div>'
        self.note.value = escape(self._saved)
        show_if(self.sheet, self.table is None)
        show_if(self.curve, self.run is not None)
        show_if(self._keep, self.run is not None and self.state != TRAINING)
        return [self._problem] * bool(self._problem)

    def _allows(self, text: str) -> bool:
        busy = self.state in (TRAINING, SUSPENDED)
        allowed = {"Start": not busy, "Suspend": self.state == TRAINING, "Stop": busy}
        return allowed.get(text, self.state == SUSPENDED)

    def press(self, text: str) -> None:
        if not self._allows(text):
            return
        if text == "Start":
            values = {name: _read(name, control) for name, control in self.controls.items()}
            self._settings = replace(self._settings, **values)
            self._training = cache(partial(Training, self._settings))  # the worker may compile
            self.run, self._problem, self.figures.value, self.sheet.value = None, "", "", ""
        if text in ("Start", "Resume"):
            self._put_below(None)
        self.state, self._saved = {"Suspend": SUSPENDED, "Stop": STOPPED}.get(text, TRAINING), ""
        self.worker = None  # which tells a running one to end
        if self.state == TRAINING:
            self.worker = threading.Thread(target=self._work, args=[self._training], daemon=True)
            self.worker.start()

    def _work(self, get_training: Callable[[], Training]) -> None:
        def if_wanted(action: Callable[[], None]) -> None:
            self.act(lambda: action() if self.worker is threading.current_thread() else None)

        with self._working:
            try:
                while self.worker is threading.current_thread():
                    training = get_training()
                    wanted = min(MOST_HANDS, max(FEWEST_HANDS, int(GROWTH * training.hands)))
                    goal = min(training.settings.games, training.hands + wanted)
                    while training.hands < goal and self.worker is threading.current_thread():
                        training.advance(goal - training.hands)
                    run = training.run()
                    if_wanted(partial(self._show, run, training.share_won, _picture(run)))
            except Exception as error:
                if_wanted(partial(self._fail, error))

    def _show(self, run: Run, share_won: float, picture: bytes) -> None:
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
            self.state, self.worker = FINISHED, None

    def _fail(self, error: Exception) -> None:
        self.state, self.worker, self._problem = STOPPED, None, problem_text(error)

    def _save(self) -> None:
        if self.run:
            if (path := self.file.path).exists():
                raise InputError(f"{path} is there already. Choose another name.")
            self.run.policy.save(path)
            self._saved = f"Saved as {path.resolve()}."

    def _play(self) -> None:
        if self.run:
            rules = rules_of(self.run.settings.dealer_stands, self.run.settings.natural_wins)
            self._put_below(PlayWidget(Table(rules, self.run.policy)))

    def _put_below(self, table: PlayWidget | None) -> None:
        """The table takes the place of the Q-values, or it would be far out of sight."""
        self.table = table
        self.view.children = [*self.view.children[:2], *([table.view] if table else [])]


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
    """A typed value means what it would mean in settings.toml."""
    if not isinstance(control, widgets.Text):
        return control.value
    try:
        return parse(f"{name} = {control.value.strip()}", KINDS)[name]
    except InputError as error:
        if "could mean" in str(error):
            raise InputError(f"{name}: {str(error).partition(': ')[2]}") from None
        return control.value  # which the settings refuse, with what is allowed


def _picture(run: Run) -> bytes:
    return quick_png(plot_learning(run), left=0.11, right=0.98, bottom=0.21, top=0.98, hspace=0.12)

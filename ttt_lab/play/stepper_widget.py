"""The widget that steps through a learner's training games."""

from functools import partial
from pathlib import Path

import ipywidgets as widgets

from ttt_core.learning.learner_source import name_of
from ttt_lab.play.controls import dim, let_repeat
from ttt_lab.play.panel import Panel, html, row, styled
from ttt_lab.play.step_markup import as_html
from ttt_lab.play.stepper import Stepper

MORE = 1000  # games
OPPONENTS = {"random": "a random opponent", "self": "itself"}


class StepperWidget(Panel):
    def __init__(self, stepper: Stepper) -> None:
        super().__init__()
        self.stepper = stepper
        self.status, self.step = widgets.HTML(), widgets.HTML()
        self.back = self.button("Back", partial(stepper.go, -1), "Look at the step before")
        self.forward = self.button("Next step", partial(stepper.go, 1))
        self.forward.button_style = "primary"
        self.next_game = self.button("Next game", stepper.next_game)
        let_repeat(self.back, self.forward, self.next_game)
        self.train = self.button(f"Train {MORE:,} games more", self._train)
        self.restart = self.button("Start again", stepper.restart, "With an untrained learner")
        # The buttons come first, so that they stay under the pointer when the text grows.
        buttons = row(self.back, self.forward, self.next_game, self.train, self.restart)
        parts = [buttons, self.status, self.step, self.errors]
        self.lay_out(styled(widgets.VBox(parts), "ttt-stepper"))

    def redraw(self) -> list[str]:
        stepper, updates = self.stepper, self.stepper.updates
        name = name_of(stepper.settings.learner)
        heading, detail = f"{name} has stopped", ""
        if updates:
            heading = f"Game {stepper.game:,}, step {stepper.at + 1} of {len(updates)}"
            opponent = stepper.settings.opponent_name
            detail = (
                f"{name} plays {updates[stepper.at].board.to_move} against "
                f"{OPPONENTS.get(opponent, Path(opponent).name)}, with ε = {stepper.epsilon:g}"
            )
        self.status.value = html("status", heading, detail)
        self.step.value = as_html(updates[stepper.at]) if updates else ""
        dim(self.back, stepper.at == 0)
        dim(self.forward, stepper.at + 1 >= len(updates))
        for button in (self.next_game, self.train):
            dim(button, bool(stepper.failure))
        return [stepper.failure] if stepper.failure else []

    def _train(self) -> None:
        self.status.value = html("status", "Training…")
        self.stepper.next_game(MORE)

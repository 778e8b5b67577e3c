"""The widget that steps through an episode."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import ipywidgets as widgets

from ttt_lab.play.controls import dim, let_repeat
from ttt_lab.play.panel import Panel, html, row, styled
from ttt_lab.plots.style import quick_png
from ttt_lab.support.templates import templates_in
from ttt_lab.support.wording import count, signed
from ttt_studies.ppo.drawing import picture
from ttt_studies.ppo.drawing_key import key_alone
from ttt_studies.ppo.episodes import EpisodeStep, play
from ttt_studies.ppo.tasks.task import Task

TEMPLATES = templates_in(Path(__file__).parent)
CSS = """
.ppo { width: 100%; gap: 6px; }
.ppo .ttt-row { max-width: 760px; }
.ppo-scene { flex-flow: row wrap; gap: 8px 24px; align-items: flex-start; }
.ppo-scene img { max-width: 100%; margin: 0; align-self: flex-start; }
.ppo-chances :is(td, th) { padding: 2px 8px; text-align: left; white-space: nowrap; }
.ppo-chances meter { width: 80px; margin-right: 6px; }
.ppo-taken { font-weight: 700; }
"""


class EpisodeWidget(Panel):
    def __init__(self, task: Task, policies: Mapping[str, Any], seed: int) -> None:
        super().__init__(CSS)
        self._task, self._policies, self._seed = task, policies, seed
        self.player = widgets.Dropdown(options=list(policies), description="Policy")
        self._controls = row(self.watched(self.player, lambda _: self._play()))
        self.status, self.chances, self.image = widgets.HTML(), widgets.HTML(), widgets.Image()
        self.back = self.button("Back", partial(self._go, -1))
        self.forward = self.button("Next step", partial(self._go, 1))
        self.forward.button_style = "primary"
        self.another = self.button("New episode", partial(self._play, 1))
        let_repeat(self.back, self.forward, self.another)
        self.key = widgets.Image(value=quick_png(key_alone(task)))
        self._play()
        parts = [
            row(self.back, self.forward, self.another),
            self._controls,
            self.status,
            styled(widgets.HBox([self.image, widgets.VBox([self.key, self.chances])]), "ppo-scene"),
            self.errors,
        ]
        self.lay_out(styled(widgets.VBox(parts), "ppo"))

    def redraw(self) -> list[str]:
        at, steps, task = self.at.value, self._steps, self._task
        margins = {
            "left": 0.01,
            "right": 0.99,
            "top": 0.99,
            "bottom": 0.2 if task.has_strength else 0.01,
        }
        self.image.value = quick_png(picture(task, self._episode.states[: at + 1]), **margins)
        heading, detail = f"Step {at} of {len(steps)}", ""
        if at == len(steps):
            heading = (
                f"{'Out of time' if self._episode.timed_out else 'Over'} after {count(at, 'step')}"
            )
        if at:
            last, total = steps[at - 1].reward, sum(step.reward for step in steps[:at])
            detail = f"Last reward {signed(last, '.3g')}; in all {signed(total, '.3g')}"
        self.status.value = html("status", heading, detail)
        self.chances.value = _table(task, steps[at]) if at < len(steps) else ""
        dim(self.back, at == 0)
        dim(self.forward, at == len(steps))
        return []

    def _go(self, steps: int) -> None:
        self.at.value += steps  # the slider keeps it in range

    def _play(self, further: int = 0) -> None:
        self._seed = (self._seed + further) % 2**64
        self._episode, self._steps = play(self._task, self._policies[self.player.value], self._seed)
        # Each episode gets a new slider, since the End key goes to a slider's first maximum.
        old = self._controls.children[1:]
        self.at = widgets.IntSlider(
            max=len(self._steps), description="Step", continuous_update=False
        )
        self._controls.children = [self.player, self.watched(self.at, lambda _: None)]
        for slider in old:
            slider.close()


class ActionRow(NamedTuple):
    action: str
    chances: list[tuple[float, bool]]  # for each agent, with whether it takes this action next
    strength: str  # empty if the task has none


def _table(task: Task, step: EpisodeStep) -> str:
    headings = ["Triangle", "Square"] if task.agents == 2 else ["The die" if task.die else "Chance"]
    if task.has_strength:
        headings.append("Strength")
    rows = []
    for kind, action in enumerate(task.actions):
        chances = list(zip(step.answers[0, :, kind], step.kinds == kind, strict=True))
        rows.append(ActionRow(action, chances, _strength(step, kind) if task.has_strength else ""))
    return TEMPLATES.get_template("widget.html").render(headings=headings, rows=rows)


def _strength(step: EpisodeStep, kind: int) -> str:
    mean, spread = step.answers[1:, 0, kind]
    text = f"{signed(mean, '.2f')} ± {spread:.2f}"
    if step.kinds[0] == kind:
        text += f", drawn {signed(step.strengths[0], '.2f')}"
    return text

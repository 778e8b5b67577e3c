"""The widget that steps through an episode."""

from collections.abc import Mapping
from functools import partial
from html import escape
from typing import Any

import ipywidgets as widgets

from ttt_lab.play.controls import dim
from ttt_lab.play.panel import Panel, row, styled
from ttt_lab.plots.style import quick_png
from ttt_lab.support.wording import count, signed
from ttt_studies.ppo.drawing import picture
from ttt_studies.ppo.episodes import EpisodeStep, play
from ttt_studies.ppo.tasks.task import Task

CSS = """
.ppo { width: 100%; gap: 6px; }
.ppo .ttt-row { max-width: 760px; }
.ppo-scene { flex-flow: row wrap; gap: 8px 24px; align-items: flex-start; }
.ppo-scene img { max-width: 100%; margin: 0; }
.ppo-chances :is(td, th) { padding: 2px 8px; text-align: left; white-space: nowrap; }
.ppo-chances meter { width: 80px; margin-right: 6px; }
.ppo-taken { font-weight: 700; }
"""


class EpisodeWidget(Panel):
    def __init__(self, task: Task, policies: Mapping[str, Any], seed: int) -> None:
        super().__init__(CSS)
        self._task, self._policies, self._seed = task, policies, seed
        self.player = widgets.Dropdown(options=list(policies), description="Policy")
        self.at = widgets.IntSlider(description="Step", continuous_update=False)
        self.status, self.chances, self.image = widgets.HTML(), widgets.HTML(), widgets.Image()
        self.back = self.button("Back", partial(self._go, -1))
        self.forward = self.button("Next step", partial(self._go, 1))
        self.forward.button_style = "primary"
        self.another = self.button("New episode", partial(self._play, 1))
        self._play()
        parts = [
            row(self.back, self.forward, self.another),
            row(self.watched(self.player, lambda _: self._play()), self.watched(self.at, id)),
            self.status,
            styled(widgets.HBox([self.image, self.chances]), "ppo-scene"),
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
        heading = f'<span class="ttt-turn">{heading}</span>'
        self.status.value = f'<div role="status">{heading} {detail}</div>'
        self.chances.value = _table(task, steps[at]) if at < len(steps) else ""
        dim(self.back, at == 0)
        dim(self.forward, at == len(steps))
        return []

    def _go(self, steps: int) -> None:
        self.at.value += steps  # the slider keeps it in range

    def _play(self, further: int = 0) -> None:
        self._seed = (self._seed + further) % 2**64
        self._episode, self._steps = play(self._task, self._policies[self.player.value], self._seed)
        self.at.value, self.at.max = 0, len(self._steps)


def _table(task: Task, step: EpisodeStep) -> str:
    """Each action's chance, with a mark on the one that comes next."""
    names = ["Triangle", "Square"] if task.agents == 2 else ["The die" if task.die else "Chance"]
    if task.has_strength:
        names.append("Strength")
    rows = ["".join(f"<th>{heading}</th>" for heading in ["Action", *names])]
    for kind, action in enumerate(task.actions):
        cells = [f"<td>{escape(action)}</td>"]
        for chance, taken in zip(step.answers[0, :, kind], step.kinds == kind, strict=True):
            look, mark = (' class="ppo-taken"', " ◀ next") if taken else ("", "")
            cells.append(f'<td{look}><meter value="{chance:.3f}"></meter>{chance:.0%}{mark}</td>')
        if task.has_strength:
            mean, spread = step.answers[1:, 0, kind]
            drawn = f", drawn {signed(step.strengths[0], '.2f')}" if step.kinds[0] == kind else ""
            cells.append(f"<td>{signed(mean, '.2f')} ± {spread:.2f}{drawn}</td>")
        rows.append("".join(cells))
    return f'<table class="ppo-chances">{"".join(f"<tr>{each}</tr>" for each in rows)}</table>'

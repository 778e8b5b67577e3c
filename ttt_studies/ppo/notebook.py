"""What the four notebooks call, as `study`. See docs/ppo.md."""

import math
import textwrap
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from IPython.display import display
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, MaxNLocator

from ttt_core.support.errors import InputError, choose, expect
from ttt_lab.notebook.seeds import Comparison
from ttt_lab.plots.style import BLUE, INK, in_our_style, new_figure
from ttt_lab.support.errors import check_labelled
from ttt_lab.support.estimates import Estimate, mean
from ttt_lab.support.wording import count, decimals
from ttt_studies.ppo.drawing import draw
from ttt_studies.ppo.drawing_key import add_key
from ttt_studies.ppo.episodes import play
from ttt_studies.ppo.tasks.task import Task

__all__ = ["draw_episodes", "gains", "lead", "plot_runs", "signed", "step_through"]

KEY_HEIGHT = 0.35  # inches


def step_through(task: Task, policies: Mapping[str, Any], seed: int = 0) -> None:
    """Show the widget that steps through episodes of these policies; None plays at random."""
    from ttt_studies.ppo.widget import EpisodeWidget  # a build never needs ipywidgets

    if not isinstance(policies, Mapping) or not policies:
        raise InputError('Give the policies as a dictionary, such as {"mine": run.policy}.')
    for policy in policies.values():  # a misfit is refused now, and not on a click
        play(task, policy, seed)
    display(EpisodeWidget(task, {str(k): v for k, v in policies.items()}, seed).view)


@in_our_style
def draw_episodes(panels: Mapping[str, tuple[Any, ...]], seed: int = 0) -> Figure:
    """For each title, one whole episode of a task and a policy, and perhaps a seed of its own."""
    pairs = list(panels.values()) if isinstance(panels, Mapping) else []
    if not 1 <= len(pairs) <= 12 or not all(
        isinstance(x, tuple) and len(x) in (2, 3) for x in pairs
    ):
        raise InputError('Give from 1 to 12 panels, such as {"mine": (task, run.policy)}.')
    episodes = [play(task, policy, own[0] if own else seed)[0] for task, policy, *own in pairs]
    is_wide = any(episode.task.has_strength for episode in episodes)
    columns = 1 if is_wide else min(len(pairs), 4)
    rows = math.ceil(len(pairs) / columns)
    height = 0.3 + 0.8 * rows if is_wide else rows * (0.45 + 6 / max(3, columns))
    figure = new_figure(height + KEY_HEIGHT)
    if is_wide:  # or a title would seem to belong to the panel above it
        figure.set_layout_engine("constrained", h_pad=0.1)
    else:  # the usual layout would push the titles of square panels over the edge
        figure.set_layout_engine("compressed")
    for n, (title, episode) in enumerate(zip(panels, episodes, strict=True), 1):
        draw(axes := figure.add_subplot(rows, columns, n), episode.task, episode.states)
        length = "out of time" if episode.timed_out else count(len(episode.states) - 1, "step")
        axes.set_title(f"{title}{': ' if is_wide else chr(10)}{length}", parse_math=False)
        axes.tick_params(labelbottom=n == len(pairs))
    if is_wide:
        axes.set_xlabel("Cell")
    add_key(figure, [episode.task for episode in episodes])
    return figure


@in_our_style
def plot_runs(rows: Mapping[str, Comparison]) -> Figure:
    """Every run's share of the optimum, with a row for each task and a panel for each set-up.

    Most runs end near 0 or near 1, so a band around their mean would lie where few of them are.
    """
    check_labelled(rows, Comparison)
    labels = list(dict.fromkeys(label for runs in rows.values() for label in runs.labels))
    figure = new_figure(0.85 + 1.05 * len(rows))
    panels = figure.subplots(len(rows), len(labels), sharex=True, sharey=True, squeeze=False)
    for (task, runs), row in zip(rows.items(), panels, strict=True):
        row[0].set_ylabel(task, parse_math=False)
        for label in runs.labels:
            axes, histories = row[labels.index(label)], runs.histories(label)
            for history in histories:
                axes.plot(history.steps, history.share_of_optimum, color=BLUE, lw=0.6, alpha=0.5)
            means = [each.value for each in runs.curve(label, "share_of_optimum")]
            axes.plot(histories[0].steps, means, color=INK, linewidth=1.6)
    for label, axes in zip(labels, panels[0], strict=True):
        axes.set_title(textwrap.fill(label, 72 // len(labels)), size=9.5, parse_math=False)
    axes.set(ylim=(-0.05, 1.05), yticks=[0, 0.5, 1])  # all panels share these
    axes.xaxis.set_major_locator(MaxNLocator(2))
    axes.xaxis.set_major_formatter(EngFormatter(sep=""))
    figure.supxlabel("Steps", size=10.5)
    figure.supylabel("Share of the optimum", size=10.5)
    return figure


def gains(runs: Comparison, column: str, over: str, labels: Iterable[str]) -> dict[str, Estimate]:
    """How far each set-up's final value lies above that of `over`, seed by seed.

    The intervals allow for the number of labels.
    """

    def final(label: str) -> Estimate:
        histories: list[Any] = runs.histories(label)
        values = [choose(each, column, "column").iloc[-1] for each in histories]
        return mean(np.array(values, float), runs.seeds(label))

    expect(runs, Comparison, "Give the result of nb.over_seeds")
    labels = [labels] if isinstance(labels, str) else list(labels)
    base = final(over)
    return {label: final(label).minus(base, comparisons=len(labels)) for label in labels}


def lead(runs: Comparison, measure: str, label: str, over: str, comparisons: int = 1) -> Estimate:
    """How far one set-up lies above another, seed by seed, as one of so many comparisons."""
    expect(runs, Comparison, "Give the result of nb.over_seeds")
    one, other = runs.estimate(label, measure), runs.estimate(over, measure)
    return one.minus(other, comparisons=comparisons)


def signed(difference: Estimate, places: int = 2) -> str:
    """For a table, such as "+0.10 (−0.02 to +0.22)"."""

    def spelled(value: float) -> str:
        return ("+" if round(value, places) > 0 else "") + decimals(value, places)

    return expect(difference, Estimate, "Give an estimate").formatted(spelled)

"""Exploitability against the work done, which is counted in visits to histories."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from ttt_core.support.errors import InputError
from ttt_lab.plots.bands import curve
from ttt_lab.plots.style import GREY, in_our_style, new_figure
from ttt_lab.support.errors import check_labelled
from ttt_lab.support.estimates import Estimate, Seeds, means
from ttt_lab.support.wording import capitalised

TINY = 1e-12  # stands for an exploitability of 0, which has no logarithm


class WorkCurve(NamedTuple):
    visits: list[float]
    exploitability: list[Estimate]


def work_curve(histories: Sequence[pd.DataFrame], seeds: Seeds = None) -> WorkCurve:
    """The mean of runs that have the columns "visits" and "exploitability"."""
    has_columns = [{"visits", "exploitability"} <= set(run) for run in histories]
    if not all(has_columns) or len(set(map(len, histories))) != 1:
        raise InputError('Give runs of one length, with the columns "visits" and "exploitability".')
    visits = np.mean([run["visits"] for run in histories], axis=0)
    return WorkCurve(visits.tolist(), means([run["exploitability"] for run in histories], seeds))


def visits_to_reach(work: WorkCurve, level: float) -> float | None:
    """When the curve is first this low, if ever. Between two points, it is read off a log plot."""
    log_visits = np.log(work.visits)
    log_grades = np.log([max(each.value, TINY) for each in work.exploitability])
    log_level = np.log(max(level, TINY))
    if log_grades.min() > log_level:
        return None
    first = int(np.argmax(log_grades <= log_level))
    if first == 0:
        return work.visits[0]
    ends = [first, first - 1]
    return float(np.exp(np.interp(log_level, log_grades[ends], log_visits[ends])))


@in_our_style
def plot_work(games: Mapping[str, Mapping[str, WorkCurve]], random: Mapping[str, float]) -> Figure:
    """A panel for each game, with each method's curve and random play's exploitability."""
    check_labelled(games, Mapping)
    figure = new_figure(2.9)
    panels = figure.subplots(1, len(games), sharey=True, squeeze=False)[0]
    for axes, (title, methods) in zip(panels, games.items(), strict=True):
        for look, (label, work) in enumerate(methods.items()):
            curve(axes, work.visits, work.exploitability, look, label)
        axes.axhline(random[title], color=GREY, linewidth=0.6, label="Random play", zorder=0)
        axes.set(xscale="log", yscale="log", title=capitalised(title), xlabel="Histories visited")
        axes.minorticks_off()
    panels[0].set_ylabel("Exploitability")
    keys = panels[0].get_legend_handles_labels()
    figure.legend(*keys, loc="outside lower center", ncols=5, columnspacing=1.0)
    return figure

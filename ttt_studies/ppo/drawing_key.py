"""The key to each task's picture."""

import math
from collections.abc import Iterable
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from ttt_lab.plots.style import BLUE, GREEN, INK, ORANGE, in_our_style, new_figure
from ttt_studies.ppo.drawing import GOLD, ROCK, key_outline
from ttt_studies.ppo.tasks.doorkey import DoorKey
from ttt_studies.ppo.tasks.dungeons import Dungeons
from ttt_studies.ppo.tasks.pounce import Pounce
from ttt_studies.ppo.tasks.task import Task

SPACING: dict[str, Any] = {"columnspacing": 1.2, "handlelength": 1.4, "handletextpad": 0.5}


def add_key(figure: Figure, tasks: Iterable[Task]) -> None:
    """Below a figure's panels, with each symbol once."""
    symbols = {label: symbol for task in tasks for label, symbol in _symbols(task).items()}
    columns = len(symbols) if len(symbols) <= 6 else 5
    figure.legend(symbols.values(), symbols, loc="outside lower center", ncols=columns, **SPACING)


@in_our_style
def key_alone(task: Task) -> Figure:
    symbols = _symbols(task)
    figure = new_figure(0.1 + 0.22 * math.ceil(len(symbols) / 2), 2.9)
    figure.legend(symbols.values(), symbols, loc="center left", ncols=2, borderpad=0, **SPACING)
    return figure


def _symbols(task: Task) -> dict[str, Artist]:
    start, trail = _mark("o", "white", mec=BLUE, ms=5), Line2D([], [], color=BLUE, linewidth=1)
    wall, goal = _mark("s", ROCK), _mark("*", GREEN, ms=11)
    if isinstance(task, DoorKey):
        key = np.vstack([key_outline(), key_outline()[:1]]) * (1, -1)
        return {
            "agent": _mark(">", BLUE),
            "start": start,
            "trail": trail,
            "its view": Line2D([], [], color=ORANGE, linestyle="--", linewidth=1),
            "key": _mark(key, GOLD, mec=INK, ms=13),
            "key at first": _mark(key, GOLD, mec=INK, ms=13, alpha=0.3),
            "door (• if locked)": _mark("s", GOLD, mec=INK),
            "open door": _mark([(-5, -1), (5, -1), (5, 1), (-5, 1), (-5, -1)], GOLD, mec=INK),
            "goal": goal,
            "wall": wall,
        }
    if isinstance(task, Dungeons):
        agent = _mark("o", BLUE)
        return {"agent": agent, "start": start, "trail": trail, "stairs": goal, "rock": wall}
    if isinstance(task, Pounce):
        return {
            "one predator": _mark("^", BLUE),
            "the other": _mark("s", ORANGE),
            "prey": _mark("o", GREEN),
            "start (hollow)": _mark("o", "white", mec=INK, ms=5),
            "trail": Line2D([], [], color=INK, linewidth=1),
        }
    return {
        "agent": _mark("o", BLUE),
        "move": trail,
        "fall": _mark("X", ORANGE),
        "ledge": wall,
        "far side": _mark("s", GREEN),
    }


def _mark(shape: Any, colour: str, **look: Any) -> Line2D:
    look = {"ms": 8, "mew": 0.6} | look
    return Line2D([], [], linestyle="", marker=shape, color=colour, **look)

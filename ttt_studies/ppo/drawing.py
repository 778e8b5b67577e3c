"""A picture of each task, with the trail of an episode so far."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure
from matplotlib.patches import Polygon, Rectangle

from ttt_core.support.arrays import Array
from ttt_lab.plots.style import BLUE, GREEN, INK, ORANGE, new_figure
from ttt_studies.ppo.tasks import doorkey, dungeons, ledges
from ttt_studies.ppo.tasks.pounce import Pounce
from ttt_studies.ppo.tasks.task import Task

ROCK, GOLD = "#707070", "#f0c040"


def picture(task: Task, states: Sequence[int]) -> Figure:
    """That alone, filling its figure."""
    figure = new_figure(*((1.3, 6) if isinstance(task, ledges.Ledges) else (2.8, 2.8)))
    draw(figure.add_subplot(), task, states)
    return figure


def draw(axes: Axes, task: Task, states: Sequence[int]) -> None:
    """The last of the states, and the way that led there."""
    trail = np.array(states)
    if isinstance(task, doorkey.DoorKey):
        _doorkey(axes, task, trail)
    elif isinstance(task, dungeons.Dungeons):
        _dungeon(axes, task, trail)
    elif isinstance(task, Pounce):
        _pounce(axes, task, trail)
    else:
        _ledges(axes, trail)


def _doorkey(axes: Axes, task: doorkey.DoorKey, trail: Array) -> None:
    size, scenes, now = task.size, task.scenes(trail), task.scenes(trail[-1:])
    _floor(axes, task.content(now, np.arange(size**2)).reshape(size, size) != doorkey.WALL)
    _goal(axes, size - 2, size - 2)
    y, x = divmod(now.doorway[0], size)
    width = 0.2 if now.door[0] == doorkey.OPEN else 1
    axes.add_patch(Rectangle((x - 0.5, y - 0.5), 1, width, facecolor=GOLD, edgecolor=INK, lw=0.5))
    if now.door[0] == doorkey.LOCKED:
        axes.plot(x, y, "o", color=INK, ms=3)
    _key(axes, divmod(scenes.key[0], size), alpha=0.3)  # where it lay at first
    path = np.stack(divmod(scenes.agent, size), axis=1)
    _trail(axes, path, BLUE)
    here, ahead = path[-1, ::-1], doorkey.HEADINGS[now.heading[0]]
    right = ahead[::-1] * (-1, 1)
    corners = here + np.array([(0.4, 0), (-0.3, 0.33), (-0.3, -0.33)]) @ [ahead, right]
    axes.add_patch(Polygon(corners, facecolor=BLUE, edgecolor="white", lw=0.5, zorder=4))
    is_carried = now.key[0] == doorkey.CARRIED
    _key(axes, path[-1] if is_carried else divmod(now.key[0], size), scale=1 - is_carried / 2)

    reach = task.shape[0]
    if not task.is_goal[trail[-1]]:
        box = [
            (a, b * reach / 2)
            for a, b in [(-0.5, -1), (-0.5, 1), (reach - 0.5, 1), (reach - 0.5, -1)]
        ]
        view = here + np.array(box) @ [ahead, right]
        axes.add_patch(Polygon(view, fill=False, edgecolor=ORANGE, linestyle="--", zorder=3))


def _dungeon(axes: Axes, task: dungeons.Dungeons, trail: Array) -> None:
    dungeon, is_floor = (
        task.dungeons[task.places[trail[0], 0]],
        np.zeros((dungeons.SIZE,) * 2, bool),
    )
    is_floor[*np.array(list(dungeon.floor)).T] = True
    _floor(axes, is_floor)
    _goal(axes, *dungeon.stairs)
    _trail(axes, task.places[trail, 1:], BLUE, "o")


def _pounce(axes: Axes, task: Pounce, trail: Array) -> None:
    _floor(axes, np.ones((task.size, task.size), bool))
    looks = [(BLUE, "^", (0.12, -0.18)), (ORANGE, "s", (0.12, 0.18)), (GREEN, "o", (-0.18, 0))]
    for cells, (colour, marker, shift) in zip(task.parted(trail), looks, strict=True):
        _trail(axes, task.places[cells] + shift, colour, marker)  # as cells may be shared


def _ledges(axes: Axes, trail: Array) -> None:
    edges = np.array([0, *np.ravel(ledges.GAPS), ledges.LENGTH + 3]).reshape(-1, 2)
    axes.broken_barh([(a - 0.5, b - a) for a, b in edges], (-1.6, 1.6), color=ROCK, linewidth=0)
    axes.broken_barh([(ledges.LENGTH - 0.5, 3)], (-1.6, 1.6), color=GREEN, linewidth=0)
    along = np.linspace(0, 1, 20)
    for a, b in pairwise(trail):
        height = 4 * along * (1 - along) * (b - a) ** 0.5
        axes.plot(a + (b - a) * along, height, color=BLUE, linewidth=1)
    fell = ledges.IS_GAP[trail[-1]]
    axes.plot(
        trail[-1], -0.6 if fell else 0.5, "X" if fell else "o", color=ORANGE if fell else BLUE
    )
    axes.set(xlim=(-2, ledges.LENGTH + 3), ylim=(-1.6, 6.2), yticks=[])
    axes.spines[["left", "bottom"]].set_visible(False)


def _floor(axes: Axes, is_floor: Array) -> None:
    edges = np.arange(len(is_floor) + 1) - 0.5
    look: dict[str, Any] = {"cmap": ListedColormap([ROCK, "white"]), "vmin": 0, "vmax": 1}
    axes.pcolormesh(edges, edges, is_floor, edgecolor="#b8b8b8", linewidth=0.3, **look)
    axes.set(aspect=1, xlim=edges[[0, -1]], ylim=edges[[-1, 0]], xticks=[], yticks=[])
    axes.spines[:].set_visible(True)


def _goal(axes: Axes, row: float, column: float) -> None:
    axes.add_patch(Rectangle((column - 0.5, row - 0.5), 1, 1, color=GREEN, alpha=0.7, lw=0))
    axes.text(column, row, "★", ha="center", va="center", color="white", family="DejaVu Sans")


def key_outline() -> Array:
    """[corner]: x and y, within a cell around 0."""
    turn = np.linspace(0.5, 2 * np.pi - 0.5, 14)
    bow = np.stack([0.18 * np.cos(turn) - 0.2, -0.18 * np.sin(turn)], axis=1)
    blade = [(0.14, 0.07), (0.14, 0.2), (0.38, 0.2), (0.38, -0.07)]
    return np.vstack([bow, blade])


def _key(axes: Axes, place: Any, scale: float = 1, alpha: float = 1) -> None:
    outline = key_outline() * scale + place[::-1]
    axes.add_patch(Polygon(outline, facecolor=GOLD, edgecolor=INK, lw=0.5, alpha=alpha, zorder=5))


def _trail(axes: Axes, path: Array, colour: str, marker: str = "") -> None:
    """`path[t]` is a row and a column. It wavers, so that a way which is walked again shows."""
    waver = 0.13 * np.sin(np.arange(len(path))[:, None] * (0.9, 1.3))
    axes.plot(*(path + waver).T[::-1], color=colour, linewidth=1, alpha=0.75, zorder=3)
    axes.plot(*path[0, ::-1], marker or "o", color=colour, mfc="white", ms=4, zorder=3)
    axes.plot(*path[-1, ::-1], marker=marker, color=colour, mec="white", mew=0.5, ms=8, zorder=4)

"""Learning curves, as the duel's experiments draw them."""

from collections.abc import Mapping, Sequence

from matplotlib.axes import Axes

from ttt_core.support.estimates import Estimate
from ttt_lab.plots.bands import count_axis, curve


def draw_stages(
    axes: Axes, games: Sequence[int], courses: Mapping[str, Sequence[Estimate]], measure: str
) -> None:
    for look, (label, course) in enumerate(courses.items()):
        curve(axes, games, course, look, label)
    count_axis(axes, "Training games")
    axes.set(ylabel=measure, xticks=games)
    axes.figure.legend(loc="outside right center")

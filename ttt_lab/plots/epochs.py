"""The epoch axis, and a second panel for the first epochs, where a run makes its climb."""

from collections.abc import Sequence
from typing import Literal

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from ttt_lab.support.wording import count

FEWEST_SHOWN = 10  # epochs
LONGEST_SHARE = 0.2  # of all epochs: a longer climb can be read in the main panel
SMALLEST_RISE = 0.1  # in the exact score; less is no climb
STEPS = [1, 2, 5, 10]
SHADE = "#efefef"


def epoch_axis(axes: Axes, gaps: int | Literal["auto"] = "auto") -> None:
    """With at most so many gaps between its ticks."""
    axes.set_xlabel("Epoch")
    axes.xaxis.set_major_locator(MaxNLocator(gaps, integer=True, steps=STEPS, min_n_ticks=1))


def first_epochs(histories: Sequence[pd.DataFrame]) -> int:
    """A round number of epochs that holds every climb that the main panel squeezes."""
    last = int(max(history["epoch"].iloc[-1] for history in histories))
    ends = [end for end in map(_end_of_climb, histories) if 0 < end <= LONGEST_SHARE * last]
    needed = max(FEWEST_SHOWN, max(ends, default=last // 10))
    choices = (n * 10**power for power in range(9) for n in (10, 15, 20, 25, 30, 40, 50, 75))
    return min(last, next(n for n in choices if n >= needed))


def mark_first_epochs(whole: Axes, early: Axes, first: int) -> None:
    """Shade the part of the main panel that the second one enlarges, and that panel too."""
    whole.axvspan(0, first, color=SHADE, linewidth=0, zorder=0)
    early.axvspan(0, first, color=SHADE, linewidth=0, zorder=0)
    early.set_title(f"The first {count(first, 'epoch')}", pad=3)


def _end_of_climb(history: pd.DataFrame) -> int:
    """The first epoch that is 95% of the way to the run's final level; 0 if it never rose."""
    scores = history["expected_score"].to_numpy()
    rise = np.median(scores[len(scores) * 3 // 4 :]) - scores[0]
    if rise < SMALLEST_RISE:
        return 0
    return int(history["epoch"].iloc[int(np.argmax(scores >= scores[0] + 0.95 * rise))])

"""Work that a kernel does for the build before its first notebook. The results are kept on disk.

A kernel loads Numba and the game in any case. So the build itself, which then finds these results
ready, saves the time and the memory of loading them too. A kernel imports this module, so it must
not import nbformat, which can take a second.
"""

from collections.abc import Callable
from typing import NamedTuple

from ttt_lab.report.board import board_for
from ttt_lab.report.passages import method_of
from ttt_lab.settings_file import settings_in
from ttt_lab.support.project import current_project


class Errands(NamedTuple):
    urgent: Callable[[], None]  # the first kernel does this, and no cell runs before it has
    then: Callable[[], object]  # the build does this next, whether or not that succeeded
    spare: Callable[[], None]  # the other kernel does this meanwhile
    idle: Callable[[], None] = lambda: None  # the build does this while it waits for the first


def probe_the_learners() -> None:
    method_of(settings_in(current_project()))


def train_the_agents() -> None:
    from ttt_lab.notebook import part3

    settings = settings_in(current_project())
    if 3 in settings.report.parts:
        part3()  # first, so that a first build's two kernels compile different functions
    board_for(settings.training)

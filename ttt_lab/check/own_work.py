"""Which classes of a project are its author's, and the check that suits each."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from ttt_core.game.names import is_in_a_file
from ttt_core.games import TIC_TAC_TOE
from ttt_core.learning.settings import Kind, game_of, has_simulator
from ttt_core.support.errors import InputError
from ttt_core.support.user_source import SourceError, class_in
from ttt_lab.check.learner import check as check_learner
from ttt_lab.check.result import Check
from ttt_lab.check.simulator import SimulatorCheck, check_simulator
from ttt_lab.settings_file import SettingsFile


def own_classes(file: SettingsFile) -> dict[str, str]:
    """The name of the "simulator", the "learner" and the "network", for those that it has."""
    names = {
        "simulator": file.training.game if has_simulator(file.training) else "",
        "learner": file.training.learner,
        "network": file.network.learner if 3 in file.report.parts else "",
    }
    return {role: name for role, name in names.items() if is_in_a_file(name)}


def playable(settings: Kind) -> Kind:
    """A simulator that isn't right yet holds up no learner: the course's game stands in for it."""
    try:
        game_of(settings)
    except InputError:
        return replace(settings, game=settings.course_game or settings.game)
    return settings


def check(
    learner: Any, options: Mapping[str, Any] | None = None, game: Any = None
) -> Check | SimulatorCheck:
    """Probe a learner, or hold a page of rules against a game. That is tic-tac-toe by default."""
    if is_page_of_rules(learner):
        return check_simulator(learner, game or TIC_TAC_TOE)
    return check_learner(learner, options, game)


def is_page_of_rules(work: Any) -> bool:
    """Whether a class, or the name of one in a file, means rules and not a learner."""
    return _has(work, "moves") and not _has(work, "learn")


def _has(work: Any, method: str) -> bool:
    try:
        return hasattr(class_in(work, method) if is_in_a_file(work) else work, method)
    except SourceError:
        raise
    except InputError:  # the file has no such class, or several
        return False

"""The report's own tables in settings.toml. docs/settings.md describes them."""

import datetime
from dataclasses import dataclass

from ttt_core.support.ranges import EPOCHS, FRACTION
from ttt_core.support.rules import SWITCH, TEXT, Checked, Rule, one_of, setting, whole
from ttt_lab.support.rules import list_of
from ttt_lab.support.seeds import SEEDS
from ttt_lab.support.wording import capitalised

DATE = Rule("a date, or text in quotes", lambda v: isinstance(v, str | datetime.date), str)
_ANY_PARTS = list_of(whole(1, 3), 3)
PARTS = Rule(
    "[1], [1, 2], [1, 3] or [1, 2, 3]",
    lambda v: _ANY_PARTS.accepts(v) and 1 in v,
    _ANY_PARTS.convert,
)


FEW_SEEDS = 6
USUAL_TITLE = "Learning Tic-Tac-Toe by Q-Learning"


def title_for(game: str) -> str:
    """The usual title, for a game with this one."""
    words = [x if x in ("a", "and", "on", "of", "with") else capitalised(x) for x in game.split()]
    name = " ".join(words).replace("Tic-tac-toe", "Tic-Tac-Toe")
    return f"Learning {name} by Q-Learning"


def _seeds(usual: int) -> int:
    """A learner in plain Python is some fifty times as slow as the compiled one."""
    return setting(usual, SEEDS, "training", lambda part_1: FEW_SEEDS if part_1.learner else usual)


@dataclass(frozen=True, kw_only=True)
class Report(Checked):
    title: str = setting(USUAL_TITLE, TEXT)  # if it stays so, it follows the game
    author: str = setting("", TEXT)
    course: str = setting("", TEXT)
    date: str = setting("", DATE)
    parts: tuple[int, ...] = setting((1, 2, 3), PARTS)
    paper: str = setting("a4", one_of("a4", "letter"))
    font: str = setting("", TEXT)  # for scripts that the bundled fonts lack
    exercise: bool = setting(False, SWITCH)  # the Part 1 agent must be the author's own learner


@dataclass(frozen=True, kw_only=True)
class Exploration(Checked):
    epsilon: tuple[float, ...] = setting((0.0, 0.5), list_of(FRACTION, 4))
    epsilon_step: tuple[float, ...] = setting((0.0, 0.05), list_of(FRACTION, 4))
    epsilon_every: tuple[int, ...] = setting((2, 100), list_of(EPOCHS, 4))
    seeds: int = _seeds(20)


@dataclass(frozen=True, kw_only=True)
class LearningRates(Checked):
    rates: tuple[float, ...] = setting((0.1, 0.4, 0.7, 1.0), list_of(FRACTION, 8))
    seeds: int = _seeds(100)


@dataclass(frozen=True, kw_only=True)
class Appendix(Checked):
    seeds: int = _seeds(20)


@dataclass(frozen=True, kw_only=True)
class NetworkComparison(Checked):
    seeds: int = setting(6, SEEDS)

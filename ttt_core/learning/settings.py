"""Everything that decides a training run."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, NoReturn, Self

from ttt_core.learning.learner_source import InFile, read
from ttt_core.learning.settings_file import Loadable
from ttt_core.support.errors import InputError, choose
from ttt_core.support.ranges import EPOCHS, FRACTION, SEED, VALUE
from ttt_core.support.rules import SWITCH, Rule, one_of, setting, whole

# Each preset's differences from the defaults.
PRESETS: dict[str, dict[str, Any]] = {
    "textbook": {"initial_q": 0, "reward_loss": -1, "symmetry": False},
    "optimal": {
        "learning_rate": 1,
        "learning_rate_decay": 0.75,
        "discount": 1,
        "epsilon": 1,
        "epsilon_step": 0.005,
        "epsilon_every": 1,
        "epochs": 100,
        "episodes_per_epoch": 10_000,
        "reward_loss": -10,
        "initial_q": 0,
    },
    "self-play": {
        "opponent": "self",
        "learning_rate": 1,
        "epsilon": 0.6,
        "epsilon_step": 0,
        "epochs": 100,
        "episodes_per_epoch": 100,
        "initial_q": 0,
    },
}


class Options(dict[str, Any]):
    """A learner's keywords. Like the rest of the settings, they can be hashed and not changed."""

    def __hash__(self) -> int:  # type: ignore[override]
        return hash(frozenset(self))

    def __reduce__(self) -> tuple[Any, ...]:
        return Options, (dict(self),)

    def __setitem__(self, name: str, value: object) -> NoReturn:
        raise InputError("Settings can't be changed. Use dataclasses.replace(settings, options=…).")


def _plain(value: Any) -> Any:
    """As Python's own types, which a file can hold; NumPy's come from `linspace` and the like."""
    value = value.tolist() if hasattr(value, "tolist") else value
    if isinstance(value, list | tuple):
        return list(map(_plain, value))
    if not isinstance(value, int | float | str | None):
        raise InputError(f"An option is a number, text, true, false or a list, not {value!r:.60}.")
    return value


LEARNER = Rule(
    'a class (not an instance of one), or text such as "learner.py:QLearner"',
    lambda v: isinstance(v, type | str | None),
    lambda v: v.strip() if type(v) is str else v or "",
)
OPTIONS = Rule(
    "a table of names and values",
    lambda v: isinstance(v, Mapping) and all(isinstance(name, str) for name in v),
    lambda v: Options({name: _plain(value) for name, value in v.items()}),
)


@dataclass(frozen=True, kw_only=True)
class Settings(Loadable):
    """The defaults are Part 1's. docs/settings.md describes every field."""

    table = "training"

    learning_rate: float = setting(0.2, FRACTION)  # η
    learning_rate_decay: float = setting(0.0, FRACTION)  # the step is η / visits^decay
    discount: float = setting(0.95, FRACTION)  # γ
    epsilon: float = setting(0.1, FRACTION)  # ε, the chance of a random move, at the start
    epsilon_step: float = setting(0.01, FRACTION)  # Δ: ε falls by this much ...
    epsilon_every: int = setting(20, EPOCHS)  # m: ... every so many epochs
    epochs: int = setting(250, whole(0, 1_000_000))
    episodes_per_epoch: int = setting(400, whole(1, 1_000_000_000))  # training games
    test_games: int = setting(10, whole(1, 100_000))  # after each epoch
    algorithm: str = setting("q-learning", one_of("q-learning", "sarsa"))
    opponent: str = setting("random", one_of("random", "self", "minimax"))  # in training
    reward_win: float = setting(1.0, VALUE)
    reward_draw: float = setting(0.0, VALUE)
    reward_loss: float = setting(-20.0, VALUE)
    initial_q: float = setting(1.0, VALUE)
    symmetry: bool = setting(True, SWITCH)  # turned and mirrored moves share one value
    seed: int = setting(0, SEED)
    learner: type | str = setting("", LEARNER)  # noqa: RUF009  # "" is the compiled one
    options: Mapping[str, Any] = setting(Options(), OPTIONS)  # keywords for that class

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.options and not self.learner:
            raise InputError("options are for a learner of your own, but no learner is named.")

    def beside(self, file: Path) -> Self:
        learner = InFile(self.learner)
        learner.folder = file.absolute().parent
        return replace(self, learner=learner) if learner else self

    @classmethod
    def preset(cls, name: str, **changes: Any) -> "Settings":
        """A named set-up, "textbook", "optimal" or "self-play", with any fields changed."""
        return cls(**choose(PRESETS, name, "preset") | changes)

    @property
    def games(self) -> int:
        """The number of training games in the whole run."""
        return self.epochs * self.episodes_per_epoch

    @property
    def rewards(self) -> tuple[float, float, float]:
        """For a loss, a draw and a win. Self-play has to be zero-sum, so it has its own."""
        if self.opponent == "self":
            return (-1.0, 0.0, 1.0)
        return (self.reward_loss, self.reward_draw, self.reward_win)


def pinned(settings: Settings) -> Settings:
    """With the text of the learner's file as it is now, for runs later on or on other machines."""
    if isinstance(settings.learner, str) and settings.learner:
        return replace(settings, learner=read(settings.learner))
    return settings


def common_fields(settings: Loadable) -> dict[str, Any]:
    """All but the learner and its options. Files keep those apart, so any release reads them."""
    return {k: v for k, v in vars(settings).items() if k not in ("learner", "options")}


def to_toml(settings: Settings) -> str:
    """The [training] table that gives these settings. For such values, JSON is valid TOML."""
    spell = partial(json.dumps, ensure_ascii=False)
    lines = [f"{key} = {spell(value)}" for key, value in common_fields(settings).items()]
    if isinstance(learner := settings.learner, type):
        lines.append(f'learner = "learner.py:{learner.__name__}"  # put the class in that file')
    elif learner:
        lines.append(f"learner = {spell(learner)}")
    given = {name: value for name, value in settings.options.items() if value is not None}
    lines += [f"options.{spell(k)} = {spell(v)}" for k, v in given.items()]
    return "\n".join(["[training]", *lines, ""])

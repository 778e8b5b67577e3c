"""Everything that decides a training run."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, NoReturn, Self, TypeVar

from ttt_core.game.names import game_name, read_game, tested_settings
from ttt_core.games import PAGES, TIC_TAC_TOE
from ttt_core.learning.learner_source import read_learner
from ttt_core.support.errors import InputError, choose
from ttt_core.support.ranges import EPOCHS, FRACTION, SEED, VALUE
from ttt_core.support.rules import SWITCH, Checked, Rule, one_of, setting, whole
from ttt_core.support.user_source import named_in

if TYPE_CHECKING:
    from ttt_core.game.board import Board, Game

# Each preset's differences from the defaults. Each game is a preset too, on its own page.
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
OPPONENTS = ("random", "self", "minimax", "win or block")
UNSAVED_PLAYER = "another player"  # all that an agent's file says of an opponent made in Python


class Loadable(Checked):
    """Settings that have a table in settings.toml."""

    table: ClassVar[str]

    @classmethod
    def load(cls, path: str | PathLike[str] | None = None) -> Self:
        """Read this class's table from a file, by default from the nearest settings.toml."""
        # The lab reads the file, because it knows the other tables, where a key may be misplaced.
        from ttt_lab.settings_file import load_table

        settings: Self = load_table(cls.table, path)
        return settings

    def relative_to(self, file: Path) -> Self:
        """These settings, with any path in them starting from the folder of this file."""
        return self


class Options(dict[str, Any]):
    """A learner's keyword arguments. Like the other settings, they are hashable and immutable."""

    def __hash__(self) -> int:  # type: ignore[override]
        return hash(frozenset(self))

    def __reduce__(self) -> tuple[Any, ...]:
        return Options, (dict(self),)

    def __setitem__(self, name: str, value: object) -> NoReturn:
        raise InputError("Settings can't be changed. Use dataclasses.replace(settings, options=…).")


def _plain(value: Any) -> Any:
    """Convert NumPy's values, such as those of `linspace`, to types that a file can store."""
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


def _listed(game: Any) -> "Game":
    from ttt_core.game.loading import load_game  # reading settings alone loads no NumPy

    return load_game(game)


def _as_game(game: Any) -> "str | Game":
    """A name stays a name, so no file is run. Other rules are listed at once."""
    if isinstance(game, str | PathLike):
        return game_name(game)
    listed = _listed(game)
    is_ours = type(listed.rules).__module__.startswith("ttt_core.games.")
    return listed.name if is_ours and listed.name.partition("(")[0] in PAGES else listed


GAME = Rule(
    'a name such as "nim" or "game.py:Mine", or a page of rules',
    lambda v: isinstance(v, str | PathLike) or hasattr(v, "moves"),
    _as_game,
)
COURSE_GAME = Rule(
    'a name such as "nim" or "game.py:Mine"',
    lambda v: isinstance(v, str),
    lambda v: game_name(v) if v.strip() else "",
)


def _is_opponent(value: Any) -> bool:
    if not isinstance(value, str):
        return callable(getattr(value, "probabilities", value))
    name = value.strip().lower()
    return name in (*OPPONENTS, UNSAVED_PLAYER) or name.endswith(".npz")


def _as_opponent(value: Any) -> Any:
    if type(value) is not str:
        return value
    return value.strip() if value.strip().lower().endswith(".npz") else value.strip().lower()


OPPONENT = Rule(
    '"random", "self", "minimax", "win or block", a saved agent such as "rival.npz", or a player',
    _is_opponent,
    _as_opponent,
)
OPTIONS = Rule(
    "a table of names and values",
    lambda v: isinstance(v, Mapping) and all(isinstance(name, str) for name in v),
    lambda v: Options({name: _plain(value) for name, value in v.items()}),
)


class RunSettings(Loadable):
    """What the settings of a matrix and of a network have in common."""

    __dataclass_fields__: ClassVar[dict[str, Any]]  # type: ignore[misc]
    # Each subclass makes these its fields.
    game: Any
    course_game: str
    opponent: Any
    learner: type | str
    options: Mapping[str, Any]
    epochs: int
    episodes_per_epoch: int
    reward_win: float
    reward_draw: float
    reward_loss: float

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.options and not self.learner:
            raise InputError("options are for a learner of your own, but no learner is named.")

    def relative_to(self, file: Path) -> Self:
        names = {key: getattr(self, key) for key in ("game", "course_game", "learner", "opponent")}
        files = {k: v for k, v in names.items() if isinstance(v, str) and "." in v}
        located: dict[str, Any] = {k: named_in(file.parent, v) for k, v in files.items()}
        return replace(self, **located)

    @property
    def first_board(self) -> "Board":
        """The start of the game, from which a network can tell how many units it needs."""
        return game_of(self).start

    @property
    def opponent_name(self) -> str:
        return str(self.opponent) if isinstance(self.opponent, str) else UNSAVED_PLAYER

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


Kind = TypeVar("Kind", bound=RunSettings)


@dataclass(frozen=True, kw_only=True)
class Settings(RunSettings):
    """The defaults are Part 1's. docs/settings.md describes every field."""

    table = "training"

    game: Any = setting(TIC_TAC_TOE, GAME)  # a name, or else the listed game
    course_game: str = setting("", COURSE_GAME)  # if `game` is a simulator, what it has to play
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
    opponent: Any = setting("random", OPPONENT)  # in training
    reward_win: float = setting(1.0, VALUE)
    reward_draw: float = setting(0.0, VALUE)
    reward_loss: float = setting(-20.0, VALUE)
    initial_q: float = setting(1.0, VALUE)
    symmetry: bool = setting(True, SWITCH)  # moves that the rules call alike share one value
    seed: int = setting(0, SEED)
    learner: type | str = setting("", LEARNER)  # "" is the compiled one
    options: Mapping[str, Any] = setting(Options(), OPTIONS)  # keywords for that class

    @classmethod
    def preset(cls, name: str, **changes: Any) -> "Settings":
        """A named set-up, such as "textbook", "self-play" or "nim", with any fields changed."""
        choose({**PRESETS, **PAGES}, name, "preset")
        named = PRESETS[name] if name in PRESETS else {"game": name, **tested_settings(name)}
        return cls(**named | changes)


def game_of(settings: Any) -> "Game":
    """The listed game of a Settings or a NetworkSettings."""
    from ttt_core.game.loading import load_simulator

    if has_simulator(settings):
        return load_simulator(settings.game, settings.course_game)
    return _listed(settings.game)


def has_simulator(settings: Any) -> bool:
    """Whether the game is a page of rules that stands in for the course's."""
    return getattr(settings, "course_game", "") not in ("", settings.game)


def with_sources(settings: Kind) -> Kind:
    """Attach the current source of the learner and of the rules.

    A run then trains the same, even if it starts after an edit or on another machine.
    """
    if isinstance(settings.learner, str) and settings.learner:
        settings = replace(settings, learner=read_learner(settings.learner))
    return replace(
        settings, game=read_game(settings.game), course_game=read_game(settings.course_game)
    )


def common_fields(settings: RunSettings) -> dict[str, Any]:
    """The fields as a file can hold them. An agent's file has the game and the learner apart."""
    apart = ("game", "course_game", "learner", "options")
    plain = {key: value for key, value in vars(settings).items() if key not in apart}
    plain["opponent"] = settings.opponent_name
    if not isinstance(settings, Settings) and not settings.learner:
        del plain["opponent"]  # the built-in network has no choice
    return plain

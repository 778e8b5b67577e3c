"""Everything that decides the training of a Q-network."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

from ttt_core.games import TIC_TAC_TOE
from ttt_core.learning.settings import RunSettings, Settings
from ttt_core.support.errors import InputError
from ttt_core.support.ranges import EPOCHS, FRACTION, LAYERS, VALUE
from ttt_core.support.rules import SWITCH, number, setting, whole

ONLY_TIC_TAC_TOE = (
    "The built-in network plays only tic-tac-toe, as its inputs are that game's squares and lines. "
    'Name a network of your own, as in learner = "network.py:QNetwork" under [network].'
)
FEATURES = 50  # as features.py makes them
# In a settings file these follow [training] unless given, so that the two parts' plots compare.
shared = partial(Settings.like, follows="training")


@dataclass(frozen=True, kw_only=True)
class NetworkSettings(RunSettings):
    """The defaults are Part 3's. docs/settings.md describes every field."""

    table = "network"
    never_typed = ("game", "course_game")  # a project has one game

    game: Any = Settings.like("game", follows="training")
    course_game: str = Settings.like("course_game", follows="training")
    hidden: tuple[int, ...] = setting((64, 64), LAYERS)
    learning_rate: float = setting(0.01, FRACTION)  # Adam's, at first; it falls evenly to 0
    batch_size: int = setting(384, whole(1, 8192))
    games_per_update: int = setting(50, whole(1, 1_000_000))
    replay_size: int = setting(400_000, whole(1, 10_000_000))  # moves
    target_every: int = setting(10, whole(1, 1_000_000_000))  # updates; 1 is no target network
    double: bool = setting(True, SWITCH)
    focus: float = setting(3.0, number(0, 1000))  # how little bad moves weigh in the loss; 0: alike
    discount: float = setting(0.95, FRACTION)  # γ
    epsilon: float = setting(0.75, FRACTION)  # ε, Δ and m, as in Part 1
    epsilon_step: float = setting(0.03, FRACTION)
    epsilon_every: int = setting(10, EPOCHS)
    epochs: int = shared("epochs")
    episodes_per_epoch: int = shared("episodes_per_epoch")
    test_games: int = shared("test_games")
    reward_win: float = setting(1.0, VALUE)
    reward_draw: float = setting(0.0, VALUE)
    reward_loss: float = setting(-12.0, VALUE)
    symmetry: bool = setting(True, SWITCH)  # the network sees one of each board's eight images
    seed: int = shared("seed")
    opponent: Any = Settings.like("opponent")
    learner: type | str = Settings.like("learner")  # "" is the built-in network
    options: Mapping[str, Any] = Settings.like("options")

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.opponent != "random" and not self.learner:
            raise InputError(
                "The built-in network trains only against random play. Another opponent is for a "
                "learner of your own, but no learner is named."
            )

    @property
    def can_play(self) -> bool:
        """Whether there is a network for this game. Finding that out runs no file."""
        return bool(self.learner) or (self.course_game or self.game) == TIC_TAC_TOE

    @property
    def layers(self) -> tuple[int, ...]:
        """The units in each layer of the built-in network, from the features to the nine values."""
        return (FEATURES, *self.hidden, 9)

    @property
    def updates(self) -> int:
        """The built-in network's gradient steps in the whole run. Every epoch has at least one."""
        return self.epochs * -(-self.episodes_per_epoch // self.games_per_update)


AnySettings = Settings | NetworkSettings

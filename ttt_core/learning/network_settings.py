"""Everything that decides the training of a Q-network."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial

from ttt_core.games import TIC_TAC_TOE
from ttt_core.learning.settings import Loadable, Settings
from ttt_core.support.errors import InputError
from ttt_core.support.ranges import EPOCHS, FRACTION, LAYERS, VALUE
from ttt_core.support.rules import SWITCH, number, setting, whole

ONLY_TIC_TAC_TOE = (
    "The built-in network plays only tic-tac-toe, as its inputs are that game's squares and lines."
)
FEATURES = 50  # as features.py makes them
# In a settings file these follow [training] unless given, so that the two parts' plots compare.
shared = partial(Settings.like, follows="training")


@dataclass(frozen=True, kw_only=True)
class NetworkSettings(Loadable):
    """The defaults are Part 3's. docs/settings.md describes every field."""

    table = "network"
    game = TIC_TAC_TOE

    hidden: tuple[int, ...] = setting((64, 64), LAYERS)
    learning_rate: float = setting(0.003, FRACTION)  # Adam's, at first; it falls evenly to 0
    batch_size: int = setting(256, whole(1, 8192))
    games_per_update: int = setting(20, whole(1, 1_000_000))
    replay_size: int = setting(400_000, whole(1, 10_000_000))  # moves
    target_every: int = setting(50, whole(1, 1_000_000_000))  # updates; 1 is no target network
    double: bool = setting(True, SWITCH)
    focus: float = setting(3.0, number(0, 1000))  # how little bad moves weigh in the loss; 0: alike
    discount: float = setting(0.95, FRACTION)  # γ
    epsilon: float = setting(0.5, FRACTION)  # ε, Δ and m, as in Part 1
    epsilon_step: float = setting(0.02, FRACTION)
    epsilon_every: int = setting(10, EPOCHS)
    epochs: int = shared("epochs")
    episodes_per_epoch: int = shared("episodes_per_epoch")
    test_games: int = shared("test_games")
    reward_win: float = setting(1.0, VALUE)
    reward_draw: float = setting(0.0, VALUE)
    reward_loss: float = setting(-12.0, VALUE)
    symmetry: bool = setting(True, SWITCH)  # the network sees one of each board's eight images
    seed: int = shared("seed")

    @classmethod
    def check_keys(cls, values: Mapping[str, object]) -> None:
        if "game" in values:
            raise InputError(f"There is no setting called game. {ONLY_TIC_TAC_TOE}")
        super().check_keys(values)

    @property
    def games(self) -> int:
        """The number of training games in the whole run."""
        return self.epochs * self.episodes_per_epoch

    @property
    def rewards(self) -> tuple[float, float, float]:
        """For a loss, a draw and a win."""
        return (self.reward_loss, self.reward_draw, self.reward_win)

    @property
    def layers(self) -> tuple[int, ...]:
        """The number of units in each layer, from the features to the nine values."""
        return (FEATURES, *self.hidden, 9)

    @property
    def updates(self) -> int:
        """The number of gradient steps in the whole run. Every epoch has at least one."""
        return self.epochs * -(-self.episodes_per_epoch // self.games_per_update)


AnySettings = Settings | NetworkSettings

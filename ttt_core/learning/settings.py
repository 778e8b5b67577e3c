"""Everything that decides a training run."""

import json
from dataclasses import asdict, dataclass
from typing import Any

from ttt_core.learning.settings_file import Loadable
from ttt_core.support.errors import choose
from ttt_core.support.ranges import EPOCHS, FRACTION, SEED, VALUE
from ttt_core.support.rules import SWITCH, one_of, setting, whole

# Each preset's differences from the defaults. Stored results rely on both staying as they are.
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


def to_toml(settings: Settings) -> str:
    """The [training] table that gives these settings. For such values, JSON is valid TOML."""
    lines = [f"{key} = {json.dumps(value)}\n" for key, value in asdict(settings).items()]
    return "".join(["[training]\n", *lines])

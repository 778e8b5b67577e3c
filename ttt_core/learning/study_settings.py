"""The studies' tables in settings.toml. They are here so that one reader checks the whole file."""

from dataclasses import dataclass
from os import PathLike

from ttt_core.learning.settings import same_as
from ttt_core.support.rules import (
    EPOCHS,
    FRACTION,
    SEED,
    SWITCH,
    VALUE,
    Checked,
    number,
    one_of,
    setting,
    whole,
)

EXPLORATION = number(0, 100)
DEALER_STANDS = whole(12, 21)  # from 12, so that the dealer always has a second card
ALGORITHMS, CHOICES = ("sarsa", "q-learning"), ("epsilon-greedy", "softmax")
STUDY_SEEDS = whole(6, 100)


@dataclass(frozen=True, kw_only=True)
class SearchStudy(Checked):
    seed: int = setting(0, SEED)
    seeds: int = setting(6, STUDY_SEEDS)
    playouts: int = setting(10_000, whole(10, 100_000))  # the largest budget on 3×3
    exploration: float = setting(1.0, EXPLORATION)  # UCT's c
    depth: int = setting(2, whole(1, 4))  # of the searches that use an evaluation
    positions: int = setting(60_000, whole(1000, 500_000))  # for each seed, to learn and to test on
    proofs: int = setting(40, whole(6, 1000))  # positions of each kind
    openings: int = setting(300, whole(6, 2000))


@dataclass(frozen=True, kw_only=True)
class BlackjackSettings(Checked):
    """Keys that [training] has too mean the same here. docs/settings.md describes them all."""

    dealer_stands: int = setting(17, DEALER_STANDS)
    natural_wins: bool = setting(False, SWITCH)  # the player's two-card 21 beats any other 21
    algorithm: str = setting("sarsa", one_of(*ALGORITHMS))
    choice: str = setting("epsilon-greedy", one_of(*CHOICES))
    epsilon: float = setting(0.1, FRACTION)
    epsilon_step: float = setting(0.002, FRACTION)
    epsilon_every: int = setting(30, EPOCHS)  # the temperature falls as often
    temperature: float = setting(0.2, number(0, 1_000_000))
    temperature_step: float = setting(0.003, number(0, 1_000_000))
    learning_rate: float = setting(1.0, FRACTION)  # α
    learning_rate_decay: float = setting(0.77, FRACTION)
    discount: float = setting(1.0, FRACTION)
    reward_win: float = setting(1.0, VALUE)
    reward_loss: float = setting(-1.0, VALUE)
    epochs: int = setting(2000, whole(0, 100_000))
    episodes_per_epoch: int = setting(10_000, whole(1, 1_000_000_000))  # hands
    test_games: int = setting(200, whole(1, 100_000))
    seed: int = same_as("seed")

    @classmethod
    def load(cls, path: str | PathLike[str] | None = None) -> "BlackjackSettings":
        """The [blackjack] table of a settings file; by default the nearest settings.toml."""
        from ttt_core.learning.settings_file import load_file  # which imports this module

        return load_file(path).blackjack

    @property
    def games(self) -> int:
        """The number of training hands in the whole run."""
        return self.epochs * self.episodes_per_epoch


@dataclass(frozen=True, kw_only=True)
class BlackjackStudy(Checked):
    seeds: int = setting(20, STUDY_SEEDS)

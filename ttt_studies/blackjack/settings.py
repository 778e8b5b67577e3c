"""The study's tables in settings.toml. docs/blackjack.md describes them."""

from dataclasses import dataclass

from ttt_core.learning.settings import Loadable
from ttt_core.support.ranges import EPOCHS, FRACTION, SEED, VALUE
from ttt_core.support.rules import SWITCH, Checked, number, one_of, setting, whole
from ttt_lab.support.seeds import STUDY_SEEDS

DEALER_STANDS = whole(12, 21)  # from 12, so that the dealer always has a second card
ALGORITHMS, CHOICES = ("sarsa", "q-learning"), ("epsilon-greedy", "softmax")


@dataclass(frozen=True, kw_only=True)
class BlackjackSettings(Loadable):
    """Keys that [training] has too mean the same here."""

    table = "blackjack"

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
    seed: int = setting(0, SEED)

    @property
    def games(self) -> int:
        """The number of training hands in the whole run."""
        return self.epochs * self.episodes_per_epoch


@dataclass(frozen=True, kw_only=True)
class BlackjackStudy(Checked):
    seeds: int = setting(20, STUDY_SEEDS)

"""The study's tables in settings.toml. docs/hidden.md describes them."""

from dataclasses import dataclass

from ttt_core.support.ranges import FRACTION, LAYERS, SEED
from ttt_core.support.rules import Checked, Rule, number, setting, whole
from ttt_lab.support.seeds import STUDY_SEEDS

GAMES, STUDY_GAMES = whole(0, 10**12), whole(100, 10**12)
RECORDED_GAMES, _ANY_MATCH = whole(1, 20_000), whole(24, 100_000)
MATCH_GAMES = Rule(
    "a multiple of 4 from 24 to 100,000, as each deal is played four times",
    lambda v: _ANY_MATCH.accepts(v) and v % 4 == 0,
    int,
)


@dataclass(frozen=True, kw_only=True)
class BluffingSettings(Checked):
    """Double DQN and NFSP on poker and phantom tic-tac-toe."""

    games: int = setting(1_500_000, GAMES)
    hidden: tuple[int, ...] = setting((128,), LAYERS)
    anticipation: float = setting(0.2, number(0.001, 1))  # NFSP's chance of its best response
    epsilon: float = setting(0.2, FRACTION)  # it falls evenly to 0, as both rates do
    learning_rate: float = setting(0.02, FRACTION)
    average_learning_rate: float = setting(0.02, FRACTION)
    batch_size: int = setting(2048, whole(1, 16_384))
    games_at_once: int = setting(2000, whole(1, 10_000))
    moves_per_update: int = setting(700, whole(1, 1_000_000))
    replay_size: int = setting(100_000, whole(1, 10_000_000))  # moves
    reservoir_size: int = setting(2_000_000, whole(1, 50_000_000))
    recency: float = setting(0.0, number(0, 100))  # the reservoir's n-th move weighs n^recency
    target_every: int = setting(10, whole(1, 1_000_000_000))  # updates
    seed: int = setting(0, SEED)


@dataclass(frozen=True, kw_only=True)
class DuelSettings(BluffingSettings):
    """The same learners on the card duel, where games are longer and positions seldom repeat."""

    games: int = BluffingSettings.like("games", 40_000)
    hidden: tuple[int, ...] = BluffingSettings.like("hidden", (64,))
    anticipation: float = BluffingSettings.like("anticipation", 0.8)
    epsilon: float = BluffingSettings.like("epsilon", 0.1)
    learning_rate: float = BluffingSettings.like("learning_rate", 0.003)
    average_learning_rate: float = BluffingSettings.like("average_learning_rate", 0.005)
    batch_size: int = BluffingSettings.like("batch_size", 256)
    games_at_once: int = setting(500, whole(1, 5000))
    moves_per_update: int = BluffingSettings.like("moves_per_update", 200)
    replay_size: int = setting(50_000, whole(1, 2_000_000))  # a move takes about 850 bytes
    reservoir_size: int = setting(50_000, whole(1, 5_000_000))
    # The Q-network improves throughout, and its early moves would blur the average.
    recency: float = BluffingSettings.like("recency", 9.0)
    target_every: int = BluffingSettings.like("target_every", 25)
    shaping: float = setting(1.0, number(0, 100))  # the weight of the reward for gaining a lead


@dataclass(frozen=True, kw_only=True)
class TinyDuelSettings(DuelSettings):
    """For a deck of a few cards. Its games are so short that they need more updates each.

    With the shaped reward or with less exploration, some runs never find a best response.
    """

    anticipation: float = DuelSettings.like("anticipation", 0.5)
    epsilon: float = DuelSettings.like("epsilon", 0.6)
    learning_rate: float = DuelSettings.like("learning_rate", 0.012)
    games_at_once: int = DuelSettings.like("games_at_once", 200)
    moves_per_update: int = DuelSettings.like("moves_per_update", 80)
    replay_size: int = DuelSettings.like("replay_size", 10_000)
    reservoir_size: int = DuelSettings.like("reservoir_size", 10_000)
    recency: float = DuelSettings.like("recency", 3.0)
    target_every: int = DuelSettings.like("target_every", 10)
    shaping: float = DuelSettings.like("shaping", 0.0)


@dataclass(frozen=True, kw_only=True)
class BluffingStudy(Checked):
    seeds: int = setting(6, STUDY_SEEDS)
    iterations: int = setting(1000, whole(10, 1_000_000))  # of CFR+
    games: int = setting(240_000, STUDY_GAMES)  # for each run that it compares


@dataclass(frozen=True, kw_only=True)
class DuelStudy(Checked):
    seeds: int = setting(6, STUDY_SEEDS)
    games: int = setting(8000, STUDY_GAMES)  # for each run that compares the rewards
    pocket_games: int = setting(40_000, STUDY_GAMES)
    recorded_games: int = setting(2000, whole(10, 20_000))
    match_games: int = setting(2000, MATCH_GAMES)

"""The learner's settings, and the studies' tables in settings.toml. docs/ppo.md describes them."""

from dataclasses import dataclass

from ttt_core.support.ranges import FRACTION, LAYERS, SEED
from ttt_core.support.rules import Checked, Rule, number, one_of, setting, whole
from ttt_lab.support.rules import list_of
from ttt_lab.support.seeds import STUDY_SEEDS

STEPS, STUDY_STEPS = whole(0, 10**9), whole(1000, 10**8)
NOISE = number(0, 10)
MOST_DUNGEONS = 20_000
DUNGEONS, FIELD, DOORKEY_SIZES = whole(1, MOST_DUNGEONS), whole(3, 9), (5, 6, 8)
DOORKEY = Rule("5, 6 or 8", lambda v: v in DOORKEY_SIZES, int)
_BONUS = one_of("icm", "macde", "deir", "deir-no-denominator", "deir-untrained", "noise")
BONUS = Rule(
    f"None or {_BONUS.allowed}",
    lambda v: v is None or _BONUS.accepts(v),
    lambda v: v and _BONUS.convert(v),
)


@dataclass(frozen=True, kw_only=True)
class Settings(Checked):
    """A task's `tuning` replaces some of these defaults."""

    seed: int = setting(0, SEED)
    steps: int = setting(150_000, STEPS)  # a team's step counts once
    bonus: str | None = setting(None, BONUS)
    bonus_weight: float = setting(0.01, number(0, 100))
    bonus_steps: int = setting(10**9, STEPS)  # it has faded after these, or at the end of the run
    advantage: str = setting("h-ppo", one_of("h-ppo", "ha-ppo"))
    hidden: tuple[int, ...] = setting((32, 32), LAYERS)
    code: int = setting(0, whole(0, 256))  # the size of a learned code of the view; 0 for none
    lanes: int = setting(100, whole(1, 1024))  # episodes side by side
    rollout: int = setting(40, whole(1, 1024))  # steps of each lane between two updates
    epochs: int = setting(4, whole(1, 100))
    batch_size: int = setting(500, whole(1, 100_000))
    learning_rate: float = setting(0.003, FRACTION)
    discount: float = setting(0.97, FRACTION)  # γ
    gae: float = setting(0.95, FRACTION)  # λ
    clip: float = setting(0.2, FRACTION)
    entropy: float = setting(0.01, number(0, 100))
    l2: float = setting(0.0, number(0, 100))
    grade_every: int = setting(10_000, whole(1, 10**9))  # steps


@dataclass(frozen=True, kw_only=True)
class CuriosityStudy(Checked):
    seed: int = setting(0, SEED)
    seeds: int = setting(8, STUDY_SEEDS)
    steps: int = setting(160_000, STUDY_STEPS)
    size: int = setting(8, DOORKEY)
    noise: tuple[float, ...] = setting((0.1, 0.3, 0.5), list_of(NOISE, 5))  # the first has curves


@dataclass(frozen=True, kw_only=True)
class DungeonStudy(Checked):
    seed: int = setting(0, SEED)
    seeds: int = setting(12, STUDY_SEEDS)
    steps: int = setting(300_000, STUDY_STEPS)
    dungeons: tuple[int, ...] = setting((10, 40, 320, 2560), list_of(DUNGEONS, 8))
    few: int = setting(40, DUNGEONS)  # on which the enhancements are tried
    tests: int = setting(1000, whole(10, MOST_DUNGEONS // 2))


@dataclass(frozen=True, kw_only=True)
class TeamworkStudy(Checked):
    seed: int = setting(0, SEED)
    seeds: int = setting(16, STUDY_SEEDS)
    steps: int = setting(300_000, STUDY_STEPS)
    size: int = setting(7, FIELD)


@dataclass(frozen=True, kw_only=True)
class LedgesStudy(Checked):
    seed: int = setting(0, SEED)
    seeds: int = setting(40, STUDY_SEEDS)
    steps: int = setting(33_000, STUDY_STEPS)

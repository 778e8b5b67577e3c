"""The study's tables in settings.toml. docs/geister.md describes them."""

from dataclasses import dataclass

from ttt_core.support.ranges import FRACTION, SEED
from ttt_core.support.rules import Checked, Rule, number, one_of, setting, whole
from ttt_lab.support.seeds import STUDY_SEEDS

_UP_TO_11 = whole(1, 11)
LEVELS = Rule(
    "an odd number from 1 to 11, so that one level means even odds",
    lambda v: _UP_TO_11.accepts(v) and v % 2 == 1,
    int,
)
LEAVES = ("stored", "one value", "playout")


@dataclass(frozen=True, kw_only=True)
class GeisterSettings(Checked):
    """CFR on belief states."""

    visits_per_ply: int = setting(10_000_000, whole(0, 10**12))  # a longer game gets more work
    levels: int = setting(5, LEVELS)  # of each player's belief; 1 leaves the position alone
    depth: int = setting(4, whole(1, 12))  # plies in one tree
    leaves: str = setting("stored", one_of(*LEAVES))
    secrecy: float = setting(0.3, number(0, 10))  # the fine for a move that gives a hint
    softness: float = setting(0.01, number(0, 10))  # and for one that is likely already
    exploration: float = setting(0.5, FRACTION)  # the prober's random moves, between two trees
    slips: float = setting(0.05, number(0.001, 1))  # the other player's
    seed: int = setting(0, SEED)


@dataclass(frozen=True, kw_only=True)
class GeisterStudy(Checked):
    seeds: int = setting(6, STUDY_SEEDS)
    visits_per_ply: int = setting(2_000_000, whole(1000, 10**11))  # for most runs at 12 plies

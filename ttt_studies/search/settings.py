"""The study's table in settings.toml. docs/search.md describes it."""

from dataclasses import dataclass

from ttt_core.support.ranges import SEED
from ttt_core.support.rules import Checked, number, setting, whole
from ttt_lab.support.seeds import STUDY_SEEDS

EXPLORATION = number(0, 100)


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
class ParallelStudy(Checked):
    seed: int = setting(0, SEED)
    seeds: int = setting(6, STUDY_SEEDS)  # for the clusters' speed and for the matches
    proofs: int = setting(30, whole(6, 1000))  # positions
    workers: int = setting(256, whole(4, 1200))  # in the largest simulated cluster
    puzzles: int = setting(200, whole(6, 5000))  # positions in which the clusters are graded
    pairs: int = setting(40, whole(1, 5000))  # of games, in each seed's match

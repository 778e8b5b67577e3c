"""The studies' kinds of .npz file. docs/files.md describes their formats."""

from collections.abc import Callable, Collection
from os import PathLike
from typing import Any

from numpy.lib.npyio import NpzFile

from ttt_core.support import archives
from ttt_core.support.archives import Kind, Loaded

KINDS = archives.KINDS | {
    "blackjack": Kind(1, "a blackjack strategy, for blackjack.load_policy"),
    "hidden-network": Kind(1, "a network for a game with hidden cards, for hidden.load_policy"),
    "belief-policy": Kind(1, "a policy for Geister, for hidden.load_policy"),
    "duel-games": Kind(1, "a recording of duels, for hidden.load_recording"),
    "ppo-policy": Kind(1, "a policy that PPO learned, for ppo.load_policy"),
}


def write_archive(path: str | PathLike[str], kind: str, **arrays: Any) -> None:
    archives.write_archive(path, kind, KINDS, **arrays)


def read_archive(
    path: str | PathLike[str], noun: str, kinds: Collection[str], parse: Callable[[NpzFile], Loaded]
) -> Loaded:
    return archives.read_archive(path, noun, kinds, parse, known=KINDS)

"""The study's table in settings.toml. docs/network.md describes it."""

from dataclasses import dataclass

from ttt_core.support.rules import Checked, setting
from ttt_lab.support.seeds import SEEDS


@dataclass(frozen=True, kw_only=True)
class NetworkStudy(Checked):
    seeds: int = setting(20, SEEDS)

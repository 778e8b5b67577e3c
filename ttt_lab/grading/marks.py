"""From players to grades, in order of merit."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from ttt_core.game.judge import Grade, grade_policy, policy_of, turn_chances
from ttt_core.game.positions import O, X, game, unfinished
from ttt_core.game.solver import TIE, reference_policies
from ttt_core.learning.agent import Agent
from ttt_core.learning.network_settings import AnySettings, NetworkSettings
from ttt_lab.grading.blunders import Blunder, blunders
from ttt_lab.grading.fingerprints import common_play, fingerprint
from ttt_lab.grading.policy_tables import PolicyTable

MOST_BLUNDERS = 5


@dataclass(frozen=True)
class Mark:
    file: str
    seats: str  # "XO", "X" or "O"
    grade: Grade
    floor: Grade  # these two are in the same seats
    ceiling: Grade
    missing: int  # unfinished positions of those seats that the file lacks
    missing_reached: int  # those of them that it can get into
    blunders: list[Blunder]
    notes: list[str]
    reading: str  # how the file was understood
    fingerprint: str
    common_play: str  # why anyone's agent might play just so, if there is such a reason
    settings: AnySettings | None  # of one of our own agents

    @property
    def gambles(self) -> bool:
        """The moves with which it can be beaten raise its score, on the whole."""
        risks = (x for x in self.blunders if x.after == "loss" != x.before)
        return sum(blunder.cost for blunder in risks) < -TIE

    @property
    def verdict(self) -> str:
        if self.grade.losing_line is None:
            return "unbeatable"
        return f"beatable in {len(self.grade.losing_line)} moves" + ", gambles" * self.gambles

    def to_json(self, rank: int) -> dict[str, Any]:
        def scores(grade: Grade) -> dict[str, Any]:
            return {name: getattr(grade, name) for name in ("expected_score", "as_x", "as_o")}

        return {
            "file": self.file,
            "error": None,
            "rank": rank,
            "seats": self.seats,
            **asdict(self.grade),
            "floor": scores(self.floor),
            "ceiling": scores(self.ceiling),
            "missing": self.missing,
            "missing_reached": self.missing_reached,
            "blunders": [asdict(blunder) for blunder in self.blunders[:MOST_BLUNDERS]],
            "blunder_count": len(self.blunders),
            "gamble": self.gambles,
            "notes": self.notes,
            "reading": self.reading,
            "fingerprint": self.fingerprint,
            "games_trained": self.settings and self.settings.games,
        }


def mark(file: str, player: Agent | PolicyTable) -> Mark:
    if isinstance(player, PolicyTable):
        seats, covered, notes, reading = player.seats, player.covered, player.notes, player.reading
        settings = None
    else:
        seats, covered, notes, settings = (X, O), unfinished(), [], player.settings
        kind = "Q-network" if isinstance(settings, NetworkSettings) else "Q-matrix"
        reading = f"An agent file of this project, with a {kind}."
    policy, solved = policy_of(player), reference_policies()
    chances = turn_chances(policy, seats)
    missing = unfinished() & ~covered & np.isin(game().mover, seats)
    return Mark(
        file=file,
        seats="".join("XO"[seat] for seat in seats),
        grade=grade_policy(policy, seats),
        floor=grade_policy(solved["random"], seats),
        ceiling=grade_policy(solved["safe"], seats),
        missing=int(missing.sum()),
        missing_reached=int((missing & (chances > 0)).sum()),
        blunders=blunders(policy, chances),
        notes=notes,
        reading=reading,
        fingerprint=fingerprint(policy),
        common_play=common_play(policy, seats, is_trained=settings is not None),
        settings=settings,
    )


def ranked(marks: Sequence[Mark]) -> list[tuple[int, Mark]]:
    """By score, then verdict; equals share a rank. X is the easier seat, so seats rank apart."""

    def merit(mark: Mark) -> tuple[float, bool]:
        return round(mark.grade.expected_score, 10), mark.grade.unbeatable

    rows = []
    for seats in ("XO", "X", "O"):
        group = sorted((mark for mark in marks if mark.seats == seats), key=merit, reverse=True)
        firsts: dict[object, int] = {}
        rows += [(firsts.setdefault(merit(mark), n), mark) for n, mark in enumerate(group, 1)]
    return rows

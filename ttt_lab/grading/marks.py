"""From a player to all that is known of its grade."""

from dataclasses import asdict, dataclass
from functools import cache
from typing import Any

import numpy as np

from ttt_core.game.board import tic_tac_toe
from ttt_core.game.by_square_tables import (
    TIE,
    Grade,
    O,
    X,
    game,
    grade_policy,
    policy_of,
    reference_policies,
    turn_chances,
    unfinished,
)
from ttt_core.game.functions import random_seats
from ttt_core.game.squares import by_edge
from ttt_core.learning.agent import Agent
from ttt_core.learning.network_settings import AnySettings, NetworkSettings
from ttt_lab.grading.blunders import Blunder, blunders
from ttt_lab.grading.fingerprints import common_play, fingerprint
from ttt_lab.grading.play import Play, Range, Ranges, ranges_of
from ttt_lab.grading.policy_tables import PolicyTable
from ttt_lab.grading.programs import Answers

MOST_BLUNDERS = 5
SCORES = ("expected_score", "as_x", "as_o")
Gradable = Agent | PolicyTable | Answers


@dataclass(frozen=True)
class Mark:
    """What is None here differs between the programs that the file may belong to."""

    seats: str  # "XO", "X" or "O"
    ranges: Ranges
    conventions: dict[str, Grade]  # the usual ways to settle what is open, by their flags
    floor: Grade  # these two are in the same seats
    ceiling: Grade
    missing: int  # unfinished positions of those seats that the file lacks
    missing_reached: int  # those of them that it can get into
    blunders: list[Blunder] | None
    notes: list[str]
    reading: str  # how the file was understood
    fingerprint: str | None
    common_play: str  # why anyone's agent might play just so, if there is such a reason
    settings: AnySettings | None  # of one of our own agents

    @property
    def scores(self) -> dict[str, Range | None]:
        return {name: getattr(self.ranges, name) for name in SCORES}

    @property
    def gambles(self) -> bool | None:
        """The moves with which it can be beaten raise its score, on the whole."""
        if self.blunders is None:
            return None
        risks = (x for x in self.blunders if x.after == "loss" != x.before)
        return sum(blunder.cost for blunder in risks) < -TIE

    @property
    def verdict(self) -> str:
        return {True: "unbeatable", False: "beatable", None: "open"}[self.ranges.unbeatable]

    def to_json(self) -> dict[str, Any]:
        def scores(grade: Grade) -> dict[str, Any]:
            return {name: getattr(grade, name) for name in SCORES}

        return {
            "seats": self.seats,
            **{name: score and score.single for name, score in self.scores.items()},
            "unbeatable": self.ranges.unbeatable,
            "losing_line": self.ranges.losing_line,
            "range": self.scores,
            "conventions": [
                {"flag": flag, **scores(grade), "unbeatable": grade.unbeatable}
                for flag, grade in self.conventions.items()
            ],
            "floor": scores(self.floor),
            "ceiling": scores(self.ceiling),
            "missing": self.missing,
            "missing_reached": self.missing_reached,
            "blunders": [asdict(blunder) for blunder in (self.blunders or [])[:MOST_BLUNDERS]],
            "blunder_count": None if self.blunders is None else len(self.blunders),
            "gamble": self.gambles,
            "notes": self.notes,
            "reading": self.reading,
            "fingerprint": self.fingerprint,
            "games_trained": self.settings and self.settings.games,
        }


def mark(player: Gradable) -> Mark:
    seats: tuple[int, ...] = (X, O)
    covered, notes, settings = unfinished(), list[str](), None
    if isinstance(player, PolicyTable):
        play, reading, notes = player.play(), player.reading, player.notes
        seats, covered = player.seats, player.covered
    elif isinstance(player, Answers):
        play, reading = Play.settled(player.policy), player.reading
        notes = list(random_seats(tic_tac_toe(), by_edge(player.policy), seats))
    else:
        play, settings = Play.settled(policy_of(player)), player.settings
        kind = "Q-network" if isinstance(settings, NetworkSettings) else "Q-matrix"
        reading = f"An agent file of this project, with a {kind}."

    reached = play.reached(seats)
    is_open = (reached & play.is_open).any()
    is_whole = not play.is_open.any()  # a fingerprint covers the boards that it never meets too
    missing = unfinished() & ~covered & np.isin(game().mover, seats)
    conventions = player.conventions() if isinstance(player, PolicyTable) and is_open else {}
    return Mark(
        seats="".join("XO"[seat] for seat in seats),
        ranges=ranges_of(play, seats),
        conventions={flag: grade_policy(each.policy, seats) for flag, each in conventions.items()},
        floor=_yardstick("random", seats),
        ceiling=_yardstick("safe", seats),
        missing=int(missing.sum()),
        missing_reached=int((missing & reached).sum()),
        blunders=None if is_open else blunders(play.policy, turn_chances(play.policy, seats)),
        notes=notes,
        reading=reading,
        fingerprint=fingerprint(tic_tac_toe(), by_edge(play.policy)) if is_whole else None,
        common_play=common_play(
            tic_tac_toe(), by_edge(play.policy), seats, is_trained=bool(settings)
        )
        if is_whole
        else "",
        settings=settings,
    )


@cache
def _yardstick(name: str, seats: tuple[int, ...]) -> Grade:
    return grade_policy(reference_policies()[name], seats)

"""From a player to all that is known of its grade."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np

from ttt_core.game.board import Game
from ttt_core.game.functions import random_seats
from ttt_core.game.judge import Grade, grade_policy
from ttt_core.game.listing import O, X
from ttt_core.game.players import game_played_by, policy_of
from ttt_core.game.solver import reference_policies
from ttt_core.learning.agent import Agent
from ttt_core.learning.network_settings import AnySettings, NetworkSettings
from ttt_lab.grading.blunders import Blunders, blunders
from ttt_lab.grading.fingerprints import common_play, fingerprint
from ttt_lab.grading.play import Play, Range, Ranges, ranges_of
from ttt_lab.grading.policy_tables import PolicyTable
from ttt_lab.grading.programs import Answers
from ttt_lab.grading.soundness import verdict_word

SCORES = ("expected_score", "as_x", "as_o")
Gradable = Agent | PolicyTable | Answers


@dataclass(frozen=True)
class Mark:
    """What is None here differs between the programs that the file may belong to."""

    game: Game
    seats: str  # "XO", "X" or "O"
    ranges: Ranges
    conventions: dict[str, Grade]  # the usual ways to settle what is open, by their flags
    floor: Grade  # these two are in the same seats
    ceiling: Grade
    missing: int  # unfinished positions of those seats that the file lacks
    missing_reached: int  # those of them that it can get into
    blunders: Blunders | None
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
        return self.blunders.gambles if self.blunders else None

    @property
    def verdict(self) -> str:
        sound = self.ranges.sound
        return "open" if sound is None else verdict_word(self.game, sound)

    def to_json(self) -> dict[str, Any]:
        def scores(grade: Grade) -> dict[str, Any]:
            return {name: getattr(grade, name) for name in SCORES}

        costliest = self.blunders.costliest if self.blunders else []
        return {
            "game": self.game.name,
            "rules_hash": self.game.rules_hash,
            "rules_checked": self.game.rules is not None,
            "seats": self.seats,
            **{name: score and score.single for name, score in self.scores.items()},
            "sound": self.ranges.sound,
            "unbeatable": self.ranges.unbeatable,
            "losing_line": self.ranges.losing_line,
            "range": self.scores,
            "conventions": [
                {
                    "flag": flag,
                    **scores(grade),
                    "sound": grade.sound,
                    "unbeatable": grade.unbeatable,
                }
                for flag, grade in self.conventions.items()
            ],
            "floor": scores(self.floor),
            "ceiling": scores(self.ceiling),
            "missing": self.missing,
            "missing_reached": self.missing_reached,
            "blunders": [blunder.to_json() for blunder in costliest],
            "blunder_count": self.blunders and self.blunders.count,
            "gamble": self.gambles,
            "notes": self.notes,
            "reading": self.reading,
            "fingerprint": self.fingerprint,
            "games_trained": self.settings and self.settings.games,
        }


def mark(player: Gradable, game: Game | None = None) -> Mark:
    """`game` has the player's rules. Its names, pictures and symmetry replace those in the file."""
    game = game_played_by(player, game)
    seats: tuple[int, ...] = (X, O)
    covered, notes, settings = game.unfinished, list[str](), None
    if isinstance(player, PolicyTable):
        play, reading, notes = player.play(), player.reading, player.notes
        seats, covered = player.seats, player.covered
    elif isinstance(player, Answers):
        play, reading = Play.settled(game, player.policy), player.reading
        notes = list(random_seats(game, player.policy, seats))
    else:
        play, settings = Play.settled(game, policy_of(game, player)), player.settings
        kind = "Q-network" if isinstance(settings, NetworkSettings) else "Q-matrix"
        reading = f"An agent file of this project, with a {kind}."

    is_open = play.may_vary(seats)
    is_whole = not play.is_open.any()  # a fingerprint covers the boards that it never meets too
    missing = game.unfinished & ~covered & np.isin(game.graph.mover, seats)
    conventions = player.conventions() if isinstance(player, PolicyTable) and is_open else {}
    reason = common_play(game, play.policy, seats, is_trained=bool(settings)) if is_whole else ""
    return Mark(
        game=game,
        seats="".join("XO"[seat] for seat in seats),
        ranges=ranges_of(play, seats),
        conventions={flag: grade_policy(game, x.policy, seats) for flag, x in conventions.items()},
        floor=_yardstick(game, "random", seats),
        ceiling=_yardstick(game, "safe", seats),
        missing=int(missing.sum()),
        missing_reached=int((missing & play.reached(seats)).sum()) if missing.any() else 0,
        blunders=None if is_open else blunders(game, play.policy, seats),
        notes=notes,
        reading=reading,
        fingerprint=fingerprint(game, play.policy) if is_whole else None,
        common_play=reason,
        settings=settings,
    )


@lru_cache(maxsize=32)
def _yardstick(game: Game, name: str, seats: tuple[int, ...]) -> Grade:
    return grade_policy(game, reference_policies(game)[name], seats)

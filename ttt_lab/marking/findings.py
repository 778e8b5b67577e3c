"""What is known of one student's work, for each check that a rubric can name.

Every finding is a range, so one rule scores them all. A pass is 1 to 1, and a failure 0 to 0.
The rules here serve both the grader and the points that a student is shown.
"""

import json
import math
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import NamedTuple

from ttt_core.game.board import Game
from ttt_lab.grading.soundness import verdict
from ttt_lab.support.wording import count, first_few, score_text


class Finding(NamedTuple):
    low: float | None  # both are None if nothing is settled
    high: float | None
    text: str  # for the student and the instructor alike
    awaits_verifying: bool = False  # --verify has not been tried, and would settle it


@dataclass(frozen=True)
class Work:
    findings: Mapping[str, Finding] = field(default_factory=dict)  # by check
    otherwise: str = ""  # why the other checks have no finding
    floor: float = 0.0  # the game's
    ceiling: float = 1.0
    parts: Sequence[int] | None = None  # those that the report has, if that is known

    @classmethod
    def at(
        cls,
        game: Game,
        findings: Mapping[str, Finding],
        parts: Sequence[int] | None,
        otherwise: str = "",
    ) -> "Work":
        floor, ceiling = game.floor.expected_score, game.ceiling.expected_score
        return cls(findings, otherwise, floor, ceiling, parts)

    def finding(self, check: str) -> Finding:
        return self.findings.get(check) or unsettled(self.otherwise)

    def to_text(self) -> str:
        """The gradebook keeps this, so that any rubric can be applied to any of its rows."""
        return json.dumps(asdict(self))

    @classmethod
    def from_text(cls, text: str) -> "Work":
        try:
            given = json.loads(text)
            findings = {check: Finding(*each) for check, each in given["findings"].items()}
            return cls(**given | {"findings": findings})
        except (ValueError, TypeError, LookupError):
            return cls(otherwise="It has to be graded again, as its row has no measurements.")


def unsettled(text: str) -> Finding:
    return Finding(None, None, text)


def passed(text: str) -> Finding:
    return Finding(1, 1, text)


def failed(text: str) -> Finding:
    return Finding(0, 0, text)


def on_score(whose: str, low: float, high: float) -> Finding:
    if math.isclose(low, high, abs_tol=1e-9):
        return Finding(low, low, f"The {whose} scores {score_text(low)}.")
    between = f"between {score_text(low)} and {score_text(high)}"
    return Finding(low, high, f"The {whose}'s file allows any score {between}.")


def on_agent(
    game: Game, low: float, high: float, is_sound: bool | None, seats: str = "XO"
) -> dict[str, Finding]:
    """For the checks `score` and `sound`."""
    score = on_score("agent", low, high)
    sound = unsettled("The agent's file leaves its verdict open.")
    if is_sound is not None:
        sound = (passed if is_sound else failed)(f"The agent {verdict(game, is_sound)}.")
    if seats != "XO":
        alone = f"It plays only as {seats}, and the points are for both seats."
        score = unsettled(f"{score.text} {alone}")
        sound = unsettled(f"{sound.text} {alone}") if sound.high else sound
    return {"score": score, "sound": sound}


def on_missing_class(role: str) -> Finding:
    return failed(f"There is no {role} of the student's own.")


def on_class(role: str, passes: bool, origin: str) -> Finding:
    """For a learner, a simulator or a network. `origin` is empty if it is the student's own."""
    if not passes:
        return failed(f"The {role} does not pass its check.")
    return on_borrowed(role, origin) if origin else passed(f"The {role} passes its check.")


def on_borrowed(role: str, origin: str) -> Finding:
    return unsettled(f"The {role} is {origin}, so it may not be the student's own work.")


def on_network_score(score: float | None, origin: str) -> Finding:
    """`origin` is empty if the network is the student's own."""
    if score is None:
        return failed("There is no trained network.")
    if origin:
        return unsettled(f"{on_borrowed('network', origin).text} It scores {score_text(score)}.")
    return on_score("network", score, score)


def on_games(games: int, bad_rows: int = 0) -> Finding:
    text = f"Games recorded against this agent: {games} of 10."
    if bad_rows and games < 10:
        text += f" {count(bad_rows, 'row')} of the log could not be read."
        return Finding(games, min(10, games + bad_rows), text)
    return Finding(games, games, text)


def on_questions(unanswered: Sequence[str], lost: Sequence[str] = ()) -> Finding:
    """`lost` were handed out, and are no longer in the notebooks."""
    if lost and not unanswered:
        titles = first_few([f'"{title}"' for title in lost])
        return unsettled(f"Its notebooks lack some of what was asked: {titles}.")
    if not unanswered:
        return passed("Every question has an answer.")
    titles = first_few([f'"{title[:80]}"' for title in unanswered])
    return failed(f"There is no answer to {count(len(unanswered), 'question')}: {titles}.")

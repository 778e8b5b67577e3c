"""The gradebook's columns, and what an entry puts into them. docs/gradebook.md describes each."""

import json
import re
from dataclasses import asdict

from ttt_core.game.board import tic_tac_toe
from ttt_lab.course.entries import Entry
from ttt_lab.course.evidence import work_of
from ttt_lab.course.identities import Identity
from ttt_lab.course.ranks import rounded
from ttt_lab.course.sheet import CHECKSUMS, TYPED_EARLIER
from ttt_lab.grading.marks import Mark
from ttt_lab.grading.text import game_named
from ttt_lab.marking.rubric import Item, Rubric
from ttt_lab.tables import as_text

LEADING = ("student", "id", "points", "late")
OF_A_RUBRIC = ("to_mark", "points_notes", "rubric", "out_of")  # besides a column for each item
RESULTS = (
    "author", "file", "rank", "seats", "score", "score_low", "score_high", "as_x", "as_o",
    "verdict", "gamble", "blunders", "games_trained", "seed", "simulator", "simulator_check",
    "learner", "check", "network", "network_check", "network_score", "verified", "verification",
    "changed_files", "ten_games", "ten_games_minutes", "attempt", "unanswered", "fingerprint",
    "same_play_as", "same_code_as", "common_play", "team", "reading", "conventions", "notes",
    "error", "submission", "site", "work", "earlier_work", "standing", "code", "read_with",
    "measured", "verified_files", "rerun",
)  # fmt: skip
COMMENT = "comment"  # a person's, for the student
TO_CONFIRM = "to_confirm"  # why typed marks are in doubt; a person clears it to confirm them
OF_THE_CLASS = ("points", "rank", "same_play_as", "same_code_as")  # they are worked out last
OF_AN_ENTRY = tuple(name for name in (*LEADING, *RESULTS) if name not in OF_THE_CLASS)
OF_VERIFYING = ("verified", "verification", "verified_files", "rerun")
LONGEST_CELL = 30_000  # a spreadsheet's limit is 32,767
YES_OR_NO = {True: "yes", False: "no", None: None}
Cells = dict[str, str | float]


def columns_with(rubric: Rubric) -> tuple[str, ...]:
    """What a person marks in comes first, so that it is on the screen with the name."""
    if not rubric.items:
        return (*LEADING, COMMENT, TO_CONFIRM, *RESULTS)
    items = map(column_of, sorted(rubric.items, key=lambda item: bool(item.check)))
    to_do = (TO_CONFIRM, "to_mark", "points_notes")
    return (*LEADING, COMMENT, *items, *to_do, *RESULTS, "rubric", "out_of")


def column_of(item: Item) -> str:
    name = item.name.lstrip("'")
    is_taken = name in (*columns_with(Rubric()), *OF_A_RUBRIC, CHECKSUMS, TYPED_EARLIER)
    return f"{name} (points)" if is_taken else name


def text_cell(text: str) -> str:
    return as_text(text)[:LONGEST_CELL]


def cells_of(entry: Entry, identity: Identity) -> Cells:
    submission, notes = entry.submission, entry.notes()
    values: dict[str, str | float | None] = {
        "student": submission.student,
        "id": _id(submission.id),
        "late": YES_OR_NO[submission.late],
        "file": entry.file,
        "verdict": "not graded",
        "team": submission.team,
        "error": entry.scoped(entry.error),
        "submission": f"{identity.place} @{identity.upload}",
        "site": submission.site,
        "work": identity.work,
        "earlier_work": " ".join(identity.earlier_work),
        "read_with": json.dumps(entry.read_with) if entry.read_with else None,
        "measured": work_of(entry).to_text(),
    }
    if entry.mark:
        values |= _grade(entry.mark)
        values["conventions"] = "; ".join(
            f"{grade.expected_score:.4f} with {entry.scoped(flag)}"
            for flag, grade in entry.mark.conventions.items()
        )
        if entry.mark.missing_reached:
            notes.append(f"It can get into {entry.mark.missing_reached:,} positions that it lacks.")
    if facts := entry.facts:
        notes += facts.findings + facts.notes
        values |= {
            "author": facts.author,
            **facts.labels(),
            "code": json.dumps(facts.code) if facts.code else None,
            "unanswered": None if facts.unanswered is None else len(facts.unanswered),
            "changed_files": "not known" if facts.changed is None else "; ".join(facts.changed),
            "ten_games": facts.games,
            "ten_games_minutes": facts.minutes,
            "attempt": facts.attempt,
            "network_score": facts.network_score and rounded(facts.network_score),
        }
    if entry.verdict:
        values |= {
            "verified": YES_OR_NO[entry.verdict.ok],
            "verification": " ".join(entry.verdict.reasons),
            "verified_files": submission.digest(),
            "rerun": json.dumps(asdict(entry.verdict.rerun)),
        }
    values["notes"] = " ".join(notes)

    cells: Cells = dict.fromkeys(OF_AN_ENTRY, "")
    for column, value in values.items():
        if value is not None:
            cells[column] = text_cell(value) if isinstance(value, str) else value
    return cells


def _grade(mark: Mark) -> dict[str, str | float | None]:
    mean = mark.ranges.expected_score
    values: dict[str, str | float | None] = {
        "seats": mark.seats,
        "score_low": rounded(mean.low),
        "score_high": rounded(mean.high),
        "verdict": mark.verdict,
        "gamble": YES_OR_NO[mark.gambles],
        "blunders": mark.blunders.count if mark.blunders else None,
        "fingerprint": mark.fingerprint,
        "common_play": mark.common_play and f"Agents like this {mark.common_play}.",
        "reading": mark.reading,
    }
    for column, score in (("score", mean), ("as_x", mark.ranges.as_x), ("as_o", mark.ranges.as_o)):
        if score and score.single is not None:
            values[column] = rounded(score.single)
    standing = f"{mark.seats} {mark.verdict} {values.get('score', '')}"
    if mark.game != tic_tac_toe():
        standing += f" rules={mark.game.rules_hash}"
        values["reading"] = f"{mark.reading} {game_named(mark.game)}"
    values["standing"] = standing
    if mark.settings:
        values |= {"games_trained": mark.settings.games, "seed": mark.settings.seed}
    return values


def _id(text: str | None) -> str | int | None:
    """A short number needs no mark for text: a spreadsheet leaves it as it is."""
    return int(text) if text and re.fullmatch(r"[1-9][0-9]{0,10}", text) else text

"""`--csv`: a row for each submission, in a file that spreadsheets open."""

import csv
import io
from collections.abc import Sequence
from pathlib import Path

from ttt_core.support.errors import InputError
from ttt_core.support.files import decoded, write_files
from ttt_lab.course.entries import Entry, likeness
from ttt_lab.tables import as_text

COLUMNS = (
    "student", "author", "file", "rank", "seats", "score", "as_x", "as_o", "verdict", "gamble",
    "blunders", "games_trained", "seed", "learner", "check", "verified", "changed_files",
    "ten_games", "ten_games_minutes", "attempt", "network_score", "fingerprint", "same_play_as",
    "reading", "notes", "error",
)  # fmt: skip
LONGEST_CELL = 30_000  # a spreadsheet's limit is 32,767


def is_gradebook(start: bytes) -> bool:
    heading = decoded(start[:2000], "replace").partition("\n")[0]
    return heading.replace('"', "").replace(";", ",") == ",".join(COLUMNS)


def check_target(path: Path) -> None:
    """`--csv *.csv` would otherwise replace the first student's work."""
    if path.is_dir():
        raise InputError(f"{path} is a folder. Give --csv the name of a file.")
    if path.is_file() and path.stat().st_size:
        with path.open("rb") as file:
            if not is_gradebook(file.read(2000)):
                raise InputError(
                    f"{path} is there already, and is not a gradebook as we write it. Give --csv "
                    "another name, or move that file away."
                )


def write_gradebook(path: Path, entries: Sequence[Entry]) -> None:
    text = io.StringIO()
    # In quotes, text stays whole where a spreadsheet splits at semicolons.
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
    text.write(",".join(COLUMNS) + "\r\n")
    for entry in sorted(entries, key=lambda entry: (entry.student.casefold(), entry.file)):
        cells = map(_row(entry).get, COLUMNS)
        writer.writerow(as_text(x)[:LONGEST_CELL] if isinstance(x, str) else x for x in cells)
    # Without the byte order mark, Excel would misspell every name with an accent.
    write_files({path: text.getvalue().encode("utf-8-sig", "replace")})


def _row(entry: Entry) -> dict[str, object]:
    row: dict[str, object] = {"student": entry.student, "file": entry.file, "error": entry.error}
    if not (mark := entry.mark):
        return row | {"verdict": "not graded"}
    grade, notes = mark.grade, list(mark.notes)
    scores = {"score": grade.expected_score, "as_x": grade.as_x, "as_o": grade.as_o}
    row |= {name: round(score, 6) for name, score in scores.items() if score is not None}
    row |= {
        "rank": entry.rank,
        "seats": mark.seats,
        "verdict": "unbeatable" if grade.unbeatable else "beatable",
        "gamble": "yes" if mark.gambles else "no",
        "blunders": len(mark.blunders),
        "fingerprint": mark.fingerprint,
        "same_play_as": "; ".join(other.name for other in entry.copies),
        "reading": mark.reading,
    }
    if mark.settings:
        row |= {"games_trained": mark.settings.games, "seed": mark.settings.seed}
    if mark.missing_reached:
        notes.append(f"It plays at random in {mark.missing_reached:,} positions that it lacks.")
    if entry.alike:
        notes.append(f"{len(entry.alike) + 1} agents {likeness([entry, *entry.alike])}.")
    if facts := entry.facts:
        notes += facts.findings + facts.notes
        row |= {
            "author": facts.author,
            "learner": facts.learner,
            "check": facts.check,
            "changed_files": "; ".join(facts.changed),
            "ten_games": facts.games,
            "ten_games_minutes": facts.minutes,
            "attempt": facts.attempt,
            "network_score": facts.network_score and round(facts.network_score, 6),
        }
    if entry.verdict:
        notes += entry.verdict.failures
        row["verified"] = "yes" if entry.verdict.ok else "no"
    return row | {"notes": " ".join(notes)}

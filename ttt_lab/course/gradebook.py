"""`--csv`: a row for each student's agent. A later run updates its own rows, and adds new ones."""

import os
import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import webencodings

from ttt_core.game.board import tic_tac_toe
from ttt_core.support.errors import InputError
from ttt_core.support.files import decoded, read_bytes, read_text, write_files
from ttt_lab.course.entries import Entry
from ttt_lab.course.identities import Identity, identity_of, is_outdated, is_replaced, matches
from ttt_lab.course.ranks import Standing, ranks, rounded
from ttt_lab.course.sheet import (
    CHECKSUMS,
    NUMBER,
    TYPED_EARLIER,
    Row,
    Sheet,
    find_heading,
    read_sheet,
)
from ttt_lab.grading.marks import Mark
from ttt_lab.grading.text import game_named
from ttt_lab.support.errors import error_context
from ttt_lab.support.wording import count, first_few
from ttt_lab.tables import as_text

COLUMNS = (
    "student", "id", "late", "author", "file", "rank", "seats", "score", "score_low", "score_high",
    "as_x", "as_o", "verdict", "gamble", "blunders", "games_trained", "seed", "learner", "check",
    "verified", "verification", "changed_files", "ten_games", "ten_games_minutes", "attempt",
    "network_score", "fingerprint", "same_play_as", "common_play", "team", "reading", "conventions",
    "notes", "error", "submission", "standing", "verified_files",
)  # fmt: skip
OF_THE_CLASS = ("rank", "same_play_as")  # they depend on the other rows
OF_VERIFYING = ("check", "verified", "verification", "verified_files")
SIGNS = ({"submission", CHECKSUMS}, {"student", "file", "verdict", "fingerprint"})  # either will do
LONGEST_CELL = 30_000  # a spreadsheet's limit is 32,767
IS_SOUND = {"unbeatable": True, "beatable": False, "sound": True, "unsound": False}
RULES = re.compile(r" rules=(\w+)$")  # ends a standing, unless the game is tic-tac-toe
YES_OR_NO = {True: "yes", False: "no", None: None}
Cells = dict[str, str | float]
Known = dict[Path, tuple[str, str]]  # a file or a folder, and its student and place


def is_gradebook(data: bytes) -> bool:
    return _heading(decoded(data[:100_000], "replace")) is not None


def known_submissions(path: Path) -> Known:
    """The places and files of the rows that no course site has named."""
    sheet, known = _open(path), Known()
    for row in sheet.rows:
        identity = _identity(sheet, row, path.parent)
        if identity.place and not sheet.get(row, "id") and not identity.upload:
            place, file = (path.parent / identity.place).resolve(), Path(identity.file).resolve()
            student = sheet.untouched(row, "student") or place.stem
            for each in (place, file) if file.is_relative_to(place) else (place,):
                known[each] = student, (path.parent / identity.place).as_posix()
    return known


def rules_graded_in(path: Path) -> str | None:
    """The hash of the rules of its game, or None if it has no grade yet."""
    sheet = _open(path)
    for row in sheet.rows:
        if named := RULES.search(sheet.get(row, "standing")):
            return named[1]
    has_grades = any(_standing(sheet, row).seats for row in sheet.rows)
    return tic_tac_toe().rules_hash if has_grades else None


def _open(path: Path) -> Sheet:
    """Any other file is refused: `--csv *.csv` would replace the first student's work."""
    if path.is_dir():
        raise InputError(f"{path} is a folder. Give --csv the name of a file.")
    if not path.is_file() or not path.stat().st_size:
        return Sheet(COLUMNS, [*COLUMNS, CHECKSUMS])
    heading = _heading(read_text(path, errors="replace"))
    if not heading:
        raise InputError(
            f"{path} is there already, and is not a gradebook as we write it. Give --csv another "
            "name, or move that file away."
        )
    text = read_text(path)
    with error_context(str(path)):
        return read_sheet(text, *heading, COLUMNS)


def write_gradebook(path: Path, entries: Sequence[Entry]) -> list[str]:
    """Return sentences on what was done."""
    sheet = _open(path)
    entries = sorted(entries, key=lambda entry: (entry.submission.student.casefold(), entry.file))
    rows = list(sheet.rows)
    new = [identity_of(entry, path.parent) for entry in entries]
    old = [_identity(sheet, row, path.parent) for row in rows]
    found, outdated = matches(new, old), []
    for at, entry in enumerate(entries):
        if at not in found:
            sheet.rows.append(row := [])
        elif is_outdated(new[at], old[found[at]]):
            outdated.append(entry.submission.student)
            continue
        else:
            row = rows[found[at]]
        cells = _cells(entry, new[at])
        verified = sheet.get(row, "verified_files")
        if verified and not entry.verdict and verified == entry.submission.digest():
            cells = {column: cell for column, cell in cells.items() if column not in OF_VERIFYING}
        sheet.update(row, cells)

    left = 0
    for at in sorted(set(range(len(rows))) - set(found.values())):
        if old[at].place and is_replaced(old[at], new):
            _retire(sheet, rows[at])
        elif old[at].file:
            left += 1
    _compare_rows(sheet)

    # Without the byte order mark, Excel would misspell every name with an accent.
    # It splits a file at tabs only if that is in UTF-16, so the encoding stays as it was.
    encoding = webencodings.decode(read_bytes(path) if path.is_file() else b"", "utf-8")[1].name
    write_files({path: f"\ufeff{sheet.text()}".encode(encoding, "replace")})
    told = [f"Wrote {path}, with {count(len(sheet.rows), 'row')}."]
    if left:
        added = len(entries) - len(found)
        told.append(f"This run added {count(added, 'row')}, and did not touch {left:,} earlier.")
    if outdated:
        told.append(f"It has a later attempt of {first_few(outdated)}, and keeps that.")
    if sheet.moved:
        told.append(
            f"New results took the place of {count(sheet.moved, 'cell')} that you may have typed "
            f"in. That text is now in the column {TYPED_EARLIER}."
        )
    return told


def _heading(text: str) -> tuple[int, str] | None:
    return next(filter(None, (find_heading(text, signs) for signs in SIGNS)), None)


def _identity(sheet: Sheet, row: Row, folder: Path) -> Identity:
    """A row with no `submission`, as in an older gradebook, is known by its file alone."""
    file, author = sheet.get(row, "file"), sheet.untouched(row, "author")
    match = re.fullmatch(r"(.*) @(\d{1,18})", sheet.get(row, "submission"))
    if not match:
        return Identity("", file, is_lost=True)
    place, label = match[1], match[1].rpartition("/")[2]
    within = folder / place
    is_there = os.path.exists(within) or any(map(os.path.isfile, within.parents))  # noqa: PTH110
    return Identity(place, file, label, int(match[2]), author, is_lost=not is_there)


def _retire(sheet: Sheet, row: Row) -> None:
    """The row of an agent that its submission no longer has."""
    if not sheet.is_edited(row):
        sheet.rows = [other for other in sheet.rows if other is not row]
        return
    kept = ("student", "id", "file", "submission")
    cells: Cells = {column: "" for column in COLUMNS if column not in kept}
    sheet.update(row, cells | {"error": "Another row now has this student's grade."})


def _compare_rows(sheet: Sheet) -> None:
    """Rank all the rows, and find those that play alike, whichever run wrote them."""
    graded = [row for row in sheet.rows if _standing(sheet, row).seats]
    standings = [_standing(sheet, row) for row in graded]
    rank_of = dict(zip(map(id, graded), ranks(standings), strict=True))
    alike = defaultdict(list)
    for row in graded:
        if sheet.get(row, "fingerprint") and not sheet.get(row, "common_play"):
            alike[sheet.get(row, "fingerprint")].append(
                (_work(sheet, row), sheet.get(row, "student"))
            )
    for row in filter(sheet.is_tracked, sheet.rows):
        own = _work(sheet, row)
        group = [] if sheet.get(row, "common_play") else alike[sheet.get(row, "fingerprint")]
        others = "; ".join(dict.fromkeys(student for work, student in group if work != own))
        sheet.update(row, {"rank": rank_of.get(id(row)) or "", "same_play_as": _text(others)})


def _standing(sheet: Sheet, row: Row) -> Standing:
    """It has a cell of its own, so that a mark that is typed over a score changes no rank."""
    words = sheet.get(row, "standing").split()
    if not sheet.is_tracked(row):
        words = [sheet.get(row, column) for column in ("seats", "verdict", "score")]
    seats, verdict, score = [*words, "", "", ""][:3]
    sound = IS_SOUND.get(verdict)
    is_number = NUMBER.fullmatch(score)
    return Standing(seats, float(score.replace(",", ".")) if is_number else None, sound)


def _work(sheet: Sheet, row: Row) -> str:
    """The same for all the rows of one student or one team."""
    if team := sheet.get(row, "team"):
        return team
    return f"{sheet.get(row, 'student')} {sheet.get(row, 'submission')}"


def _cells(entry: Entry, identity: Identity) -> Cells:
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
            "learner": facts.learner,
            "check": facts.check,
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
        }
    values["notes"] = " ".join(notes)

    cells: Cells = {column: "" for column in COLUMNS if column not in OF_THE_CLASS}
    for column, value in values.items():
        if value is not None:
            cells[column] = _text(value) if isinstance(value, str) else value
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


def _text(text: str) -> str:
    return as_text(text)[:LONGEST_CELL]

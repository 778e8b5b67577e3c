"""The cells of a gradebook that depend on its other rows, whichever run wrote those."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import Any

from ttt_lab.course.checksums import NUMBER
from ttt_lab.course.columns import text_cell
from ttt_lab.course.ranks import Standing, ranks
from ttt_lab.course.sheet import Row, Sheet
from ttt_lab.support.wording import listed

IS_SOUND = {"unbeatable": True, "beatable": False, "sound": True, "unsound": False}
Trait = tuple[str, str]  # a name, and a hash


def compare_rows(sheet: Sheet) -> None:
    """Rank all the rows, and find those that play alike or have a file in common."""
    graded = [row for row in sheet.rows if standing_of(sheet, row).seats]
    standings = [standing_of(sheet, row) for row in graded]
    rank_of = dict(zip(map(id, graded), ranks(standings), strict=True))
    same_play = _others_alike(sheet, graded, _play)
    same_code = _others_alike(sheet, graded, _code)
    for row in filter(sheet.is_tracked, sheet.rows):
        files = [f"{listed(names)} ({file})" for file, names in same_code[id(row)].items()]
        cells: dict[str, str | float] = {
            "rank": rank_of.get(id(row)) or "",
            "same_play_as": text_cell("; ".join(same_play[id(row)].get("", []))),
            "same_code_as": text_cell("; ".join(files)),
        }
        sheet.update(row, cells)


def standing_of(sheet: Sheet, row: Row) -> Standing:
    """It has a cell of its own, so that a mark that is typed over a score changes no rank."""
    words = sheet.get(row, "standing").split()
    if not sheet.is_tracked(row):
        words = [sheet.get(row, column) for column in ("seats", "verdict", "score")]
    seats, verdict, score = [*words, "", "", ""][:3]
    sound = IS_SOUND.get(verdict)
    is_number = NUMBER.fullmatch(score)
    return Standing(seats, float(score.replace(",", ".")) if is_number else None, sound)


def json_in(sheet: Sheet, row: Row, column: str) -> dict[str, Any]:
    """An object that we wrote into a cell. It is empty if the cell has been changed."""
    text = sheet.untouched(row, column) if sheet.is_tracked(row) else ""
    return dict(json.loads(text)) if text.endswith("}") else {}


def _others_alike(
    sheet: Sheet, rows: list[Row], traits_of: Callable[[Sheet, Row], Iterable[Trait]]
) -> dict[int, dict[str, list[str]]]:
    """By the id of a row and the name of a trait: the other students who have that."""
    groups = defaultdict(list)
    for row in rows:
        for trait in traits_of(sheet, row):
            groups[trait].append((id(row), _work(sheet, row), sheet.get(row, "student")))
    found: dict[int, dict[str, list[str]]] = defaultdict(dict)
    for (name, _), group in groups.items():
        for row_id, own, _ in group:
            if others := dict.fromkeys(student for _, work, student in group if work != own):
                found[row_id][name] = list(others)
    return found


def _play(sheet: Sheet, row: Row) -> list[Trait]:
    fingerprint = sheet.get(row, "fingerprint")
    return [("", fingerprint)] if fingerprint and not sheet.get(row, "common_play") else []


def _code(sheet: Sheet, row: Row) -> Iterable[Trait]:
    return json_in(sheet, row, "code").items()


def _work(sheet: Sheet, row: Row) -> str:
    """The same for all the rows of one student or one team."""
    if team := sheet.get(row, "team"):
        return team
    return f"{sheet.get(row, 'student')} {sheet.get(row, 'submission')}"

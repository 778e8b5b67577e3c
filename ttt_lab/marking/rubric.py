"""Reading rubric.toml. A mistake in it is refused with its line."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ttt_core.support.errors import InputError, suggestion
from ttt_core.support.files import read_text
from ttt_lab.support.errors import error_context
from ttt_lab.support.lenient_toml import LARGEST_FILE, parse
from ttt_lab.support.wording import score_text

SCORES = ("score", "network_score")
CHECKS = (*SCORES, "sound", "learner", "simulator", "network", "ten_games", "discussions")
KEYS = ("name", "points", "check", "at_least", "gap_closed", "part", "optional")
LONGEST_NAME, MOST_POINTS = 100, 100_000


@dataclass(frozen=True)
class Item:
    name: str
    points: float
    check: str = ""  # with none, a person marks it
    at_least: float | None = None
    gap_closed: float | None = None  # the share of the way from random play to the ceiling
    part: int | None = None  # a report that leaves this part out gets 0
    optional: bool = False  # its points come on top of the full marks

    def threshold(self, floor: float, ceiling: float) -> float:
        """The least that earns the points. A check that only passes or fails gives 1 or 0."""
        if self.gap_closed is not None:
            return floor + self.gap_closed * (ceiling - floor)
        if self.at_least is not None:
            return self.at_least
        return 10 if self.check == "ten_games" else 1


@dataclass(frozen=True)
class Rubric:
    items: tuple[Item, ...] = ()

    @property
    def full_marks(self) -> float:
        return round(sum(item.points for item in self.items if not item.optional), 6)

    @property
    def most_points(self) -> float:
        """The full marks and all the optional points."""
        return round(sum(item.points for item in self.items), 6)

    def doubts(self, floor: float, ceiling: float) -> Iterator[str]:
        """Sentences on the thresholds that were probably meant for another game."""
        for item in self.items:
            if item.check in SCORES and item.at_least is not None:
                asks = f'"{item.name}" asks for {item.at_least:g}'
                if item.at_least > ceiling + 1e-9:
                    yield f"{asks}, but the best sound player scores only {ceiling:.6f}."
                elif item.at_least <= floor + 1e-9:
                    yield f"{asks}, and random play scores {score_text(floor)}."


class _Mistake(Exception):
    def __init__(self, key: str, reason: str) -> None:
        self.key, self.reason = key, reason


def read_rubric(path: Path) -> Rubric:
    text = read_text(path, LARGEST_FILE)
    with error_context(str(path)):
        return rubric_in(text)


def rubric_in(text: str) -> Rubric:
    lines = text.split("\n")
    tables = _tables(parse(text, lambda _: None), lines)
    starts = [at for at, line in enumerate(lines) if line.lstrip().startswith("[[")]
    items: list[Item] = []
    for number, table in enumerate(tables):
        try:
            items.append(_item(table, items))
        except _Mistake as mistake:
            place = f"item {number + 1}"
            if len(starts) == len(tables):
                start, end = [*starts, len(lines)][number : number + 2]
                place = f"line {_line_of(mistake.key, lines[:end], start)}"
            raise InputError(f"{place}: {mistake.reason}") from None
    return Rubric(tuple(items))


def _tables(whole: Mapping[str, Any], lines: list[str]) -> list[dict[str, Any]]:
    for at, (name, tables) in enumerate(whole.items()):
        is_list = isinstance(tables, list) and all(isinstance(each, dict) for each in tables)
        if at > 0 or name.lower() != "item" or not is_list:
            raise InputError(
                f"line {_line_of(name, lines)}: {name} can't stand here like this. A rubric has "
                "only items, and each starts with the line [[item]]."
            )
    if not any(whole.values()):
        raise InputError("It has no items. Each starts with the line [[item]].")
    return list(*whole.values())


def _line_of(key: str, lines: list[str], start: int = 0) -> int:
    """The line that gives a key or starts a table of that name, or else the first line."""
    gives = re.compile(rf"""\s*\[*\s*["']?{re.escape(key)}["']?\s*[=.\]]""")
    return next((at for at in range(start, len(lines)) if gives.match(lines[at])), start) + 1


def _item(table: Mapping[str, Any], earlier: list[Item]) -> Item:
    spelling: dict[str, str] = {}
    for key in table:
        if key.lower() not in KEYS:
            raise _Mistake(key, f"An item has no key called {key}. {suggestion(key, KEYS)}")
        if spelling.setdefault(key.lower(), key) != key:
            raise _Mistake(key, f"{key} is given twice; keep one.")
    given = {key.lower(): value for key, value in table.items()}
    try:
        item = Item(**_checked(given))
        if item.name.casefold() in (each.name.casefold() for each in earlier):
            raise _Mistake("name", f'Two items are called "{item.name}".')
    except _Mistake as mistake:
        raise _Mistake(spelling.get(mistake.key, mistake.key), mistake.reason) from None
    return item


def _checked(given: Mapping[str, Any]) -> dict[str, Any]:
    for key in ("name", "points"):
        if key not in given:
            raise _Mistake(key, f"This item has no {key}.")
    name, check = given["name"], given.get("check", "")
    if not isinstance(name, str) or not 0 < len(name.strip()) <= LONGEST_NAME:
        raise _Mistake("name", f"name must be text in quotes, of 1 to {LONGEST_NAME} characters.")
    if "check" in given and (check := str(check).strip().lower()) not in CHECKS:
        raise _Mistake("check", f'There is no check called "{check}". {suggestion(check, CHECKS)}')
    _check_number(given, "points", MOST_POINTS)
    _check_threshold(given, check)
    if "part" in given and (type(given["part"]) is not int or given["part"] not in (1, 2, 3)):
        raise _Mistake("part", "part must be 1, 2 or 3.")
    if not isinstance(given.get("optional", False), bool):
        raise _Mistake("optional", "optional must be true or false.")
    return {**given, "name": " ".join(name.split()), "check": check}


def _check_threshold(given: Mapping[str, Any], check: str) -> None:
    keys = [key for key in ("at_least", "gap_closed") if key in given]
    if check in SCORES and len(keys) != 1:
        raise _Mistake(
            keys[-1] if keys else "check",
            f'The check "{check}" needs one threshold: a score, as in at_least = 0.95, or a share '
            "of the gap from random play to the ceiling, as in gap_closed = 0.9.",
        )
    for key in keys:
        if check in SCORES:
            _check_number(given, key, 1)
        elif (check, key) == ("ten_games", "at_least"):
            if given[key] not in range(1, 11) or isinstance(given[key], bool):
                games = f"a whole number of games from 1 to 10, not {given[key]!r:.40}"
                raise _Mistake(key, f"{key} must be {games}.")
        else:
            owner = f'The check "{check}"' if check else "An item with no check"
            raise _Mistake(key, f"{owner} takes no {key}.")


def _check_number(given: Mapping[str, Any], key: str, most: int) -> None:
    value = given[key]
    if type(value) not in (int, float) or not 0 < value <= most:
        raise _Mistake(
            key, f"{key} must be a number above 0 and at most {most:,}, not {value!r:.40}."
        )

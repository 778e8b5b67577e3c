"""What every kind of file is reduced to, and the limits on the way there."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import islice
from typing import Any, NamedTuple

from ttt_core.support.errors import InputError
from ttt_lab.support.wording import count

MOST_ROWS = 200_000  # a row for each move on all 19,683 ways to fill the squares is 177,147
MOST_ITEMS = 4_000_000  # numbers, texts and containers
DEEPEST = 20
MOST_NAMED = 10  # faulty rows in one message
MOVES, VALUES, AFTERSTATES = KINDS = ("moves", "values", "afterstates")
CHANCES = "chances"  # values that a move is drawn from
FLAG = "--read "  # in messages; the command adds whose file it is for, if it has several
TELLING = 30  # so many rows show no pattern by chance
SURE_WAY = 'ttt.export(player, "agent.csv") writes any player as a table that leaves nothing open.'


class NoAgent(InputError):
    """The file holds no boards: it is something else, and not a faulty agent."""


@dataclass(frozen=True)
class Unclear:
    """In place of a number that could be read in two ways. It matters only on a free square."""

    why: str


class Row(NamedTuple):
    place: str  # such as "line 2"
    fields: list[Any]  # texts and numbers, with the board among the first


@dataclass(frozen=True)
class Rows:
    rows: list[Row]
    name: str = ""  # of this table, in a file that has several
    kinds: tuple[str, ...] = KINDS  # what its heading allows
    is_ours: bool = False  # it has the headings that we document
    has_chances: bool = False  # those are p0 to p8
    notes: list[str] = field(default_factory=list)
    faults: dict[str, str] = field(default_factory=dict)  # by place


class Faulty(InputError):
    """Half a table would mislead, so it is refused whole, with its faulty rows."""

    def __init__(self, faults: Mapping[str, str], advice: str = "") -> None:
        lines = [f"{place}: {fault}" for place, fault in islice(faults.items(), MOST_NAMED)]
        if len(faults) > MOST_NAMED:
            noun = "line" if lines[0].startswith("line") else "row"
            lines.append(f"{count(len(faults) - MOST_NAMED, f'more {noun}')} with faults.")
        super().__init__("\n".join([*lines, advice]).strip())


def at_most(number: int, limit: int, what: str) -> None:
    if number > limit:
        raise InputError(f"It has more than the limit of {limit:,} {what}.")

"""A transposition table: two numbers for each position, however many move orders lead to it."""

import numpy as np

from ttt_core.support.compiled import compiled
from ttt_studies.search.engine import Records, digest

# Only unfinished positions are stored, so a slot with no empty squares is free.
ENTRY = np.dtype([("own", "i8"), ("empty", "i8"), ("first", "f8"), ("second", "f8")])
NO_TABLE = np.zeros(0, ENTRY)


def with_room(table: Records, entries: int) -> Records:
    """This table or a larger copy, at most half full with that many entries."""
    if 2 * entries <= len(table):
        return table
    larger = np.zeros(1 << (2 * entries - 1).bit_length(), ENTRY)
    _copy(table, larger)
    return larger


@compiled
def look_up(
    table: Records, own: int, empty: int, default: tuple[float, float]
) -> tuple[float, float]:
    entry = table[_slot(table, own, empty)]
    return (entry["first"], entry["second"]) if entry["empty"] else default


@compiled
def store(table: Records, own: int, empty: int, first: float, second: float) -> int:
    """Return the number of entries that this has added, 0 or 1."""
    entry = table[_slot(table, own, empty)]
    added = int(entry["empty"] == 0)
    entry["own"], entry["empty"], entry["first"], entry["second"] = own, empty, first, second
    return added


@compiled
def _slot(table: Records, own: int, empty: int) -> int:
    """Where a position is or belongs: at its hash, or at the next free place after that."""
    last = len(table) - 1
    slot = np.int64(digest(own, empty, 0)) & last
    while table[slot]["empty"] and (table[slot]["own"] != own or table[slot]["empty"] != empty):
        slot = (slot + 1) & last
    return int(slot)


@compiled
def _copy(table: Records, larger: Records) -> None:
    for entry in table:
        if entry["empty"]:
            store(larger, entry["own"], entry["empty"], entry["first"], entry["second"])

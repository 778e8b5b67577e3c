"""Who has a rank, and which."""

from collections.abc import Sequence
from typing import NamedTuple

from ttt_lab.support.wording import score_text


class Standing(NamedTuple):
    seats: str
    score: float | None  # each is None where a file leaves it open
    sound: bool | None


def ranks(standings: Sequence[Standing]) -> list[int | None]:
    """The place among those with a single score and a verdict; equals share one.

    The verdict comes first: a risk that random play seldom punishes can buy a higher score.
    The seats differ, so a table for one seat has a rank only if all are for that seat.
    """
    all_seats = {each.seats for each in standings}
    seats = all_seats.pop() if len(all_seats) == 1 else "XO"
    merits = [
        (each.sound, rounded(each.score))
        if each.seats == seats and each.score is not None and each.sound is not None
        else None
        for each in standings
    ]
    order = sorted(filter(None, merits), reverse=True)
    return [order.index(merit) + 1 if merit else None for merit in merits]


def rounded(score: float) -> float:
    """As the gradebook has it. Many scores end in a 5, where noise would round them apart."""
    places = max(6, len(score_text(score)) - 2)  # a score below 1 is never shown as 1
    return round(round(score, 10), places)

"""A rubric's points for one student's work. What is not settled is left for a person."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from ttt_lab.marking.findings import Work
from ttt_lab.marking.rubric import SCORES, Item, Rubric
from ttt_lab.support.wording import score_text

ROUNDING = 1e-9  # an exact score is a sum of many small numbers


@dataclass(frozen=True)
class Award:
    item: Item
    measured: float | None  # the rubric's own points, if it can settle them
    reason: str = ""
    typed: float | None = None  # a person's, which count in their place
    fault: str = ""  # what a person typed, if that is no mark
    awaits_verifying: bool = False

    @property
    def points(self) -> float | None:
        if self.fault:
            return None
        return self.measured if self.typed is None else self.typed


@dataclass(frozen=True)
class Marksheet:
    rubric: Rubric
    awards: Sequence[Award]
    typed_total: float | None = None  # a person's, as after a penalty for lateness
    fault: str = ""  # what a person typed as the total, if that can't be one
    comment: str = ""
    doubt: str = ""  # why a person has to confirm the marks before there is a total

    @property
    def to_mark(self) -> list[Award]:
        """A typed total settles them all, as a 0 does for an empty submission."""
        unmarked = [award for award in self.awards if award.points is None]
        return unmarked if self.typed_total is None else []

    @property
    def so_far(self) -> float:
        return round(sum(award.points or 0 for award in self.awards), 6)

    @property
    def sum(self) -> float | None:
        """There is none until every item has a mark."""
        marks = [award.points for award in self.awards]
        return self.so_far if marks and None not in marks and not self.doubt else None

    @property
    def total(self) -> float | None:
        if self.fault:
            return None
        return self.sum if self.typed_total is None else self.typed_total

    @property
    def is_unmarked(self) -> bool:
        """Whether it has several items, and none of them has a mark."""
        return len(self.to_mark) == len(self.awards) > 1

    def summary(self) -> str:
        """For example, "80 of 100"."""
        out_of = f" of {points_text(self.rubric.full_marks)}" if self.rubric.full_marks else ""
        if self.is_unmarked:
            return "none given yet"
        if self.total is None:
            return f"{points_text(self.so_far)}{out_of} so far"
        return points_text(self.total) + out_of

    def to_json(self) -> dict[str, Any]:
        items = [
            {"name": x.item.name, "points": x.points, "out_of": x.item.points, "reason": x.reason}
            for x in self.awards
        ]
        return {"points": self.total, "items": items}

    def lines(self) -> list[str]:
        """For a terminal: a line for each item."""
        width = max((len(points_text(award.item.points)) for award in self.awards), default=0)
        lines = [f"Points: {self.summary()}"]
        for award in self.awards:
            item = award.item
            given = "?" if award.points is None else points_text(award.points)
            name = f"{item.name} (optional)" if item.optional else item.name
            reason = award.reason or "The instructor marks this."
            lines.append(f"  {given:>{width}} of {points_text(item.points):>{width}}  {name}")
            if award.points != item.points and award.typed is None:
                lines[-1] += f": {reason}"
        return lines


def scored(rubric: Rubric, work: Work) -> Marksheet:
    return Marksheet(rubric, [_award(item, work) for item in rubric.items])


def points_text(points: float) -> str:
    """With no exponent, no thousands separator and no needless zeros."""
    return f"{points:.6f}".rstrip("0").removesuffix(".")


def _award(item: Item, work: Work) -> Award:
    if item.part and work.parts is not None and item.part not in work.parts:
        return Award(item, 0, f"The report leaves out Part {item.part}.")
    if not item.check:
        return Award(item, None)
    low, high, reason, awaits_verifying = work.finding(item.check)
    needed = item.threshold(work.floor, work.ceiling)
    if low is None or high is None:
        return Award(item, None, reason, awaits_verifying=awaits_verifying)
    if item.check in SCORES:
        reason += f" It needs {_threshold_text(needed, high)}."
    elif item.at_least is not None:
        reason += f" It needs {item.at_least:g}."
    if low >= needed - ROUNDING:
        return Award(item, item.points, reason)
    return Award(item, 0 if high < needed - ROUNDING else None, reason)


def _threshold_text(needed: float, reached: float) -> str:
    text = score_text(needed)
    if text == score_text(reached) and reached < needed - ROUNDING:
        return f"{needed:.9g}, and has {reached:.9f}"
    return text

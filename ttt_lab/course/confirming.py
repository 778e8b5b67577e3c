"""Typed marks that were given for other work, or by another rubric, wait to be confirmed.

The reason stands in the row's cell `to_confirm`. The row has no total until a person clears that.
"""

import json
from collections.abc import Iterator, Mapping

from ttt_lab.course.columns import COMMENT, TO_CONFIRM, column_of, text_cell
from ttt_lab.course.comparisons import json_in
from ttt_lab.course.sheet import Row, Sheet
from ttt_lab.marking.rubric import Rubric
from ttt_lab.marking.scoring import points_text


def doubt_earlier_work(sheet: Sheet, row: Row, rubric: Rubric) -> None:
    """For a row that has just got new work."""
    columns = ("points", COMMENT, *map(column_of, rubric.items))
    if any(sheet.typed(row, column) for column in columns):
        _add_doubts(sheet, row, ["What you typed was for earlier work."])


def doubt_earlier_rubric(sheet: Sheet, row: Row, rubric: Rubric) -> None:
    """The row remembers what each column of marks was out of."""
    now = {column_of(item): item.points for item in rubric.items}
    now["points"] = rubric.full_marks
    before = json_in(sheet, row, "out_of")
    _add_doubts(sheet, row, list(_changes(sheet, row, before, now)) if before else [])
    if rubric.items:
        sheet.update(row, {"out_of": text_cell(json.dumps(now))})


def _changes(
    sheet: Sheet, row: Row, before: Mapping[str, float], now: Mapping[str, float]
) -> Iterator[str]:
    for column in {**before, **now}:
        typed = sheet.typed(row, column)
        if not typed or before.get(column) == now.get(column):
            continue
        mark = f'The {typed[:40]} under "{column}"'
        if column not in now:
            yield f"{mark} no longer counts, as the rubric has no such item."
        elif column not in before:
            yield f"{mark} was there before the rubric had that item."
        else:
            was, is_now = points_text(before[column]), points_text(now[column])
            yield f"{mark} was out of {was}, and is now out of {is_now}."


def _add_doubts(sheet: Sheet, row: Row, doubts: list[str]) -> None:
    earlier = sheet.get(row, TO_CONFIRM)
    text = " ".join([earlier, *(doubt for doubt in doubts if doubt not in earlier)])
    sheet.update(row, {TO_CONFIRM: text_cell(text.strip())})

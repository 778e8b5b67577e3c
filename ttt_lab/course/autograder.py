"""`--gradescope`: which of a submission's entries counts, and what its student is told."""

from collections.abc import Sequence
from pathlib import Path

from ttt_lab.course.entries import Entry
from ttt_lab.course.evidence import work_of
from ttt_lab.course.for_students import without_flags
from ttt_lab.course.points import MarkedRow
from ttt_lab.marking import gradescope
from ttt_lab.support.wording import first_few


def write_result(path: Path, entries: Sequence[Entry], rows: Sequence[MarkedRow]) -> None:
    """A hand-in counts before any loose file beside it. Between several agents we don't choose."""
    graded = [entry for entry in entries if entry.facts] or [x for x in entries if x.mark]
    if len(graded) > 1:
        files = first_few([entry.file for entry in graded])
        gradescope.write_failure(path, f"It holds several agents: {files}. Submit one of them.")
    elif not graded:
        lines = [line for entry in entries for line in entry.error.split("\n")]
        gradescope.write_failure(path, "\n".join(without_flags(lines)))
    elif mark := (entry := graded[0]).mark:
        sheet = next(row.sheet for row in rows if row.key == entry.row_key)
        score = mark.ranges.expected_score
        remarks = [f"The agent's exact score is {score}, and its verdict is {mark.verdict}."]
        remarks += without_flags(entry.sentences())
        finding = work_of(entry).finding("score")
        if sheet.awards:
            gradescope.write_results(path, sheet, remarks)
        elif finding.low is None or score.single is None:
            gradescope.write_failure(path, "\n".join([finding.text, *entry.notes()]))
        else:
            gradescope.write_score(path, score.single, remarks)

"""`--gradescope`: one submission's result, as Gradescope's autograder has to write it."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ttt_core.support.errors import InputError
from ttt_core.support.files import read_bytes, write_files
from ttt_lab.marking.scoring import Award, Marksheet, points_text

STOPPED = "Grading was stopped before it ended, perhaps for want of time or memory."
NO_MARK = "This is not your mark. Mend it and submit again, or ask your instructor."


def start_results(path: Path) -> None:
    """Write a result at once, so that there is one even if the grader is killed."""
    if path.is_file() and path.stat().st_size and not _holds_results(path):
        raise InputError(f"{path} is there already, and holds no results. Choose another name.")
    write_failure(path, STOPPED)


def write_failure(path: Path, reason: str) -> None:
    """Gradescope needs a score, so the words have to say that this 0 is none."""
    output = f"The submission could not be graded. {NO_MARK}\n\n{reason}"
    _write(path, 0, output, [_test("The submission can be graded", 0, 0, False, reason)])


def write_results(path: Path, sheet: Marksheet, remarks: Sequence[str] = ()) -> None:
    """An item that is left for a person is no test, since a test would show as a 0."""
    lines = [f"Points: {sheet.summary()}."]
    if sheet.to_mark:
        lines += ["", "Your instructor has still to mark these:", *map(_left, sheet.to_mark)]
    tests = []
    for award in sheet.awards:
        if (points := award.points) is not None:
            item = award.item
            name = f"{item.name} (optional)" if item.optional else item.name
            tests.append(_test(name, points, item.points, points == item.points, award.reason))
    _write(path, sheet.so_far, "\n".join([*lines, "", *remarks]).strip(), tests)


def write_score(path: Path, score: float, remarks: Sequence[str]) -> None:
    """With no rubric, the result is the exact score, out of 1."""
    output = "\n".join(remarks)
    _write(path, score, output, [_test("The exact score", score, 1, True, output)])


def _left(award: Award) -> str:
    return f"- {award.item.name}, for {points_text(award.item.points)}. {award.reason}".strip()


def _test(name: str, score: float, most: float, passes: bool, output: str) -> dict[str, Any]:
    return {
        "name": name,
        "score": score,
        "max_score": most,
        "status": "passed" if passes else "failed",
        "output": output,
        "output_format": "text",
        "visibility": "visible",
    }


def _write(path: Path, score: float, output: str, tests: list[dict[str, Any]]) -> None:
    results = {"score": score, "output": output, "output_format": "text", "tests": tests}
    write_files({path: json.dumps(results, indent=2).encode()})


def _holds_results(path: Path) -> bool:
    try:
        return bool({"score", "tests"} & json.loads(read_bytes(path)).keys())
    except (ValueError, AttributeError):
        return False

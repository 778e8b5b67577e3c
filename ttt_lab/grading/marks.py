"""From files to grades, in order of merit."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ttt_core.game.judge import Grade, grade_policy, policy_of, turn_chances
from ttt_core.game.positions import O, X, game, unfinished
from ttt_core.game.solver import reference_policies
from ttt_core.learning.agent import Agent, load_agent
from ttt_core.support.errors import InputError
from ttt_lab.grading.blunders import Blunder, blunders
from ttt_lab.grading.policy_tables import ADVICE, PolicyTable, read_policy

MOST_BLUNDERS = 5
OTHER_FILES = {
    **dict.fromkeys((".xlsx", ".xls", ".ods", ".numbers"), "is a workbook. Save it as CSV."),
    **dict.fromkeys((".npy", ".pkl", ".pickle", ".json", ".pt"), f"is not a table. {ADVICE}"),
    ".zip": "is an archive. Unpack it, and grade the .npz or .csv file inside.",
}


@dataclass(frozen=True)
class Mark:
    file: str
    seats: str  # "XO", "X" or "O"
    grade: Grade
    floor: Grade  # these two are in the same seats
    ceiling: Grade
    missing: int  # unfinished positions of those seats that the file lacks
    missing_reached: int  # those of them that it can get into
    blunders: list[Blunder]
    notes: list[str]

    def to_json(self, rank: int) -> dict[str, Any]:
        def scores(grade: Grade) -> dict[str, Any]:
            return {name: getattr(grade, name) for name in ("expected_score", "as_x", "as_o")}

        return {
            "file": self.file,
            "error": None,
            "rank": rank,
            "seats": self.seats,
            **asdict(self.grade),
            "floor": scores(self.floor),
            "ceiling": scores(self.ceiling),
            "missing": self.missing,
            "missing_reached": self.missing_reached,
            "blunders": [asdict(blunder) for blunder in self.blunders[:MOST_BLUNDERS]],
            "notes": self.notes,
        }


def load_player(path: Path) -> Agent | PolicyTable:
    """One of our agent files, or anyone's table."""
    if path.is_dir():
        raise InputError(f"{path} is a folder. Name the files in it, as in {path / '*.csv'}.")
    if (suffix := path.suffix.lower()) in OTHER_FILES:
        raise InputError(f"{path.name} {OTHER_FILES[suffix]}")
    return load_agent(path) if suffix == ".npz" or _is_zip(path) else read_policy(path)


def mark(file: str) -> Mark:
    player = load_player(Path(file))
    seats, covered, notes = (X, O), unfinished(), []
    if isinstance(player, PolicyTable):
        seats, covered, notes = player.seats, player.covered, player.notes  # type: ignore[assignment]
    policy, solved = policy_of(player), reference_policies()
    chances = turn_chances(policy, seats)
    missing = unfinished() & ~covered & np.isin(game().mover, seats)
    return Mark(
        file=file,
        seats="".join("XO"[seat] for seat in seats),
        grade=grade_policy(policy, seats),
        floor=grade_policy(solved["random"], seats),
        ceiling=grade_policy(solved["safe"], seats),
        missing=int(missing.sum()),
        missing_reached=int((missing & (chances > 0)).sum()),
        blunders=blunders(policy, chances),
        notes=notes,
    )


def ranked(marks: Sequence[Mark]) -> list[tuple[int, Mark]]:
    """By score, then verdict; equals share a rank. X is the easier seat, so seats rank apart."""

    def merit(mark: Mark) -> tuple[float, bool]:
        return round(mark.grade.expected_score, 10), mark.grade.unbeatable

    rows = []
    for seats in ("XO", "X", "O"):
        group = sorted((mark for mark in marks if mark.seats == seats), key=merit, reverse=True)
        firsts: dict[object, int] = {}
        rows += [(firsts.setdefault(merit(mark), n), mark) for n, mark in enumerate(group, 1)]
    return rows


def _is_zip(path: Path) -> bool:
    """`agent.save` takes any name. If the file can't be read, the table's reader will say so."""
    try:
        with path.open("rb") as file:
            return file.read(4) == b"PK\x03\x04"
    except OSError:
        return False

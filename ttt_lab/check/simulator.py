"""`check_simulator`: where a page of rules differs from the course's game, or draws it wrongly."""

from dataclasses import dataclass
from typing import Any

from ttt_core.game.loading import load_game, rules_of
from ttt_core.game.rules import Rules, picture_of
from ttt_core.game.simulator import Twins, mistake_at, twins_of
from ttt_core.support.errors import InputError
from ttt_core.support.threads import silently
from ttt_core.support.user_source import UNWRITTEN, SourceError


@dataclass(frozen=True, repr=False)
class SimulatorCheck:
    findings: list[str]  # none, or the first difference
    title: str  # of the course's game
    positions: int
    draws: bool = False  # whether it has a picture of its own, and a right one

    @property
    def ok(self) -> bool:
        return not self.findings

    def __bool__(self) -> bool:
        return self.ok

    def __repr__(self) -> str:
        if self.ok:
            verb = "plays and draws" if self.draws else "plays"
            return f"It {verb} {self.title} rightly in all {self.positions:,} positions."
        if UNWRITTEN in self.findings[0]:
            return f"It is not finished yet:\n- {self.findings[0]}"
        return f"It differs from {self.title}:\n- " + self.findings[0].replace("\n", "\n  ")


@silently()
def check_simulator(simulator: Any, course_game: Any) -> SimulatorCheck:
    """Both are anything that `load_game` takes. A file that can't be run is an error."""
    course, rules = load_game(course_game), rules_of(simulator)
    has_picture = bool(course.appearance.width and getattr(rules, "width", 0))
    draws = has_picture and hasattr(rules, "draw")
    try:
        found = twins_of(rules, course)
        if draws:
            _compare_pictures(rules, found)
    except SourceError as error:
        return SimulatorCheck([str(error)], course.title, course.positions)
    return SimulatorCheck([], course.title, course.positions, draws)


def _compare_pictures(rules: Rules, found: list[Twins]) -> None:
    """It may use any symbols, so long as each always stands for the same thing."""
    symbols: dict[str, str] = {}  # its own, by the course's
    for twins in found:
        try:
            _compare_picture(rules, twins, symbols)
        except Exception as error:
            raise mistake_at(twins, error) from None


def _compare_picture(rules: Rules, twins: Twins, symbols: dict[str, str]) -> None:
    drawn, right = picture_of(rules, twins.state), twins.board.cells
    if len(drawn) != len(right):
        raise InputError(
            f"Its rules are right, but draw gives {len(drawn)} cells, and not {len(right)}. "
            "Give them row by row, with nothing between them."
        )
    for cell, (own, meant) in enumerate(zip(drawn, right, strict=True)):
        if symbols.setdefault(meant, own) != own or len(set(symbols.values())) < len(symbols):
            raise InputError(
                f"Its rules are right, but draw gives {drawn!r}, in which cell {cell} is wrong."
            )

"""What the server and its clients agree on. docs/arena.md has the lines themselves."""

from dataclasses import dataclass

from ttt_core.support.errors import InputError
from ttt_core.support.rules import Checked, Rule, number, setting

VERSION = "1"
HOST, PORT = "127.0.0.1", 4081
ADDRESS = f"{HOST}:{PORT}"
SIGNS = "+-"  # by seat: seat 0 starts
WIN, DRAW, LOSE = "WIN", "DRAW", "LOSE"
LINE, FULL_BOARD, LIFE, RULES = (
    "LINE",
    "FULL_BOARD",
    "LIFE",
    "RULES",
)  # how games end by their rules
FORFEITS = ILLEGAL_MOVE, TIME_UP, DISCONNECTED, NO_START = (
    "ILLEGAL_MOVE", "TIME_UP", "DISCONNECTED", "NO_START",
)  # fmt: skip


def _is_word(text: object, longest: int) -> bool:
    fits = isinstance(text, str) and 1 <= len(text) <= longest
    return fits and str(text).isprintable() and " " not in str(text)


NAME = Rule("1 to 32 printable characters without spaces", lambda v: _is_word(v, 32))
SECONDS = number(0, 86_400)


def check_login(name: str, password: str) -> None:
    NAME.check("A name", name)
    if not _is_word(password, 128):  # a rule's message would repeat it
        raise InputError("A password must be 1 to 128 printable characters without spaces.")


@dataclass(frozen=True)
class Clock(Checked):
    """A move's first `allowance` seconds are free, and the rest come off the player's total."""

    total: float = setting(60.0, SECONDS)
    allowance: float = setting(10.0, SECONDS)
    increment: float = setting(0.0, SECONDS)

    def __post_init__(self) -> None:
        super().__post_init__()
        if not self.total + self.allowance:
            raise InputError("With a total and an allowance of 0, nobody has time for a move.")

    @property
    def terms(self) -> dict[str, str]:
        return {key.title(): f"{seconds:g}" for key, seconds in vars(self).items()}

    @classmethod
    def of(cls, terms: dict[str, str]) -> "Clock":
        return cls(*(float(terms[key]) for key in cls().terms))

    def after(self, left: float, used: float) -> float:
        """What remains of a total after a move."""
        return max(0, left - max(0, used - self.allowance)) + self.increment


def block(title: str, terms: dict[str, str]) -> list[str]:
    return [f"BEGIN {title}", *(f"{key}:{value}" for key, value in terms.items()), f"END {title}"]


def outcome(score: float) -> str:
    return {1: WIN, 0.5: DRAW, 0: LOSE}[score]

"""One game, from the offer to the result. Only a line or a clock moves it on."""

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, field
from datetime import UTC, datetime

from ttt_studies.arena.connection import Connection
from ttt_studies.arena.games import GameInProgress
from ttt_studies.arena.journal import Entry
from ttt_studies.arena.protocol import (
    DISCONNECTED,
    ILLEGAL_MOVE,
    NO_START,
    SIGNS,
    TIME_UP,
    Clock,
    outcome,
)

MOST_STRAYS = 20  # lines that mean nothing, between two games
REST = 1.0  # seconds without an offer, after one that was turned down


@dataclass(eq=False)
class Guest:
    """A client that has logged in."""

    name: str
    password: str = field(repr=False)  # only so that no record quotes it
    line: Connection
    free_since: float  # on the loop's clock
    referee: "Referee | None" = None
    is_leaving: bool = False
    strays: int = 0

    def overlook(self) -> None:
        """Such as a move that was on its way when the game ended."""
        self.strays += 1
        if self.strays > MOST_STRAYS:
            self.line.close()

    def quotable(self, line: str) -> str:
        """What the public record may show of a faulty line, which could be anyone's log-in."""
        shown = line if line[0] in SIGNS else line.split()[0]
        if self.password in shown or "LOGIN" in shown.upper():
            return "(a log-in or a password)"
        return shown[:80]


class Referee:
    """`keep` gets the record before any player hears the result, and says whether it is safe."""

    def __init__(
        self,
        number: int,
        guests: Sequence[Guest],
        play: GameInProgress,
        clock: Clock,
        keep: Callable[[Entry], bool],
        release: Callable[[Guest], None],
        patience: float,
    ) -> None:
        self._number, self._guests, self._play, self._clock = number, guests, play, clock
        self._keep, self._release, self._loop = keep, release, asyncio.get_running_loop()
        self._answers: dict[int, bool] = {}  # by seat: whether it agreed
        self._left, self._since = [clock.total] * 2, 0.0
        self._moves, self._seconds, self._said = list[str](), list[float](), ""
        self._timer = self._loop.call_later(patience, self._drop_the_silent)
        self.has_started = False

    def hear(self, guest: Guest, line: str) -> None:
        seat = self._guests.index(guest)
        if self.has_started:
            self._move(seat, line)
        elif seat in self._answers or line[0] in SIGNS:
            guest.overlook()
        elif (word := line.split()[0]) == "AGREE":
            self._answer(seat, True)
        elif word == "REJECT":
            self._said = word
            self._answer(seat, False)
        else:  # or a typo would cost it every game of a championship, in silence
            self._said = guest.quotable(line)
            guest.line.send("#ERROR Answer a summary with AGREE or REJECT.")
            guest.line.close()

    def excuse(self, guest: Guest) -> None:
        """It wants no game that it has not yet agreed to."""
        if (seat := self._guests.index(guest)) not in self._answers:
            self._answer(seat, False)

    def lose(self, guest: Guest) -> None:
        seat = self._guests.index(guest)
        if self.has_started:
            self._forfeit(seat, DISCONNECTED)
        else:
            self._answer(seat, False)

    def abandon(self) -> None:
        """It is nobody's fault, so nothing is recorded."""
        self._timer.cancel()
        for guest in self._guests:
            guest.referee = None

    def _drop_the_silent(self) -> None:
        for seat in {0, 1} - set(self._answers):
            self._guests[seat].line.close()

    def _answer(self, seat: int, agrees: bool) -> None:
        self._answers[seat] = agrees
        if len(self._answers) < 2:
            return
        start = [f"START:{self._number}"]
        if all(self._answers.values()):
            self.has_started = True
            self._ask([start, start])
        elif any(self._answers.values()):  # whoever agreed is waiting for a start and a result
            self._end(NO_START, int(self._answers[0]), [start, start])
        else:
            self._part()

    def _move(self, seat: int, line: str) -> None:
        play, used = self._play, self._loop.time() - self._since
        if seat != play.mover or line[0] != SIGNS[seat] or not play.move(line[1:]):
            self._said = self._guests[seat].quotable(line)
            self._forfeit(seat, ILLEGAL_MOVE)
            return
        self._left[seat] = self._clock.after(self._left[seat], used)
        self._moves.append(line)
        self._seconds.append(round(used, 3))
        echo = f"{line},T{int(used)}"
        news = [[echo] if play.is_open or each == seat else [] for each in (0, 1)]
        if play.ending:
            self._end(*play.ending, news)
        else:
            self._ask(news)

    def _ask(self, news: Sequence[list[str]]) -> None:
        mover = self._play.mover
        for seat, guest in enumerate(self._guests):
            guest.line.send(*news[seat], *(self._play.prompt() if seat == mover else ()))
        self._timer.cancel()
        self._since, limit = self._loop.time(), self._left[mover] + self._clock.allowance
        self._timer = self._loop.call_later(limit, self._forfeit, mover, TIME_UP)

    def _forfeit(self, seat: int, reason: str) -> None:
        self._end(reason, seat, [[], []])

    def _end(self, reason: str, score: float, news: Sequence[list[str]]) -> None:
        first, second = (guest.name for guest in self._guests)
        record = {
            "id": self._number, "first": first, "second": second, "score": score, "reason": reason,
            "ended": datetime.now(UTC).isoformat(timespec="seconds"), "clock": asdict(self._clock),
            "moves": self._moves, "seconds": self._seconds,
        }  # fmt: skip
        extras = {"piles": self._play.piles, "said": self._said}
        if self._keep(record | {key: value for key, value in extras.items() if value}):
            for seat, own in enumerate((score, 1 - score)):
                if self._answers[seat]:
                    self._guests[seat].line.send(*news[seat], f"#{reason}", f"#{outcome(own)}")
        self._part()

    def _part(self) -> None:
        self.abandon()
        for seat, guest in enumerate(self._guests):
            guest.free_since = self._loop.time() + (0 if self._answers[seat] else REST)
            guest.strays = 0
            self._release(guest)

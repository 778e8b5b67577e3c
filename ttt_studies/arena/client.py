"""A client's side of the protocol, on a socket that blocks."""

import re
import socket
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from typing import NamedTuple, Protocol

from ttt_core.support.errors import InputError
from ttt_studies.arena.protocol import DRAW, LOSE, PORT, SIGNS, VERSION, WIN, Clock, check_login

LONGEST_LINE = 2**16  # bytes from the server
DEADLINE = 30  # seconds for the server to answer, where no other player can hold it up
LOGIN_DEADLINE = 120.0  # seconds; a full server's passwords take a while to hash
WAKE = 0.5  # seconds; on Windows a wait on a socket doesn't heed Ctrl-C
Terms = dict[str, str]


class HungUp(InputError):
    """The connection has ended."""


class NoAnswer(InputError):
    """No line came in time."""


class GameResult(NamedTuple):
    game: int
    side: str
    opponent: str
    score: float
    reason: str


class SeatedPlayer(Protocol):
    """A player, for the length of one game."""

    def answer(self, line: str, seconds: float) -> str | None:
        """Take in START or a later line, and give a move if one is due within these seconds."""


class Link:
    def __init__(self, address: str) -> None:
        found = re.fullmatch(r"(?:http://)?([^\s:/]+)(?::(\d{1,5}))?/?", str(address).strip())
        if not found or found[1].isdigit() or int(found[2] or PORT) > 65_535:
            raise InputError(
                f"An address reads HOST:PORT, as in 127.0.0.1:{PORT}, not {address!r}."
            )
        self.address, self._unread = f"{found[1]}:{found[2] or PORT}", b""
        try:
            self._socket = socket.create_connection((found[1], int(found[2] or PORT)), DEADLINE)
        except (OSError, UnicodeError) as error:
            cause = getattr(error, "strerror", None) or error
            raise InputError(
                f"Can't reach {self.address}: {cause}. Is `ttt arena serve` running there?"
            ) from None
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._socket.settimeout(WAKE)

    def send(self, *lines: str) -> None:
        with suppress(OSError):  # the next read finds out, after any last lines
            self._socket.sendall("".join(f"{line}\n" for line in lines).encode())

    def read(self, seconds: float = float("inf")) -> str:
        deadline = time.monotonic() + seconds
        while b"\n" not in self._unread:
            if time.monotonic() > deadline or len(self._unread) > LONGEST_LINE:
                raise NoAnswer(f"{self.address} does not answer as an arena does.")
            try:
                data = self._socket.recv(LONGEST_LINE)
            except TimeoutError as error:
                if error.errno is None:  # ours, and not the system's for a dead peer
                    continue
                data = b""
            except OSError:
                data = b""
            if not data:
                raise HungUp(f"The server at {self.address} has closed the connection.")
            self._unread += data
        line, _, self._unread = self._unread.partition(b"\n")
        text = line.decode(errors="replace").strip()
        if not text.isprintable():  # it might end up in a terminal
            raise InputError(f"{self.address} does not answer as an arena does.")
        if text.startswith("LOGIN:incorrect ") and not text.endswith(" OK"):
            raise InputError(f"The server refused: {text.partition(' ')[2]}")
        return text

    def read_block(self, title: str, seconds: float = float("inf")) -> Terms:
        if self.read(seconds) != f"BEGIN {title}":
            raise InputError(f"{self.address} does not answer as an arena does.")
        lines = iter(lambda: self.read(DEADLINE), f"END {title}")
        return {key: value for key, _, value in (line.partition(":") for line in lines)}

    def close(self) -> None:
        with suppress(OSError):
            self._socket.shutdown(socket.SHUT_RDWR)  # which wakes a reader in another thread
        self._socket.close()


def ask_terms(address: str) -> Terms:
    """The game and the clock, so that a player can get ready before it logs in."""
    with closing(Link(address)) as link:
        link.send("INFO")
        terms = link.read_block("Info", DEADLINE)
    if terms.get("Protocol_Version") != VERSION:
        raise InputError(f"The server at {link.address} needs a newer release of this client.")
    return terms


@contextmanager
def logged_in(address: str, name: str, password: str) -> Iterator[Link]:
    check_login(name, password)
    with closing(Link(address)) as link:
        link.send(f"LOGIN {name} {password}")
        link.read(LOGIN_DEADLINE)
        yield link


def play_game(link: Link, summary: Terms, seat: SeatedPlayer, is_last: bool) -> GameResult:
    """Agree to an offer, and play it out."""
    lines = ["AGREE", "LOGOUT"] if is_last else ["AGREE"]
    link.send(*lines)
    sign, clock = summary["Your_Turn"], Clock.of(summary)
    left, asked = clock.total, 0.0
    while not (line := link.read()).startswith("#"):
        if line.startswith(sign):  # our own measure, as the server's is rounded down
            left = clock.after(left, time.monotonic() - asked)
        asked = time.monotonic()
        if (move := seat.answer(line, left + clock.allowance)) is not None:
            link.send(sign + move)
    score = {WIN: 1.0, DRAW: 0.5, LOSE: 0.0}[link.read(DEADLINE)[1:]]
    opponent = summary[f"Name{SIGNS.replace(sign, '')}"]
    return GameResult(int(summary["Game_ID"]), sign, opponent, score, line[1:])


def is_prompt(line: str) -> bool:
    return line.startswith("{")


def move_in(line: str) -> str | None:
    """From "+4,T0" to "4"."""
    return line[1:].rpartition(",T")[0] if line.startswith(tuple(SIGNS)) else None

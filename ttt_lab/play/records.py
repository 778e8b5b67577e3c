"""What the log holds: finished games, and the marks that start a new ten. See docs/files.md."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache, reduce

from ttt_core.game.board import Board
from ttt_core.support.errors import InputError
from ttt_lab.tables import as_text

COLUMNS = ("number", "time", "opponent", "agent", "seat", "moves", "result", "helped")
PART_1 = "Part 1 agent"  # as an opponent's name: it was the report's agent when the game began
NEW_TEN = "new ten"
POINTS = {"win": 1.0, "draw": 0.5, "loss": 0.0}
FLAGS = {"yes": True, "no": False, "true": True, "false": False}


@dataclass
class Record:
    """A game, from the person's view. A record with no moves starts a new ten."""

    opponent: str  # its name in the list
    agent: str  # its fingerprint
    seat: str = ""
    moves: tuple[int, ...] = ()
    helped: bool = False
    time: str = ""  # for people only: spreadsheets respell dates, so nothing depends on it
    number: int = 0  # gives the order, even if the rows have been sorted; 0 until it is saved

    @property
    def board(self) -> Board:
        return _replay(self.moves)

    @property
    def result(self) -> str:
        if not self.moves:
            return NEW_TEN
        return {self.seat: "win", None: "draw"}.get(self.board.winner, "loss")

    @property
    def is_official(self) -> bool:
        """Practice against an agent doesn't start to count if that later becomes the report's."""
        return self.opponent.lower() == PART_1.lower()

    def to_row(self) -> dict[str, object]:
        helped = ("yes" if self.helped else "no") if self.moves else ""
        shown = {"moves": notation(self.moves), "result": self.result, "helped": helped}
        return vars(self) | shown | {"opponent": as_text(self.opponent)}

    @classmethod
    def from_row(cls, row: Mapping[str, str]) -> "Record":
        """Read a row and replay its game."""
        cell = {name: " ".join(row.get(name, "").split()) for name in COLUMNS}

        def checked(name: str, pattern: str, allowed: str) -> str:
            if not re.fullmatch(pattern, cell[name], re.IGNORECASE | re.ASCII):
                raise InputError(f"its {name} column has {cell[name][:40]!r}, not {allowed}.")
            return cell[name].lower()

        digits = checked("number", r"(\d{1,9}([., ']\d{3})*([.,]00?)?)?", "a whole number")
        number = int(re.sub(r"[.,]00?$|\D", "", digits) or 0)  # as in 1,234 or 7.0
        agent = checked("agent", r"v\d+-[0-9a-f]+", "a fingerprint")
        result = checked("result", "|".join([*POINTS, NEW_TEN]), "win, draw, loss or new ten")
        if result == NEW_TEN and not cell["moves"]:
            return cls(cell["opponent"], agent, time=cell["time"], number=number)
        seat = checked("seat", "[XO]", "X or O").upper()
        written = checked("moves", r"([XO][0-8] ?){1,9}", "moves such as X4 O0")
        moves = tuple(map(int, re.findall(r"\d", written)))
        helped = FLAGS[checked("helped", "|".join(FLAGS), "yes or no")]
        record = cls(cell["opponent"], agent, seat, moves, helped, cell["time"], number)
        if written.replace(" ", "") != notation(moves).replace(" ", "").lower():
            raise InputError("X and O don't take turns in its moves.")
        if not record.board.is_over:
            raise InputError("its moves stop before the game is over.")
        if record.result != result:
            raise InputError(f"it says {result}, but its moves give a {record.result} for {seat}.")
        return record


def notation(moves: Sequence[int]) -> str:
    """Such as "X4 O0 X8", which no spreadsheet takes for a number or a date."""
    return " ".join(f"{'XO'[n % 2]}{square}" for n, square in enumerate(moves))


def tally(games: Sequence[Record]) -> str:
    results = [game.result for game in games]
    return "{} won, {} drawn, {} lost".format(*map(results.count, POINTS))


def attempts(records: Sequence[Record], agent: str) -> list[list[Record]]:
    """The games that count against an agent: the first ten unaided ones of each attempt."""
    tens: list[list[Record]] = [[]]
    for record in records:
        if record.agent != agent or record.helped or not record.is_official:
            continue
        if not record.moves:
            tens += [[]] if tens[-1] else []
        elif len(tens[-1]) < 10:
            tens[-1].append(record)
    return tens


@lru_cache(maxsize=50_000)
def _replay(moves: tuple[int, ...]) -> Board:
    return reduce(Board.play, moves, Board())

"""What the log holds: finished games, and the marks that start a new ten. See docs/files.md."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from ttt_core.game.board import Board, Game, tic_tac_toe
from ttt_core.game.names import without_folder
from ttt_core.game.rules import Move
from ttt_core.games import PAGES
from ttt_core.support.errors import InputError
from ttt_lab.play.notation import read_moves
from ttt_lab.tables import as_text

FIRST_COLUMNS = ("number", "time", "opponent", "agent", "seat", "moves", "result", "helped")
COLUMNS = (*FIRST_COLUMNS, "game", "rules_hash")
HASH_PREFIX = "h-"  # or else a spreadsheet would take some hashes for numbers, and round them
PART_1 = "Part 1 agent"  # as an opponent's name: it was the report's agent when the game began
NEW_TEN = "new ten"
POINTS = {"win": 1.0, "draw": 0.5, "loss": 0.0}
FLAGS = {"yes": True, "no": False, "true": True, "false": False}


@dataclass
class Record:
    """A game, from the person's view. A record with no moves starts a new ten."""

    game: Game
    opponent: str  # its name in the list
    agent: str  # its fingerprint
    seat: str = ""
    moves: tuple[Move, ...] = ()
    helped: bool = False
    time: str = ""  # for people only: spreadsheets respell dates, so nothing depends on it
    number: int = 0  # gives the order, even if the rows have been sorted; 0 until it is saved

    @property
    def board(self) -> Board:
        return self.game.line(self.moves)[-1]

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
        moves = " ".join(self.game.notation(self.moves).split())
        shown = {"moves": moves, "result": self.result, "helped": helped}
        return vars(self) | shown | {"opponent": as_text(self.opponent)} | naming(self.game)

    @classmethod
    def from_row(cls, row: Mapping[str, str], game: Game) -> "Record":
        """Read a row of this game, and replay it."""
        number, opponent, time = number_in(row), _cell(row, "opponent"), _cell(row, "time")
        agent = _checked(row, "agent", r"v\d+-[0-9a-f]+", "a fingerprint")
        result = _checked(row, "result", "|".join([*POINTS, NEW_TEN]), "win, draw, loss or new ten")
        if result == NEW_TEN and not _cell(row, "moves"):
            return cls(game, opponent, agent, time=time, number=number)
        seat = _checked(row, "seat", "[XO]", "X or O").upper()
        moves = read_moves(game, _cell(row, "moves"))
        helped = FLAGS[_checked(row, "helped", "|".join(FLAGS), "yes or no")]
        record = cls(game, opponent, agent, seat, moves, helped, time, number)
        if record.result != result:
            raise InputError(f"it says {result}, but its moves give a {record.result} for {seat}.")
        return record


def naming(game: Game) -> dict[str, str]:
    """The two cells that say which game a row is of."""
    return {"game": as_text(without_folder(game.name)), "rules_hash": HASH_PREFIX + game.rules_hash}


def is_of(row: Mapping[str, str], game: Game) -> bool:
    """Whether a row was played by these rules. One that names no game is of tic-tac-toe."""
    pattern = f"(({HASH_PREFIX})?[0-9a-f]{{16}})?"
    if written := _checked(row, "rules_hash", pattern, f"{HASH_PREFIX} and 16 hex digits"):
        return written.removeprefix(HASH_PREFIX) == game.rules_hash
    name = _cell(row, "game").lower()
    if name.partition("(")[0] in PAGES or ".py" in name:  # or else the column is a user's own
        return name == naming(game)["game"].lower()
    return game == tic_tac_toe()


def number_in(row: Mapping[str, str]) -> int:
    """A row's number, as in 1,234 or 7.0. It is 0 if it is blank."""
    digits = _checked(row, "number", r"(\d{1,9}([., ']\d{3})*([.,]00?)?)?", "a whole number")
    return int(re.sub(r"[.,]00?$|\D", "", digits) or 0)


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


def _cell(row: Mapping[str, str], name: str) -> str:
    return " ".join(row.get(name, "").split())


def _checked(row: Mapping[str, str], name: str, pattern: str, allowed: str) -> str:
    cell = _cell(row, name)
    if not re.fullmatch(pattern, cell, re.IGNORECASE | re.ASCII):
        raise InputError(f"its {name} column has {cell[:40]!r}, not {allowed}.")
    return cell.lower()

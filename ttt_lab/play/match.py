"""A person against an opponent, game after game. The widget and the terminal only show this."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial, reduce
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ttt_core.game.board import Board
from ttt_core.game.by_square_tables import index, move_results
from ttt_core.learning.agent import Agent
from ttt_core.learning.settings import Settings
from ttt_core.support.errors import InputError, choose
from ttt_core.support.project import SETTINGS_FILE
from ttt_lab.play.log import log_of
from ttt_lab.play.opponents import Opponent, opponents, trained
from ttt_lab.play.records import PART_1, POINTS, Record, attempts, tally
from ttt_lab.settings_file import load_file
from ttt_lab.support.wording import count, signed

SEATS = ("alternate", "X", "O")
OUTCOMES = {points: result for result, points in POINTS.items()}


@dataclass
class Game:
    seat: str  # the person's
    moves: list[int] = field(default_factory=list)
    help: str = ""  # the first aid that was used; completes "practice, because ..."
    official: Agent | None = None  # the Part 1 agent, if that was the opponent at the start
    lesson: tuple[int, ...] = ()  # a game that the opponent loses, and now has to follow
    record: Record | None = None  # set once, when the game first ends


class Reasons(NamedTuple):
    board: Board
    move: int
    heading: str
    notes: dict[int, list[str]]  # a few short lines for each empty square


class Match:
    """`players` adds opponents to the list: anything that `grade` takes, by name.

    A match is practice, whoever is chosen later, if it is not `logged` or its first opponent
    doesn't move as the Part 1 agent does.
    """

    def __init__(
        self,
        project: Path,
        players: Mapping[str, Any] | None = None,
        opponent: str = PART_1,
        seats: str = "alternate",
        rng: np.random.Generator | None = None,
        *,
        logged: bool = True,
    ) -> None:
        self._project, self._players = project, dict(players or {})
        self._rng = rng or np.random.default_rng()  # unseeded: no two matches should be alike
        self.is_practice, self._logged = not logged, logged
        self._records: list[Record] = []
        self._unlogged: list[Record] = []
        self._last_seat, self._most_saved = "O", 0
        self._save_error = self._copy_error = ""
        self.log, self.values_shown = log_of(project), False
        self.opponent_name, self.seats = opponent, seats
        self.new_game()
        self.is_practice |= self.game.official is None

    # What the person can do

    def new_game(self, opponent: str | None = None, seats: str | None = None) -> None:
        """Drop any unfinished game. The settings are read afresh, as the report will read them."""
        name, seats = opponent or self.opponent_name, seats or self.seats
        file = load_file(self._project / SETTINGS_FILE)
        makers = opponents(file, self._project)
        makers |= {name: partial(Opponent.of, player) for name, player in self._players.items()}
        choose(dict.fromkeys(SEATS), seats, "choice")
        self._opponent, self._part_1 = choose(makers, name, "choice")(), trained(file.training)
        self.opponent_name, self.seats, self.opponent_names = name, seats, list(makers)
        self._read_log()
        if seats == "alternate":
            would_count = not self.values_shown and not self._why_practice()
            seats = "XO"[len(self.ten) % 2] if would_count else "XO"[self._last_seat == "X"]
        self._start(Game(seats))

    def play(self, square: int) -> None:
        """Make the person's move and the reply. An illegal move is an error and changes nothing."""
        self.board.play(square)
        self.remark = ""
        if len(self.game.moves) < 2:  # the board may have been waiting for a long time
            self._read_log()
            self._read_settings()
        self.game.moves.append(square)
        self._reply()
        if self.board.is_over and self.game.record is None:
            self._finish()

    def undo(self) -> None:
        """Take back the person's last move, and the reply to it."""
        own = range("XO".index(self.game.seat), len(self.game.moves), 2)
        self.remark = "" if own else "There is no move of yours to take back."
        if own:
            del self.game.moves[own[-1] :]
            self._helped("you took a move back")

    def show_values(self, shown: bool) -> None:
        self.values_shown = shown
        if shown:
            self._helped("the values were shown")

    def show_how_to_beat(self) -> None:
        line = self._opponent.losing_line
        if line is None:
            self.remark = "There is no way: every line has been checked, and it never loses."
        else:
            self._start(Game("OX"[len(line) % 2], help="you are being shown the way", lesson=line))

    def start_new_ten(self) -> None:
        """Begin another attempt against the Part 1 agent. The earlier ones stay in the log."""
        if self.is_practice:
            raise InputError("This match is for practice, and leaves your ten alone.")
        self._read_log()
        self._read_settings()
        if not self.ten:
            self.remark = "This ten has no games yet, so it is still new."
            return
        self.new_game(PART_1)  # first, as broken settings would make it fail
        self._add(Record(PART_1, self._part_1.fingerprint))
        self.new_game()
        self.remark = f"A new ten has begun, against the {PART_1}. The report counts the attempts."

    def replace_player(self, name: str, player: Any) -> None:
        """At once, unless a game against the earlier one is under way."""
        self._players[name] = player
        if name == self.opponent_name and not self.is_under_way:
            self.new_game()

    def save_again(self) -> None:
        self._save_error = self._copy_error = ""
        try:
            self.log.save()
        except InputError as error:
            self._save_error = str(error)
            if not self.log.unsaved:
                self._copy_error = f"The game is saved, but no copy of the agent is. {error}"
        self._read_log()

    # What the person sees

    @property
    def board(self) -> Board:
        return reduce(Board.play, self.game.moves, Board())

    @property
    def is_under_way(self) -> bool:
        """Whether a new game would drop moves of the person's."""
        return len(self.game.moves) > "XO".index(self.game.seat) and not self.board.is_over

    @property
    def lesson_drops_game(self) -> bool:
        return self.is_under_way and self._opponent.losing_line is not None

    @property
    def is_outdated(self) -> bool:
        """Whether this game's opponent has been replaced since it began."""
        player = self._opponent.player
        return self._players.get(self.opponent_name, player) is not player

    @property
    def ten(self) -> list[Record]:
        return attempts(self._records, self._part_1.fingerprint)[-1]

    @property
    def turn(self) -> str:
        board, seat = self.board, self.game.seat
        if not board.is_over:
            return f"Your turn. You are {seat}."
        return {seat: "You won!", None: "A draw."}.get(board.winner, "You lost.")

    @property
    def standing(self) -> str:
        """Whether this game counts towards the ten."""
        record = self.game.record
        if record is None or not self._logged:
            reason = self._why_practice() or self.game.help
            if not (reason or self.game.official):
                reason = "it began before this became the Part 1 agent"
            number = len(self.ten) + 1
            return f"practice, because {reason}" if reason else f"counts: game {number} of 10"
        if self.log.unsaved:
            return "not saved yet"
        if not self.board.is_over or tuple(self.game.moves) != record.moves:
            return "practice, because this game's first result is already recorded"
        places = [n for n, kept in enumerate(self.ten, 1) if kept.number == record.number]
        return f"recorded: game {places[0]} of 10" if places else "recorded as practice"

    @property
    def score(self) -> str:
        """Of all the games against this opponent, practice and earlier sittings included."""
        games, agent = [*self._records, *self._unlogged], self._opponent.fingerprint
        return tally([game for game in games if game.moves and game.agent == agent])

    @property
    def hint(self) -> int | None:
        """The next move of the lesson, unless the game has left it."""
        done, lesson = len(self.game.moves), self.game.lesson
        return (
            lesson[done] if done < len(lesson) and list(lesson[:done]) == self.game.moves else None
        )

    @property
    def values(self) -> dict[int, list[str]]:
        """If shown, each legal move's Q-value to the opponent's mind, and its true outcome."""
        board = self.board
        if not self.values_shown or board.is_over:
            return {}
        truth = move_results()[index()[board.cells]]
        shown = {move: [OUTCOMES[truth[move]]] for move in board.legal_moves}
        if hasattr(self._opponent.player, "q_values"):
            q = self._opponent.player.q_values(board)
            shown = {move: [f"Q {signed(q[move], '.2f')}", *shown[move]] for move in shown}
        return shown

    @property
    def reasons(self) -> Reasons | None:
        """What the opponent made of the position before its latest move, if it can say."""
        moves, explain = self.game.moves, getattr(self._opponent.player, "_reasons", None)
        turns = range("OX".index(self.game.seat), len(moves), 2)
        if not (explain and turns):
            return None
        board = reduce(Board.play, moves[: turns[-1]], Board())
        return Reasons(board, moves[turns[-1]], *explain(board))

    @property
    def trouble(self) -> list[str]:
        """What is wrong with the log."""
        if not self.log.unsaved:
            return [*filter(None, [self._copy_error]), *self._log_problems]
        waiting = count(len(self.log.unsaved), "row")
        kept = f"{self._save_error} Keeping {waiting} for the next try.".strip()
        return [kept, *(problem for problem in self._log_problems if problem not in kept)]

    def _start(self, game: Game) -> None:
        self.game, self.remark = game, ""
        if self._opponent.fingerprint == self._part_1.fingerprint and not self.is_practice:
            game.official = self._part_1.player
        self.show_values(self.values_shown)
        if game.seat == "O":
            self._reply()

    def _reply(self) -> None:
        if not self.board.is_over:
            chances, forced = self._opponent.policy[index()[self.board.cells]], self.hint
            self.game.moves.append(
                int(self._rng.choice(9, p=chances)) if forced is None else forced
            )

    def _helped(self, how: str) -> None:
        self.game.help = self.game.help or how

    def _why_practice(self) -> str:
        if self._opponent.fingerprint != self._part_1.fingerprint:
            return "this is not the Part 1 agent"
        if self.is_practice:
            return "no game on this board counts"
        return "your ten games are done" if len(self.ten) == 10 else ""

    def _finish(self) -> None:
        game, agent = self.game, self._opponent.fingerprint
        name = PART_1 if game.official else self.opponent_name
        game.record = Record(name, agent, game.seat, tuple(game.moves), bool(game.help))
        if game.record.is_official and not game.official:  # in the log, the name makes it count
            game.record.opponent += " (practice)"
        self._last_seat = game.seat
        if self._logged:
            self._add(game.record, game.official)
        else:
            self._unlogged.append(game.record)
        self._read_settings()

    def _read_settings(self) -> None:
        """Notice a new Part 1 agent. A broken settings file must not cost the game."""
        with suppress(InputError):
            current = trained(Settings.load(self._project / SETTINGS_FILE))
            if current.fingerprint != self._part_1.fingerprint and not self.is_practice:
                self._part_1 = current
                self.remark = f"{SETTINGS_FILE} has changed. A new game will use the new agent."

    def _add(self, record: Record, keep: Agent | None = None) -> None:
        self.log.add(record, keep)
        self.save_again()

    def _read_log(self) -> None:
        try:
            contents = self.log.read()
            saved, self._log_problems = contents.records, contents.problems
            if len(saved) < self._most_saved:
                self._log_problems += [
                    "The log has fewer games than it had. Did a spreadsheet save an older copy?"
                ]
            self._most_saved = max(self._most_saved, len(saved))
        except InputError as error:
            saved, self._log_problems = [], [str(error)]
        self._records = [*saved, *(record for record, _ in self.log.unsaved)]

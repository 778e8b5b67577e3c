"""A person against an opponent, game after game. The widget and the terminal only show this."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ttt_core.game.board import Board, Game
from ttt_core.game.loading import load_game
from ttt_core.game.mistakes import RESULT_NAMES
from ttt_core.game.rules import Move
from ttt_core.game.solver import move_results
from ttt_core.learning.agent import Agent
from ttt_core.learning.settings import game_of
from ttt_core.support.errors import InputError, choose
from ttt_core.support.project import SETTINGS_FILE
from ttt_lab.play.log import log_of
from ttt_lab.play.opponents import Opponent, other_players, project_agents, trained
from ttt_lab.play.records import PART_1, Record, attempts, tally
from ttt_lab.settings_file import settings_in
from ttt_lab.support.wording import count, signed
from ttt_lab.views.scene import Scene, Step, latest_steps

SEATS = ("alternate", "X", "O")


@dataclass
class Round:
    """One game of a match."""

    seat: str  # the person's
    moves: list[Move] = field(default_factory=list)
    help: str = ""  # the first aid that was used; completes "practice, because ..."
    official: Agent | None = None  # the Part 1 agent, if that was the opponent at the start
    lesson: tuple[Move, ...] = ()  # a game that the opponent loses, and now has to follow
    record: Record | None = None  # set once, when the game first ends


class Reasons(NamedTuple):
    board: Board
    move: Move
    heading: str
    notes: dict[Move, list[str]]  # a few short lines for each legal move


class Match:
    """`players` adds opponents to the list: anything that `grade` takes, by name.

    A match is practice, whoever is chosen later, if it is not `logged` or its first opponent
    doesn't move as the Part 1 agent does. The game is the project's, unless `game` or the first
    opponent says otherwise. A match of another game is not logged.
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
        game: Any = None,
    ) -> None:
        self._project, self._players = project, dict(players or {})
        self._rng = rng or np.random.default_rng()  # unseeded: no two matches should be alike
        self._other_game = self._game_unlike_the_projects(opponent, game)
        self._logged = logged and self._other_game is None
        self.is_practice = not self._logged
        self._records: list[Record] = []
        self._unlogged: list[Record] = []
        self._last_seat, self._most_saved = "O", 0
        self._log_problems: list[str] = []
        self._save_error = self._copy_error = ""
        self.log, self.values_shown = log_of(project), False
        self.opponent_name, self.seats = opponent, seats
        self.new_game()
        self.is_practice |= self.round.official is None

    # What the person can do

    def new_game(self, opponent: str | None = None, seats: str | None = None) -> None:
        """Drop any unfinished game. The settings are read afresh, as the report will read them."""
        self._prepare(opponent or self.opponent_name, seats or self.seats)
        seat = self.seats
        if seat == "alternate":
            would_count = not self.values_shown and not self._why_practice()
            seat = "XO"[len(self.ten) % 2] if would_count else "XO"[self._last_seat == "X"]
        self._start(Round(seat))

    def play(self, move: Move) -> None:
        """Make the person's move and any replies. An illegal one raises, and changes nothing."""
        move = self.game.moves[self.game.label[self.board.edge(move)]]
        self.remark = ""
        if not self._own_turns():  # the board may have been waiting for a long time
            self._read_log()
            self._read_settings()
        self.round.moves.append(move)
        self._reply()

    def undo(self) -> None:
        """Take back the person's last move, and any replies to it."""
        own = self._own_turns()
        self.remark = "" if own else "There is no move of yours to take back."
        if own:
            del self.round.moves[own[-1] :]
            self._helped("you took a move back")

    def show_values(self, shown: bool) -> None:
        self.values_shown = shown
        if shown:
            self._helped("the values were shown")

    def show_how_to_beat(self) -> None:
        lesson = self._opponent.lesson
        if lesson is None:
            self.remark = "There is no way: every line has been checked, and it never loses."
            return
        self._start(Round(lesson.seat, help="you are being shown the way", lesson=lesson.moves))
        if lesson.is_forced:
            self.remark = (
                f"This needs no mistake of its own: {lesson.seat} can force a win against anyone."
            )

    def start_new_ten(self) -> None:
        """Begin another attempt against the Part 1 agent. The earlier ones stay in the log."""
        if self.is_practice:
            raise InputError("This match is for practice, and leaves your ten alone.")
        self._read_log()
        self._read_settings()
        if not self.ten:
            self.remark = "This ten has no games yet, so it is still new."
            return
        self._prepare(PART_1, self.seats)  # first, as broken settings would make it fail
        self._add(Record(self.game, PART_1, self._part_1))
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
        return self.game.line(self.round.moves)[-1]

    @property
    def latest(self) -> list[Step]:
        return latest_steps(self.game, self.round.moves)

    @property
    def scene(self) -> Scene:
        return Scene.of(self.board, self.latest, hint=self.hint, notes=self.values)

    @property
    def is_under_way(self) -> bool:
        """Whether a new game would drop moves of the person's."""
        return bool(self._own_turns()) and not self.board.is_over

    @property
    def lesson_drops_game(self) -> bool:
        return self.is_under_way and self._opponent.lesson is not None

    @property
    def is_outdated(self) -> bool:
        """Whether this game's opponent has been replaced since it began."""
        player = self._opponent.player
        return self._players.get(self.opponent_name, player) is not player

    @property
    def ten(self) -> list[Record]:
        return attempts(self._records, self._part_1)[-1]

    @property
    def turn(self) -> str:
        board, seat = self.board, self.round.seat
        if not board.is_over:
            is_again = any(before.to_move == seat for before, _ in self.latest)
            return f"Your turn{' again' if is_again else ''}. You are {seat}."
        return {seat: "You won!", None: "A draw."}.get(board.winner, "You lost.")

    @property
    def standing(self) -> str:
        """Whether this game counts towards the ten."""
        record = self.round.record
        if record is None or not self._logged:
            reason = self._why_practice() or self.round.help
            if not (reason or self.round.official):
                reason = "it began before this became the Part 1 agent"
            number = len(self.ten) + 1
            return f"practice, because {reason}" if reason else f"counts: game {number} of 10"
        if self.log.unsaved:
            return "not saved yet"
        if not self.board.is_over or tuple(self.round.moves) != record.moves:
            return "practice, because this game's first result is already recorded"
        places = [n for n, kept in enumerate(self.ten, 1) if kept.number == record.number]
        return f"recorded: game {places[0]} of 10" if places else "recorded as practice"

    @property
    def score(self) -> str:
        """Of all the games against this opponent, practice and earlier sittings included."""
        games, agent = [*self._records, *self._unlogged], self._opponent.fingerprint
        return tally([game for game in games if game.moves and game.agent == agent])

    @property
    def hint(self) -> Move | None:
        """The next move of the lesson, unless the game has left it."""
        done, lesson = len(self.round.moves), self.round.lesson
        return (
            lesson[done] if done < len(lesson) and list(lesson[:done]) == self.round.moves else None
        )

    @property
    def values(self) -> dict[Move, list[str]]:
        """If shown, each legal move's Q-value to the opponent's mind, and its true outcome."""
        board = self.board
        if not self.values_shown or board.is_over:
            return {}
        truths = zip(board.legal_moves, move_results(self.game)[board.edges], strict=True)
        shown = {move: [RESULT_NAMES[truth]] for move, truth in truths}
        if hasattr(self._opponent.player, "q_values"):
            q = self._opponent.player.q_values(board)
            shown = {move: [f"Q {signed(q[move], '.2f')}", *shown[move]] for move in shown}
        return shown

    @property
    def reasons(self) -> Reasons | None:
        """What the opponent made of the position before its latest move, if it can say."""
        moves, explain = self.round.moves, getattr(self._opponent.player, "_reasons", None)
        turns = sorted(set(range(len(moves))) - set(self._own_turns()))
        if not (explain and turns):
            return None
        board = self.game.line(moves)[turns[-1]]
        return Reasons(board, moves[turns[-1]], *explain(board))

    @property
    def trouble(self) -> list[str]:
        """What is wrong with the log."""
        if not self.log.unsaved:
            return [*filter(None, [self._copy_error]), *self._log_problems]
        waiting = count(len(self.log.unsaved), "row")
        kept = f"{self._save_error} Keeping {waiting} for the next try.".strip()
        return [kept, *(problem for problem in self._log_problems if problem not in kept)]

    def _game_unlike_the_projects(self, opponent: str, game: Any) -> Game | None:
        game = game or getattr(self._players.get(opponent), "game", None)
        if game is None:
            return None
        game, projects = load_game(game), game_of(settings_in(self._project).training)
        return None if game == projects else game

    def _prepare(self, name: str, seats: str) -> None:
        """Get an opponent ready. If that fails, the match stays as it was."""
        file = settings_in(self._project)
        game = self._other_game or game_of(file.training)
        makers = {} if self._other_game else project_agents(file)
        makers |= other_players(game, self._project)
        makers |= {key: partial(Opponent.of, player, game) for key, player in self._players.items()}
        choose(dict.fromkeys(SEATS), seats, "choice")
        opponent = choose(makers, name, "choice")()
        part_1 = None if self._other_game else trained(file.training)
        self.game, self._opponent = game, opponent
        self._part_1 = part_1.fingerprint if part_1 else ""
        self._official = part_1.player if part_1 else None
        self.opponent_name, self.seats, self.opponent_names = name, seats, list(makers)
        self._read_log()

    def _start(self, new: Round) -> None:
        self.round, self.remark = new, ""
        if self._opponent.fingerprint == self._part_1 and not self.is_practice:
            new.official = self._official
        self.show_values(self.values_shown)
        self._reply()

    def _own_turns(self) -> list[int]:
        """Where the person's moves stand among those of this round."""
        boards = self.game.line(self.round.moves)[:-1]
        return [n for n, board in enumerate(boards) if board.to_move == self.round.seat]

    def _reply(self) -> None:
        """Let the opponent move for as long as it has the turn."""
        while not (board := self.board).is_over and board.to_move != self.round.seat:
            move, chances = self.hint, self._opponent.policy[board.edges]
            if move is None:
                move = board.legal_moves[self._rng.choice(len(chances), p=chances)]
            self.round.moves.append(move)
        if board.is_over and self.round.record is None:
            self._finish()

    def _helped(self, how: str) -> None:
        self.round.help = self.round.help or how

    def _why_practice(self) -> str:
        if self._other_game:
            return "this is not the project's game"
        if self._opponent.fingerprint != self._part_1:
            return "this is not the Part 1 agent"
        if self.is_practice:
            return "no game on this board counts"
        return "your ten games are done" if len(self.ten) == 10 else ""

    def _finish(self) -> None:
        ended, agent = self.round, self._opponent.fingerprint
        name = PART_1 if ended.official else self.opponent_name
        record = Record(self.game, name, agent, ended.seat, tuple(ended.moves), bool(ended.help))
        if record.is_official and not ended.official:  # in the log, the name makes it count
            record.opponent += " (practice)"
        ended.record, self._last_seat = record, ended.seat
        if self._logged:
            self._add(record, ended.official)
        else:
            self._unlogged.append(record)
        self._read_settings()

    def _read_settings(self) -> None:
        """Notice a new Part 1 agent. A broken settings file must not cost the game."""
        if self.is_practice:
            return
        with suppress(InputError):
            current = trained(settings_in(self._project).training)
            if current.fingerprint != self._part_1:
                self._part_1, self._official = current.fingerprint, current.player
                self.remark = f"{SETTINGS_FILE} has changed. A new game will use the new agent."

    def _add(self, record: Record, keep: Agent | None = None) -> None:
        self.log.add(record, keep)
        self.save_again()

    def _read_log(self) -> None:
        try:
            contents = self.log.read(self.game)
            saved, self._log_problems = contents.records, contents.problems
            rows = len(saved) + contents.others
            if rows < self._most_saved:
                self._log_problems += [
                    "The log has fewer games than it had. Did a spreadsheet save an older copy?"
                ]
            self._most_saved = max(self._most_saved, rows)
        except InputError as error:
            saved, self._log_problems = [], [str(error)]
        waiting = [record for record, _ in self.log.unsaved if record.game == self.game]
        self._records = [*saved, *waiting]

"""Which game a course is about. An agent's file lists its own rules, and anyone can edit those.

Only a page of rules that `--game` names is ever run.
"""

from contextlib import suppress
from dataclasses import replace

from ttt_core.game.board import Game, tic_tac_toe
from ttt_core.game.loading import load_game
from ttt_core.game.names import game_name, is_in_a_file, without_folder
from ttt_core.game.players import check_same_game, game_played_by
from ttt_core.games import TIC_TAC_TOE
from ttt_core.support.errors import InputError
from ttt_core.support.files import read_text
from ttt_core.support.project import SETTINGS_FILE, find_project
from ttt_lab.grading.marks import Gradable
from ttt_lab.grading.text import printable
from ttt_lab.settings_file import tables_in
from ttt_lab.support.lenient_toml import LARGEST_FILE

# What we list because a file asks for it. The game of `--game` has no such limits.
MOST_POSITIONS, LONGEST_NAME = 200_000, 100
SAY_WHICH = "Say which game is the course's, as in --game nim or --game game.py:Mine."


class CourseGame:
    """The game of `--game`. Without that flag, all that names a game has to name the same one."""

    def __init__(self, name: str | None = None) -> None:
        self.given = None if name is None else _without_folder(load_game(name))
        self._of_project = _projects_game() if name is None else None
        self._first: tuple[str, str] | None = None  # a hash of rules, and words on who has them
        self._ours: dict[str, Game | None] = {}  # by name; None if it can't be listed
        self._unchecked: dict[str, Game] = {}  # by hash, so that a class shares one listing

    @property
    def takes_tables(self) -> bool:
        """Other programs' tables and answers are read only for tic-tac-toe."""
        return self.given is None or self.given == tic_tac_toe()

    def of(self, player: Gradable) -> Game:
        """The game to grade it by. That has no `rules` if only the player's file vouches for it."""
        stated = game_played_by(player)
        if self.given:
            check_same_game(stated, self.given)
            return self.given
        if stated.rules is not None:
            return stated
        if not _is_shipped(stated.name):
            return self._unchecked.setdefault(stated.rules_hash, stated)
        if stated.name not in self._ours:
            self._ours[stated.name] = _listed(stated.name)
        if (ours := self._ours[stated.name]) is None:
            raise InputError(
                f"Its file names the game {_shown(stated.name)}, which is too large to list on a "
                f"file's word, or has wrong options. {SAY_WHICH}"
            )
        if ours != stated:
            raise InputError(
                f"Its file names the game {ours.name}, but lists other rules than ours for that "
                f"game. {SAY_WHICH}"
            )
        return ours

    def agree_with_gradebook(self, path: str, rules_hash: str) -> None:
        """Ranks are over the whole book, so it is for one game."""
        self._first = rules_hash, f"{path} has grades for the rules {rules_hash}"
        if self.given and self.given.rules_hash != rules_hash:
            raise InputError(
                f"{self._first[1]}, and {self.given.name} has the rules {self.given.rules_hash}. "
                "A gradebook is for one game. Give --csv another name."
            )

    def agree_with(self, path: str, game: Game) -> None:
        """Stop if this agent's game is not that of all else, since either may be the right one."""
        plays = f"{printable(path)} plays {_shown(game.name)} (rules {game.rules_hash})"
        if self._of_project not in (None, game.name):
            project = _shown(str(self._of_project))
            raise InputError(f"This project's game is {project}, but {plays}. {SAY_WHICH}")
        self._first = self._first or (game.rules_hash, plays)
        if self._first[0] != game.rules_hash:
            raise InputError(f"{self._first[1]}, but {plays}. {SAY_WHICH}")


def check_vouched_for(path: str, game: Game) -> None:
    """A gradebook and a student's page outlast the warning that the terminal gives."""
    if game.rules is None:
        raise InputError(
            f"{printable(path)} plays a game that is not one of ours, and only its own file says "
            "what the rules are. For points, a gradebook or feedback, name your own copy of the "
            "page, as in --game game.py:Mine."
        )


def _without_folder(game: Game) -> Game:
    """Its name goes into students' pages, and they need not see the instructor's folders."""
    return replace(game, name=without_folder(game.name)) if is_in_a_file(game.name) else game


def _is_shipped(name: str) -> bool:
    with suppress(InputError):
        return not is_in_a_file(game_name(name))
    return False


def _listed(name: str) -> Game | None:
    """One of our games, with a stranger's options."""
    name = game_name(name)
    with suppress(InputError):
        if "(" not in name:
            return load_game(name)
        if len(name) <= LONGEST_NAME:
            return replace(load_game(name, max_positions=MOST_POSITIONS), name=name)
    return None


def _projects_game() -> str | None:
    """Only its name, as the project may be a student's. The default says nothing of a course."""
    with suppress(InputError):
        tables = tables_in(read_text(find_project() / SETTINGS_FILE, LARGEST_FILE))
        name = str(game_name(str(tables.get("training", {}).get("game", TIC_TAC_TOE))))
        return None if name == TIC_TAC_TOE else name
    return None


def _shown(name: str) -> str:
    return printable(name[:LONGEST_NAME])

"""A person's game at a server. A thread listens, and the clicks come from another."""

import threading
import time
from collections.abc import Callable
from typing import Any

from ttt_core.game.rules import Move
from ttt_core.support.errors import InputError
from ttt_studies.arena.client import (
    GameResult,
    Link,
    NoAnswer,
    ask_terms,
    is_prompt,
    logged_in,
    move_in,
    play_game,
)
from ttt_studies.arena.games import OpenGame, grid_of
from ttt_studies.arena.listed import game_at
from ttt_studies.arena.protocol import SIGNS, check_login

LONGEST_WAIT = 300.0  # seconds; or a log-in could outlive its browser tab by hours, and then lose
Change = Callable[
    [Callable[[], object]], None
]  # makes a change under the view's lock, and shows it


class Visitor(threading.Thread):
    """It logs in for one game, so that nobody is kept waiting while the person is away."""

    def __init__(self, address: str, name: str, password: str, change: Change, rules: Any) -> None:
        super().__init__(daemon=True)
        check_login(name, password)
        self._login, self._change = (address, name, password), change
        self._rules = rules
        self._link: Link | None = None
        self._has_left = False
        self.play: OpenGame | None = None
        self.seat, self.opponent = 0, ""  # known from the start of the game
        self.seconds: float | None = None  # for the move, while one is due
        self.asked = 0.0  # when those seconds began, by time.monotonic
        self.ending: GameResult | Exception | None = None

    def run(self) -> None:
        ending: GameResult | Exception
        try:
            ending = self._visit()
        except Exception as error:
            ending = error
        self._change(lambda: vars(self).update(ending=ending, seconds=None))

    def send(self, move: Move) -> None:
        """A click out of turn is no move, and so no forfeit."""
        if self._link and self.play and self.seconds is not None:
            self.seconds = None
            self._link.send(f"{SIGNS[self.seat]}{self.play.text_of(move)}")

    def leave(self) -> None:
        self._has_left = True
        if self._link:
            self._link.close()

    def answer(self, line: str, seconds: float) -> None:
        def take_in() -> None:
            if play := self.play:
                play.move(move_in(line) or "")
                self.asked = time.monotonic()
                self.seconds = seconds if play.mover == self.seat and not play.ending else None

        if not is_prompt(line):
            self._change(take_in)

    def _visit(self) -> GameResult:
        terms = ask_terms(self._login[0])
        game = game_at(terms, self._rules) if "Rules" in terms else grid_of(terms["Game"])
        if game is None:
            raise InputError("That server hosts the card duel, which this board can't show.")
        with logged_in(*self._login) as link:
            self._link = link
            if self._has_left:
                link.close()
            self._change(lambda: setattr(self, "play", game.start()))
            try:
                summary = link.read_block("Game_Summary", LONGEST_WAIT)
            except NoAnswer:
                raise InputError(
                    "No opponent came, so you have been logged out. Choose New game to wait again."
                ) from None
            self.seat = SIGNS.index(summary["Your_Turn"])
            self._change(lambda: setattr(self, "opponent", summary[f"Name{SIGNS[1 - self.seat]}"]))
            return play_game(link, summary, self, is_last=True)

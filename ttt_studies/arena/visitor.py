"""A person's game at a server. A thread listens, and the clicks come from another."""

import threading
from collections.abc import Callable

from ttt_core.support.errors import InputError
from ttt_studies.arena.client import GameResult, Link, ask_terms, logged_in, move_in, play_game
from ttt_studies.arena.games import Marks, grid_of
from ttt_studies.arena.protocol import SIGNS, check_login

Change = Callable[
    [Callable[[], object]], None
]  # makes a change under the view's lock, and shows it


class Visitor(threading.Thread):
    """It logs in for one game, so that nobody is kept waiting while the person is away."""

    def __init__(self, address: str, name: str, password: str, change: Change) -> None:
        super().__init__(daemon=True)
        check_login(name, password)
        self._login, self._change = (address, name, password), change
        self._link: Link | None = None
        self._has_left = False
        self.marks: Marks | None = None
        self.seat, self.opponent = 0, ""  # known from the start of the game
        self.seconds: float | None = None  # for the move, while one is due
        self.ending: GameResult | Exception | None = None

    def run(self) -> None:
        ending: GameResult | Exception
        try:
            ending = self._visit()
        except Exception as error:
            ending = error
        self._change(lambda: vars(self).update(ending=ending, seconds=None))

    def click(self, square: int) -> None:
        """A stray click is no move, and so no forfeit."""
        if (
            self._link
            and self.marks
            and self.seconds is not None
            and str(square) in self.marks.free
        ):
            self.seconds = None
            self._link.send(f"{SIGNS[self.seat]}{square}")

    def leave(self) -> None:
        self._has_left = True
        if self._link:
            self._link.close()

    def answer(self, line: str, seconds: float) -> None:
        def take_in() -> None:
            if marks := self.marks:
                marks.move(move_in(line) or "")
                self.seconds = seconds if marks.mover == self.seat and not marks.ending else None

        self._change(take_in)

    def _visit(self) -> GameResult:
        if not (grid := grid_of(ask_terms(self._login[0])["Game"])):
            raise InputError("That server hosts the card duel, and this board is for m,n,k games.")
        with logged_in(*self._login) as link:
            self._link = link
            if self._has_left:
                link.close()
            self._change(lambda: setattr(self, "marks", grid.start()))
            summary = link.read_block("Game_Summary")
            self.seat = SIGNS.index(summary["Your_Turn"])
            self._change(lambda: setattr(self, "opponent", summary[f"Name{SIGNS[1 - self.seat]}"]))
            return play_game(link, summary, self, is_last=True)

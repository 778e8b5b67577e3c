"""Games as the referee meets them, and the m,n,k games among them."""

import re
from abc import ABC, abstractmethod

from ttt_core.game.rules import Appearance, Move
from ttt_core.support.errors import InputError
from ttt_lab.views.scene import Scene
from ttt_studies import search
from ttt_studies.arena.protocol import FULL_BOARD, LINE


class GameInProgress(ABC):
    """One game in progress. A move is the text after its sign."""

    is_open = True  # whether both players hear each move
    mover = 0
    ending: tuple[str, float] | None = None  # the reason, and the first player's score
    piles: list[list[str]] | None = None  # for the record

    @abstractmethod
    def move(self, text: str) -> bool:
        """Make the move if it is legal, and say whether it was."""

    def prompt(self) -> list[str]:
        """The lines that the mover needs first."""
        return []


class OpenGame(GameInProgress):
    """One without secrets. A client follows it move by move, and a person can be shown it."""

    @abstractmethod
    def scene(self) -> Scene: ...

    def text_of(self, move: Move) -> str:
        """One of the scene's moves, as it is sent."""
        return str(move)


class HostedGame(ABC):
    name: str

    @property
    def terms(self) -> dict[str, str]:
        """The summary's lines that tell it from every other game."""
        return {"Game": self.name}

    @abstractmethod
    def start(self, meeting: str = "") -> GameInProgress:
        """`meeting` tells this game from the others of its event."""

    def seeded(self, seed: int) -> "HostedGame":
        """The same, with any luck drawn from the seed and the meeting."""
        return self


class BoardGame(HostedGame):
    def __init__(self, m: int, n: int, k: int) -> None:
        self.empty = search.Position(m, n, k)
        self.m, self.n, self.k, self.name = m, n, k, f"{m},{n},{k}"

    def start(self, meeting: str = "") -> "Marks":
        return Marks(self)


class Marks(OpenGame):
    """It looks only around the last move. A `Position` would replay the whole game each time."""

    def __init__(self, grid: BoardGame) -> None:
        self.grid, self.moves = grid, list[int]()
        self.free = {str(square): square for square in range(grid.m * grid.n)}
        self.lines: list[list[int]] = []  # the winning ones
        self._seats: dict[tuple[int, int], int] = {}

    def move(self, text: str) -> bool:
        if self.ending or (square := self.free.pop(text, None)) is None:
            return False
        self.moves.append(square)
        self._seats[divmod(square, self.grid.n)] = self.mover
        for down, right in ((0, 1), (1, 0), (1, 1), (1, -1)):
            run = [square, *self._run(square, down, right), *self._run(square, -down, -right)]
            if len(run) >= self.grid.k:
                self.lines.append(sorted(run))
        if self.lines or not self.free:
            self.ending = (LINE, 1 - self.mover) if self.lines else (FULL_BOARD, 0.5)
        self.mover = 1 - self.mover
        return True

    def scene(self) -> Scene:
        marks = {square: "XO"[ply % 2] for ply, square in enumerate(self.moves)}
        cells = "".join(marks.get(square, ".") for square in range(self.grid.m * self.grid.n))
        appearance = Appearance(self.grid.name, width=self.grid.n)
        return Scene(appearance, cells, list(self.free.values()), self.lines, last=self.moves[-1:])

    @property
    def position(self) -> "search.Position":
        return search.Position(self.grid.m, self.grid.n, self.grid.k, tuple(self.moves))

    def _run(self, square: int, down: int, right: int) -> list[int]:
        (row, column), found = divmod(square, self.grid.n), []
        while self._seats.get((row := row + down, column := column + right)) == self.mover:
            found.append(row * self.grid.n + column)
        return found


def grid_of(name: str) -> BoardGame | None:
    """None unless the name is all numbers."""
    if not re.fullmatch(r"[\d\s,x×.;-]+", name):
        return None
    if not (found := re.fullmatch(r"\s*[,x×]\s*".join([r"(\d{1,9})"] * 3), name.strip())):
        raise InputError(f"Give rows, columns and a line's length, as in 3,3,3, not {name[:40]!r}.")
    return BoardGame(*map(int, found.groups()))

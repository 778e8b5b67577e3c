"""The rules, on real squares. Square 0 is a1, the first player's left corner, and 11 is c4."""

from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

import numpy as np

from ttt_core.support.errors import InputError
from ttt_studies.hidden.rules import CHANCE, OVER, one_hot

COLUMNS, ROWS = 3, 4
SQUARES = range(COLUMNS * ROWS)
NAMES = tuple(f"{'abc'[square % COLUMNS]}{square // COLUMNS + 1}" for square in SQUARES)
HOMES = ((0, 2), (9, 11))  # each player's corners, which are the other's exits
STEPS = tuple(
    (start, end)
    for start in SQUARES
    for end in SQUARES
    if abs(start // COLUMNS - end // COLUMNS) + abs(start % COLUMNS - end % COLUMNS) == 1
)
ACTIONS = tuple(NAMES[start] + NAMES[end] for start, end in STEPS)
MOST_PLIES = 100
Pair = tuple[int, int]
Squares = tuple[Pair, Pair]  # [player]: those of its ghosts, in order
_NUMBERS = {name: number for number, name in enumerate(ACTIONS)}
_FROM = tuple([n for n, (start, _) in enumerate(STEPS) if start == square] for square in SQUARES)


class GeisterHistory(NamedTuple):
    dealt: tuple[int, ...] = ()  # [player]: the square on which its good ghost began
    ghosts: tuple[Pair, ...] = ()  # [player]: the squares of its good ghost and of its evil one
    moves: tuple[int, ...] = ()

    @classmethod
    def of(cls, first: int, second: int, squares: Squares = HOMES) -> "GeisterHistory":
        """The start of a game, given which of its squares each good ghost has."""
        dealt = first, second
        return cls(dealt, tuple((good, sum(squares[p]) - good) for p, good in enumerate(dealt)))

    @property
    def mover(self) -> int:
        return len(self.moves) % 2

    @property
    def result(self) -> int:
        """For the mover: 1 if it has won, −1 if it has lost, and otherwise 0."""
        (good, evil), others = self.ghosts[self.mover], self.ghosts[1 - self.mover]
        if good in others:
            return -1
        return int(evil in others or good in HOMES[1 - self.mover])

    def legal(self) -> list[int]:
        own = self.ghosts[self.mover]
        return [move for start in sorted(own) for move in _FROM[start] if STEPS[move][1] not in own]

    def after(self, move: int) -> "GeisterHistory":
        """A ghost that is taken stays on its square, under its captor."""
        (start, end), ghosts = STEPS[move], list(self.ghosts)
        good, evil = ghosts[self.mover]
        ghosts[self.mover] = (end, evil) if start == good else (good, end)
        return GeisterHistory(self.dealt, tuple(ghosts), (*self.moves, move))


@dataclass(frozen=True)
class GeisterRules:
    plies: int
    squares: Squares = HOMES  # at the start
    actions: tuple[str, ...] = ACTIONS
    advice = (
        "Up to 8 plies can be listed, which networks and the other solvers need for training too. "
        "In a longer game, only random play and the policies of belief_cfr can be judged."
    )

    @classmethod
    def parse(cls, text: str) -> "GeisterRules":
        """Such as "8"; or "6 a3 b1 b4 c4", where the first player has a3 and b1."""
        plies, *names = text.split()
        if plies not in map(str, range(1, MOST_PLIES + 1)):
            raise InputError(
                f'Give Geister its limit of plies, from 1 to {MOST_PLIES}, as in "geister 8".'
            )
        if not names:
            return cls(int(plies))
        if len(names) != 4 or len(set(names) & set(NAMES)) != 4:
            raise InputError(
                "After its plies, Geister takes four different squares from a1 to c4: the first "
                "player's two and then the second's, as in \"geister 6 a3 b1 b4 c4\"."
            )
        a, b, c, d = map(NAMES.index, names)
        if {a, b} & {*HOMES[1]} or {c, d} & {*HOMES[0]}:
            raise InputError("A ghost can't begin on one of its exits.")
        return cls(int(plies), ((min(a, b), max(a, b)), (min(c, d), max(c, d))))

    @property
    def name(self) -> str:
        names = [] if self.squares == HOMES else [NAMES[x] for pair in self.squares for x in pair]
        return " ".join(["geister", str(self.plies), *names])

    def deal(self, rng: np.random.Generator) -> GeisterHistory:
        first, second = (pair[rng.integers(2)] for pair in self.squares)
        return GeisterHistory.of(first, second, self.squares)

    def start(self) -> GeisterHistory:
        return GeisterHistory()

    def turn(self, history: GeisterHistory) -> int:
        if not history.dealt:
            return CHANCE
        return OVER if history.result or len(history.moves) == self.plies else history.mover

    def luck(self, history: GeisterHistory) -> dict[GeisterHistory, float]:
        deals = product(*self.squares)
        return {GeisterHistory.of(first, second, self.squares): 0.25 for first, second in deals}

    def moves(self, history: GeisterHistory) -> dict[int, GeisterHistory]:
        return {move: history.after(move) for move in history.legal()}

    def payoff(self, history: GeisterHistory) -> float:
        return history.result * (1 - 2 * history.mover)

    def knowledge(self, history: GeisterHistory) -> str:
        """Such as "c4 a1a2": where the mover's good ghost began, and then all the moves."""
        return " ".join([NAMES[history.dealt[history.mover]], *(ACTIONS[m] for m in history.moves)])

    def features(self, history: GeisterHistory) -> list[int]:
        """The board as the mover sees it, and the ply; not the way there."""
        (good, evil), others = history.ghosts[history.mover], history.ghosts[1 - history.mover]
        planes = [*one_hot(good, SQUARES), *one_hot(evil, SQUARES), *(s in others for s in SQUARES)]
        return [*planes, *one_hot(len(history.moves), range(self.plies))]

    def known_as(self, knowledge: object) -> GeisterHistory:
        """A history in the information set of this name."""

        def unknown(cause: str) -> InputError:
            return InputError(f"{self.name} has no information set {knowledge!r:.60}: {cause}.")

        corner, *moves = (knowledge.split() if isinstance(knowledge, str) else None) or [""]
        mover = len(moves) % 2
        if corner not in (corners := [NAMES[square] for square in self.squares[mover]]):
            raise unknown(
                "name the square on which the mover's good ghost began, and then the moves, as in "
                f"'c4 a1a2'. Here the mover's squares are {corners[0]} and {corners[1]}"
            )
        histories = [x for x in self.luck(GeisterHistory()) if NAMES[x.dealt[mover]] == corner]
        for ply, name in enumerate(moves, 1):
            if (move := _NUMBERS.get(name, -1)) not in histories[0].legal():
                raise unknown(f"move {ply}, {name!r:.20}, is not legal")
            histories = [x.after(move) for x in histories]
            if not (histories := [x for x in histories if self.turn(x) != OVER]):
                raise unknown(f"the game is over after move {ply}")
        return histories[0]

"""Our players of m,n,k games, as functions from the game so far to a square."""

from collections.abc import Callable
from numbers import Integral
from pathlib import Path
from typing import Any

import numpy as np

from ttt_core.game.board import Board, tic_tac_toe
from ttt_core.game.functions import by_move
from ttt_core.game.players import policy_of, scripted
from ttt_core.support.errors import InputError, expect, suggestion
from ttt_lab.grading.players import load_player
from ttt_studies import search
from ttt_studies.arena.games import BoardGame, Marks

Chooser = Callable[[Marks, np.random.Generator, float], int]  # the last is the seconds that it has
DEFAULTS = {"uct": 1000, "alpha-beta": 2}  # playouts, and plies
NAMES = ("random", *DEFAULTS, "prover", "minimax", "win-or-block")


def chooser(player: Any, grid: BoardGame) -> Chooser:
    """From a name, a file, an agent of tic-tac-toe, or a function of a `Position`."""
    if isinstance(player, Path):
        return _tabled(grid, lambda: policy_of(tic_tac_toe(), load_player(player)), player.name)
    if isinstance(player, str):
        return _named(player, grid)
    if hasattr(player, "probabilities"):
        return _tabled(grid, lambda: policy_of(tic_tac_toe(), player), "That agent")
    ask = expect(player, Callable, "A player is a name, a file, an agent or a function")
    return lambda marks, *_: int(expect(ask(marks.position), Integral, "Return a square's number"))


def _named(player: str, grid: BoardGame) -> Chooser:
    name, colon, number = "-".join(player.lower().split()).partition(":")
    if name not in NAMES:
        raise InputError(f"{grid.name} has no player {player[:40]!r}. {suggestion(name, NAMES)}")
    if colon and not (name in DEFAULTS and number.isdecimal() and len(number) < 10):
        raise InputError(f"Only uct and alpha-beta take a number, as in uct:1000, not {player!r}.")
    effort = int(number) if colon else DEFAULTS.get(name, 0)

    def uct(marks: Marks, rng: np.random.Generator, _: float) -> int:
        return search.best_move(marks.position, effort, int(rng.integers(2**63)))

    def alpha_beta(marks: Marks, rng: np.random.Generator, _: float) -> int:
        values = search.alpha_beta(marks.position, effort)
        return int(rng.choice(np.flatnonzero(values == np.nanmax(values))))

    def random(marks: Marks, rng: np.random.Generator, _: float) -> int:
        return list(marks.free.values())[rng.integers(len(marks.free))]

    if name == "prover":
        return chooser(search.Prover().best_move, grid)
    found = {"uct": uct, "alpha-beta": alpha_beta, "random": random}.get(name)
    return found or _tabled(grid, lambda: scripted(tic_tac_toe(), name.replace("-", " ")), name)


def _tabled(grid: BoardGame, make: Callable[[], Any], subject: str) -> Chooser:
    if grid.name != "3,3,3":
        raise InputError(f"{subject} can play only 3,3,3, and the server's game is {grid.name}.")
    policy = make()

    def choose(marks: Marks, rng: np.random.Generator, _: float) -> int:
        board = Board(marks.position.cells)
        chances = by_move(board, policy[board.edges], illegal=0.0)
        return int(rng.choice(9, p=chances / chances.sum()))

    return choose

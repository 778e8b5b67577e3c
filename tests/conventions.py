"""Writes a table of values out as other people's programs do, in any mix of their conventions."""

import csv
import io
import json
import pickle
from dataclasses import dataclass
from functools import cache

import numpy as np

import ttt_core as ttt
from ttt_core.game.squares import (
    boards,
    by_square,
    entries,
    is_legal,
    mover,
    representatives,
    unfinished,
)
from ttt_core.support.arrays import best_of, uniform_policy
from ttt_lab.grading.foreign.squares import grade_table, positions_after

SYMBOLS = [  # empty, the first player or "me", the other
    (".", "X", "O"), (" ", "X", "O"), ("-", "x", "o"), ("_", "O", "X"), (0, 1, 2), (0, 1, -1),
    (0, 2, 1), (0, -1, 1), (None, 1, 2), (2, 1, 0), (-1, 0, 1),
]  # fmt: skip
BOARDS = {
    "joined": lambda cells: "".join(map(str, cells)),
    "list": lambda cells: str(cells),
    "tuple": tuple,
    "nested": lambda cells: tuple(tuple(cells[n : n + 3]) for n in (0, 3, 6)),
    "numpy": lambda cells: str(np.array(cells)),
    "numpy 3x3": lambda cells: str(np.array(cells).reshape(3, 3)),
    "bars": lambda cells: "|".join(map(str, cells)),
    "commas": lambda cells: ",".join(map(str, cells)),
    "base 3": lambda cells: sum(cell % 3 * 3**n for n, cell in enumerate(cells)),
    "base 3, highest first": lambda cells: sum(c % 3 * 3**n for n, c in enumerate(cells[::-1])),
    "base 4": lambda cells: sum(cell % 4 * 4**n for n, cell in enumerate(cells)),
}
MOVES = {
    "0 to 8": lambda move: move,
    "1 to 9": lambda move: move + 1,
    "row, column": lambda move: divmod(move, 3),
    "from 1": lambda move: (move // 3 + 1, move % 3 + 1),
    "column, row": lambda move: (move % 3, move // 3),
    "next board": None,
}
LAYOUTS = ["nine", "move", "by move", "nested by move", "afterstates"]
CONTAINERS = ["pickle", "json", "csv", "bare csv", "npy"]
AGENTS = ["trained", "young", "plain", "self-play", "negated", "noise", "first free"]


@dataclass(frozen=True)
class Convention:
    symbols: tuple = SYMBOLS[0]
    is_me: bool = False
    board: str = "joined"
    move: str = "0 to 8"
    layout: str = "nine"
    container: str = "pickle"
    seats: str = "XO"
    is_whole: bool = True  # or else only the boards where it prefers a move
    taken: float | None = 0.0  # what such squares hold among nine values; None for noise
    ties: str = "shared"
    missing: str = "random"  # or "tied", or "centre", which no flag names
    absent: float | None = 0.0  # None if such a move is never played
    lists_all: bool = True  # or else, where it lists moves one by one, not those with a value of 0
    lowest: str = ""  # the seats whose values are negated
    is_folded: bool = False  # one board for each symmetry
    draws: bool = False  # the values are chances

    @property
    def is_possible(self):
        is_numeric = all(isinstance(symbol, int) for symbol in self.symbols)
        if self.draws and (self.layout != "nine" or self.lowest or self.taken != 0):
            return False
        if self.layout in ("move", "afterstates") and self.lowest:
            return False
        if self.container == "npy":
            if self.missing != "tied" or self.is_folded or self.draws:  # no board is missing there
                return False
            return is_numeric and "base 3" in self.board and self.layout == "nine"
        return is_numeric or not ("base" in self.board or None in self.symbols) or (
            None in self.symbols and self.board in ("list", "tuple", "nested", "numpy", "commas")
        )  # fmt: skip

    def key(self, board, mover):
        lead = mover if self.is_me else "X"
        cells = [self.symbols[0 if c == "." else 1 if c == lead else 2] for c in board.cells]
        return BOARDS[self.board](cells)


@cache
def values_of(agent):
    """[position, move]"""
    if agent == "noise":
        q = np.random.default_rng(0).normal(size=is_legal().shape)
    elif agent == "first free":
        q = -np.arange(9.0) * np.ones(is_legal().shape)
    elif agent == "negated":
        q = -values_of("trained")
    else:
        settings = {
            "trained": ttt.Settings(),
            "young": ttt.Settings(epochs=1, symmetry=False, initial_q=0, seed=3),
            "plain": ttt.Settings.preset("textbook", seed=1),
            "self-play": ttt.Settings.preset("self-play", seed=2),
        }[agent]
        q = by_square(ttt.train(settings).agent._q)
    return np.where(is_legal(), q, np.nan)


def written(agent, way):
    """The file's bytes, and the grade of the program that plays from it."""
    q, after = values_of(agent), positions_after()
    if way.is_folded:  # every board gets the values of the first of its images
        shared = np.zeros(entries(True).max() + 1)
        shared[entries(True)[is_legal()]] = q[is_legal()]
        q = np.where(is_legal(), shared[entries(True)], np.nan)
    if way.draws:
        q = np.exp(3 * (q - np.fmax.reduce(q, axis=1, keepdims=True)) / np.nanstd(q))
        q /= np.maximum(np.nansum(q, axis=1, keepdims=True), 1e-9)
    known = unfinished() & np.isin(mover(), ["XO".index(seat) for seat in way.seats])
    if not way.is_whole:
        known &= np.fmax.reduce(q, axis=1) > np.fmin.reduce(q, axis=1)
    listed = is_legal() & known[:, None]
    if way.layout == "afterstates":
        worth = np.full(len(q), np.nan)
        worth[after[listed]] = q[listed]
        if way.is_folded:
            worth = worth[representatives(True)[entries(True)[:, 0] // 9]]
        q = np.where(is_legal(), worth[after], np.nan)
        listed = ~np.isnan(q)
    elif "by move" in way.layout and not way.lists_all:
        listed &= q != 0
    policy = _played(q, listed, way)
    if way.is_folded and way.layout == "move":  # it plays the stored move, turned as the board is
        firsts = representatives(True)
        is_stored = np.zeros(entries(True).max() + 1, bool)
        is_stored[entries(True)[firsts][policy[firsts] > 0]] = True
        policy[known] = uniform_policy(is_stored[entries(True)] & is_legal())[known]
    kept = known & listed.any(axis=1)
    if way.is_folded:
        kept &= np.isin(np.arange(len(q)), representatives(True))
    stored = q * np.where(np.isin(mover(), ["XO".index(x) for x in way.lowest]), -1, 1)[:, None]

    table, rng = {}, np.random.default_rng(1)
    for position in np.flatnonzero(kept):
        filler = -rng.random(9) if way.taken is None else way.taken
        board = boards()[position]
        row = np.where(is_legal()[position], stored[position], filler).tolist()
        key, moves = way.key(board, board.to_move), np.flatnonzero(listed[position]).tolist()

        def name(move, board=board):
            is_next = way.move == "next board"
            return way.key(board.play(move), board.to_move) if is_next else MOVES[way.move](move)

        if way.layout == "nine":
            table[key] = row
        elif way.layout == "move":
            table[key] = name(int(best_of(q[position]).argmax()))
        elif way.layout == "by move":
            table |= {(key, name(move)): row[move] for move in moves}
        elif way.layout == "nested by move":
            table[key] = {name(move): row[move] for move in moves}
        else:
            for move in moves:
                child = after[position, move]
                if way.is_folded:
                    child = representatives(True)[entries(True)[child, 0] // 9]
                table[way.key(boards()[child], board.to_move)] = row[move]
    seats = tuple(seat for seat in (0, 1) if "XO"[seat] in way.seats)
    return _packed(table, way), grade_table(policy, seats)


def _played(q, listed, way):
    """The program itself, a board at a time: [position, move]."""
    policy = np.zeros(q.shape)
    for position in np.flatnonzero(unfinished()):
        board = boards()[position]
        moves = list(board.legal_moves)
        if way.move == "column, row" and way.layout not in ("nine", "afterstates"):
            moves.sort(key=MOVES[way.move])
        values = {move: q[position, move] for move in moves if listed[position, move]}
        if not values and way.missing == "centre" and way.layout != "afterstates":
            best = [4] if 4 in moves else moves[-1:]
        elif not values and way.missing == "random" and way.layout != "afterstates":
            best = moves
        elif values and way.draws:
            policy[position, moves] = q[position, moves]
            continue
        elif values and way.layout == "move":
            best = [int(best_of(q[position]).argmax())]
        else:
            absent = -np.inf if way.absent is None else way.absent
            if way.absent is not None and board.to_move in way.lowest:
                absent = -absent
            top = max(values.get(move, absent) for move in moves)
            tied = [move for move in moves if values.get(move, absent) == top]
            best = {"first": tied[:1], "last": tied[-1:], "shared": tied}[way.ties]
        policy[position, best] = 1 / len(best)
    return policy


def _packed(table, way):
    if way.container == "pickle":
        return pickle.dumps(table)
    if way.container == "npy":
        array = np.zeros((3**9, 9))
        array[list(table)] = list(table.values())
        np.save(file := io.BytesIO(), array)
        return file.getvalue()
    if way.container == "json":
        inner = lambda x: {str(k): v for k, v in x.items()} if isinstance(x, dict) else x  # noqa: E731
        return json.dumps({str(key): inner(value) for key, value in table.items()}).encode()
    heading, rows = ["state", "action", "value"], []
    for key, value in table.items():
        if way.layout == "nine":
            heading = ["State", *(f"A{n}" for n in range(1, 10))]
            rows.append([key, *value])
        elif way.layout == "nested by move":
            rows += [[key, *pair] for pair in value.items()]
        elif way.layout == "by move":
            rows.append([*key, value])
        else:
            heading = ["state", "action" if way.layout == "move" else "value"]
            rows.append([key, value])
    csv.writer(text := io.StringIO()).writerows(
        [heading, *rows] if way.container == "csv" else rows
    )
    return text.getvalue().encode()

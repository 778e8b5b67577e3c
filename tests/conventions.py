"""Writes a table of values out as other people's programs do, in any mix of their conventions."""

import csv
import io
import json
import pickle
from dataclasses import dataclass
from functools import cache

import numpy as np

import ttt_core as ttt
from ttt_core.game.judge import grade_policy
from ttt_core.game.positions import boards, game, is_legal, unfinished
from ttt_core.support.arrays import best_of, evenly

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

    @property
    def is_possible(self):
        is_numeric = all(isinstance(symbol, int) for symbol in self.symbols)
        if self.container == "npy":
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
        q = ttt.train(settings).agent._q
    return np.where(is_legal(), q, np.nan)


def written(agent, way):
    """The file's bytes, and the grade of the agent that it holds."""
    q, after = values_of(agent), game().after
    kept = unfinished() & np.isin(game().mover, ["XO".index(seat) for seat in way.seats])
    if not way.is_whole:
        kept &= np.fmax.reduce(q, axis=1) > np.fmin.reduce(q, axis=1)
    if way.layout == "afterstates":
        worth = np.zeros(len(q))
        worth[after[kept][is_legal()[kept]]] = q[kept][is_legal()[kept]]
        best = best_of(np.where(is_legal(), worth[after], np.nan))
    else:
        best = np.where(kept[:, None], best_of(q), is_legal())
    if way.layout == "move":
        best = np.where(kept[:, None], best & (best.cumsum(axis=1) == 1), best)

    table, rng = {}, np.random.default_rng(1)
    for position in np.flatnonzero(kept):
        filler = -rng.random(9) if way.taken is None else way.taken
        board, row = (
            boards()[position],
            np.where(is_legal()[position], q[position], filler).tolist(),
        )
        key = way.key(board, board.to_move)

        def name(move, board=board):
            is_next = way.move == "next board"
            return way.key(board.play(move), board.to_move) if is_next else MOVES[way.move](move)

        if way.layout == "nine":
            table[key] = row
        elif way.layout == "move":
            table[key] = name(int(best[position].argmax()))
        elif way.layout == "by move":
            table |= {(key, name(move)): row[move] for move in board.legal_moves}
        elif way.layout == "nested by move":
            table[key] = {name(move): row[move] for move in board.legal_moves}
        else:
            for move in board.legal_moves:
                table[way.key(board.play(move), board.to_move)] = worth[after[position, move]]
    seats = tuple(seat for seat in (0, 1) if "XO"[seat] in way.seats)
    return _packed(table, way), grade_policy(evenly(best), seats)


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
    csv.writer(text := io.StringIO()).writerows([heading] * (way.container == "csv") + rows)
    return text.getvalue().encode()

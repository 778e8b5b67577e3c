"""Exporting any player of tic-tac-toe as a CSV table that fully determines its play."""

from collections.abc import Callable
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from ttt_core.game.board import Board, tic_tac_toe
from ttt_core.game.players import Player, game_played_by, policy_of, seats_of
from ttt_core.game.squares import boards, by_square, mover
from ttt_core.support.arrays import Floats
from ttt_core.support.errors import InputError, expect
from ttt_core.support.written import check_replaceable, write_outputs

CHANCE_COLUMNS = tuple(f"p{square}" for square in range(9))


def export(
    player: Player | Callable[[Board], Any], path: str | PathLike[str], seats: str = "XO"
) -> None:
    """Write anything that `grade` takes as a table, which `ttt grade` gives the same grade."""
    expect(path, str | PathLike, "Give the name of a file to write")
    if Path(path).suffix.lower() != ".csv":
        raise InputError(f"A table's file name ends in .csv, unlike {path}.")
    check_replaceable(Path(path))
    if (game := game_played_by(player)) != tic_tac_toe():
        raise InputError(
            f"Tables are only for tic-tac-toe, and this agent plays {game.title}. "
            "Keep it with agent.save, which `ttt grade` reads for every game."
        )
    played = seats_of(seats)
    chances = by_square(policy_of(game, player, played))
    policy = np.where(np.isin(mover(), played)[:, None], chances, 0.0)
    write_outputs({Path(path): _as_csv(policy).encode()})


def _as_csv(policy: Floats) -> str:
    """A row for each board on which the player was asked."""
    rows = {boards()[position]: policy[position] for position in np.flatnonzero(policy.any(axis=1))}
    if all(chances.max() == 1 for chances in rows.values()):
        lines = ["board,move"]
        lines += [f"{board.text},{chances.argmax()}" for board, chances in rows.items()]
    else:
        lines = [",".join(["board", *CHANCE_COLUMNS])]
        for board, chances in rows.items():
            lines.append(",".join([board.text, *map(repr, chances.tolist())]))
    return "\n".join(lines) + "\n"

"""A listed game in a file, so that an agent can be graded and played without its rules."""

import json
from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

import numpy as np

from ttt_core.game.board import Game, plain_move
from ttt_core.game.listing import WIN, Graph, O, X
from ttt_core.game.rules import Appearance
from ttt_core.support.arrays import Array
from ttt_core.support.errors import InputError


def game_arrays(game: Game) -> dict[str, Any]:
    first, child, mover, result = game.graph
    names = {"moves": game.moves, "pictures": game.pictures, **asdict(game.appearance)}
    return {
        "first": first,
        "child": child,
        "mover": mover,
        "result": result[X],
        "label": game.label,
        "like": game.like,
        "names": np.frombuffer(json.dumps(names).encode(), np.uint8),
    }


def game_from(stored: Mapping[str, Array]) -> Game:
    """Compiled code checks no index, so nothing in the file is taken on trust."""
    names = json.loads(stored["names"].tobytes())
    moves: Any = tuple(map(plain_move, names.pop("moves")))
    pictures = [x if isinstance(x, str) else tuple(map(str, x)) for x in names.pop("pictures")]
    appearance, size, edges = Appearance(**names), len(pictures), len(stored["child"])

    for_x = _checked(stored, "result", size, WIN).astype(np.uint8)
    graph = Graph(
        first=_checked(stored, "first", size + 1, edges),
        child=_checked(stored, "child", edges, size - 1),
        mover=_checked(stored, "mover", size, O).astype(np.uint8),
        result=np.array([for_x, WIN - for_x]),
    )
    label = _checked(stored, "label", edges, len(moves) - 1)
    like = _checked(stored, "like", size, size - 1)
    game = Game(str(stored["game"]), graph, moves, label, like, appearance, pictures, pictures)
    if not (_is_a_game(game) and _can_be_drawn(game)):
        raise InputError("the game in it is damaged.")
    if game.rules_hash != str(stored["rules_hash"]):
        raise InputError("the game in it is not the one whose hash it gives.")
    return game


def _checked(stored: Mapping[str, Array], name: str, length: int, largest: int) -> Array:
    array = stored[name]
    if array.shape != (length,) or array.dtype.kind != "u" or array.max() > largest:
        raise InputError(f"the game in it is damaged, in the array {name}.")
    return array.astype(np.uint32)


def _is_a_game(game: Game) -> bool:
    first, child, mover, _ = game.graph
    if first[0] != 0 or first[-1] != len(child) or (first[1:] < first[:-1]).any():
        return False
    is_ordered = (child > game.parent).all() and (game.like >= np.arange(game.positions)).all()
    is_folded = (game.like[game.like] == game.like).all() and game.like[0] == 0
    return bool(is_ordered and is_folded and game.unfinished[0] and mover[0] == X)


def _can_be_drawn(game: Game) -> bool:
    cells = len(game.pictures[0])
    if None in game.moves or set(map(len, game.pictures)) != {cells}:
        return False
    clicks = [cell for move in game.moves for cell in game.appearance.clicks(move)]
    return (
        cells > 0 and cells % (game.appearance.width or 1) == 0 and set(clicks) <= {*range(cells)}
    )

"""Which columns matter, going by their names."""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from ttt_core.game.export import CHANCE_COLUMNS
from ttt_core.support.errors import InputError
from ttt_lab.grading.foreign.rows import AFTERSTATES, MOVES, VALUES

ROLES = {
    "board": r"(board|game|current)?(board|state|position|grid|key|hash)s?(key|hash|id|string)?",
    "turn": r"(current)?(player|turn)|tomove|mark|side",
    "move": r"(best|chosen)?(move|action|square)s?|policy|next(board|state|move)s?",
    "row": r"(move|action)?row",
    "column": r"(move|action)?col(umn)?",
    "value": r"(q|v|state|action)?val(ue)?s?|qs?|v|qtable|scores?|estimates?"
    r"|probabilit(y|ies)|weights?",
}
OURS = tuple(f"q{square}" for square in range(9))

NUMBERINGS = [
    *([str(low + n) for n in range(9)] for low in (0, 1)),
    *([f"{low + n // 3}{low + n % 3}" for n in range(9)] for low in (0, 1)),
]


class Columns(NamedTuple):
    used: list[int]  # the board's first
    kinds: tuple[str, ...]
    is_ours: bool
    notes: list[str]
    has_chances: bool = False


def choose(heading: Sequence[str]) -> Columns | None:
    """None unless they name a board and something to do with it."""
    names = [re.sub(r"[\W_]|unnamed.*", "", name.lower()) for name in heading]
    if "move" not in names and all(names.count(x) == 1 for x in ("board", *CHANCE_COLUMNS)):
        used = [names.index(name) for name in ("board", *CHANCE_COLUMNS)]
        unused = ["The p columns are used, and the q columns are not."] if "q0" in names else []
        return Columns(used, (VALUES,), True, unused, has_chances=True)
    at = {
        role: [n for n, name in enumerate(names) if re.fullmatch(pattern, name)]
        for role, pattern in ROLES.items()
    }
    if "board" in names:  # ours, beside which other columns are ignored
        at["board"] = [n for n, name in enumerate(names) if name == "board"]
        at["move"] = [n for n, name in enumerate(names) if name == "move"] or at["move"]
    nines = _nines(names)
    move = at["move"] or (at["row"] + at["column"] if at["row"] and at["column"] else [])
    board = at["board"] or (nines.pop(0) if len(nines) > (not move and not at["value"]) else [0])
    if "board" in names and set(OURS) <= set(names):
        if "q9" in names and "move" not in names:
            raise InputError("It has the columns q0 to q9. Are its squares 0 to 8, or 1 to 9?")
        nines = [[names.index(name) for name in OURS]] * names.count("q0")
    if len(at["board"]) > 1 or len(at["move"]) > 1 or len(nines) > 1:
        return None
    notes = list[str]()
    kinds: tuple[str, ...]
    if nines and "move" not in names:
        answer, kinds = nines[0], (VALUES,)
    elif move and len(at["value"]) <= 1:
        answer, kinds = move + at["value"], (MOVES, VALUES) if at["value"] else (MOVES,)
        notes = ["The move column is used, and the numbered columns are not."] if nines else []
    elif len(at["value"]) == 1:
        answer, kinds = at["value"], (VALUES, AFTERSTATES)
    else:
        return None
    is_ours = "board" in names and ("move" in names or set(OURS) <= set(names))
    used = board + at["turn"][: not is_ours] + answer
    return Columns(used, kinds, is_ours, notes) if len(set(used)) == len(used) else None


def _nines(names: list[str]) -> list[list[int]]:
    """Each set of nine columns whose names differ only in the square's number, in that order."""
    groups = defaultdict[str, list[int]](list)
    for n, name in enumerate(names):
        if any(map(str.isdigit, name)):
            groups[re.sub(r"\d", "", name)].append(n)
    ordered = (sorted(group, key=names.__getitem__) for group in groups.values())
    return [x for x in ordered if [re.sub(r"\D", "", names[n]) for n in x] in NUMBERINGS]

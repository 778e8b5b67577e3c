"""`--read`: the words with which a user settles a reading, and with which we name one."""

import re
from collections.abc import Mapping
from dataclasses import replace

from ttt_core.support.errors import InputError, choose
from ttt_lab.grading.foreign.layouts import NEXT, NUMBER, PAIR, PLACE
from ttt_lab.grading.foreign.readings import ORDERS, Reading
from ttt_lab.grading.foreign.rows import AFTERSTATES, CHANCES, FLAG, KINDS, MOVES, VALUES
from ttt_lab.grading.foreign.spelling import BASES, symbol

Choices = Mapping[str, str]
ALLOWED: dict[str, tuple[str, ...]] = {  # none for a symbol, a name or a number
    "first": (),
    "me": (),
    "empty": (),
    "holds": (*KINDS, CHANCES),
    "moves": (NUMBER, PAIR, NEXT, PLACE),
    "from": ("0", "1"),
    "order": tuple(ORDERS),
    "base": BASES,
    "lowest": ("none", "X", "O", "XO"),
    "seats": ("X", "O", "XO"),
    "symmetry": ("yes", "no"),
    "ties": ("first", "last", "shared"),
    "missing": ("random", "tied"),
    "absent": (),
    "table": (),
}


def parse(text: str) -> dict[str, str]:
    """From text such as "me=2,from=1"."""
    found = {}
    for name, _, value in (part.partition("=") for part in text.split(",")):
        key = name.strip().lower()
        options = {x.lower(): x for x in choose(ALLOWED, key, "--read key")}
        if not (value := value.strip()):
            raise InputError(f"--read {key} needs a value, as in --read first=2.")
        if options:
            value = choose(options, value.lower(), f"value for --read {key}")
        elif key == "absent" and not re.fullmatch(r"never|-?\d*\.?\d+", value):
            raise InputError(f"--read absent takes a number or never, not {value}.")
        elif key in ("first", "me", "empty"):
            value = "space" if value.lower() == "space" else symbol(value)
        found[key] = value
    if "first" in found and "me" in found:
        raise InputError("--read takes first or me, and not both.")
    return found


def as_flag(choices: Choices) -> str:
    """As it is typed, such as "--read me=2,from=1"."""
    return FLAG + ",".join(f"{key}={value}" for key, value in choices.items())


def choices_of(reading: Reading) -> dict[str, str]:
    """Those among which the evidence decides."""
    layout = reading.layout
    found = {"holds": layout.holds, reading.rule: reading.mark, "empty": reading.empty}
    if layout.holds != AFTERSTATES:
        found |= {"moves": layout.naming, "order": reading.order}
    if layout.naming in (NUMBER, PAIR):
        found["from"] = str(reading.origin)
    return found | ({"base": layout.spelling.base} if layout.spelling.base else {})


def obeying(reading: Reading, wanted: Choices) -> Reading | None:
    """None if it goes against them. A choice that doesn't apply to this table is passed over."""
    own = {"first": "", "me": ""} | choices_of(reading)
    table = reading.layout.spelling.table
    if table.is_ours and len(table.kinds) == 1:  # its headings say what it holds
        del own["holds"]
    if wanted.get("holds") == CHANCES and reading.layout.holds == VALUES:
        reading = replace(reading, draws=True)
        own["holds"] = CHANCES
    if any(own.get(key, value) != value for key, value in wanted.items()):
        return None
    if "order" in wanted and reading.has_hidden_order:
        reading = replace(reading, order=wanted["order"])
    if "symmetry" in wanted:
        reading = replace(reading, symmetry=wanted["symmetry"] == "yes")
    if "lowest" in wanted and reading.layout.holds != MOVES and not reading.draws:
        reading = replace(reading, lowest=wanted["lowest"].replace("none", ""), seats="XO")
    return replace(reading, seats=wanted.get("seats", reading.seats))


def flag_for(reading: Reading, others: list[Reading]) -> str:
    """The fewest choices that tell it from each of the others."""
    own, keys = choices_of(reading), list[str]()
    for theirs in map(choices_of, others):
        theirs = own | {"first": "", "me": ""} | theirs  # a choice that it lacks can't rule it out
        differing = [key for key in own if theirs[key] != own[key]]
        if not set(differing) & set(keys):
            keys += differing[:1]
    return ",".join(f"{key}={own[key]}" for key in keys or [reading.rule])


def described(reading: Reading) -> str:
    """As in "A pickle with ..."."""
    layout, shown = reading.layout, _shown
    (other,) = set(layout.spelling.symbols) - {reading.empty, reading.mark}
    what = {MOVES: "the move to play", AFTERSTATES: "the value of each board after a move"}
    text = what.get(layout.holds, "a value for each move")
    if reading.draws:
        text = "a chance for each move"
    elif layout.holds != MOVES:
        text += ", of which the highest is played" if reading.lowest != "XO" else ""
        text += {"": "", "XO": ", of which the lowest is played"}.get(
            reading.lowest, f", but as {reading.lowest} the lowest"
        )
    if base := layout.spelling.base:
        digit = "highest" if "backwards" in reading.order else "lowest"
        system = "balanced ternary" if base == "balanced" else f"base {base}"
        text += f"; a board is a number in {system}, with the first square in its {digit} digit"
    roles = (
        f"{shown(reading.mark)} is the first player and {shown(other)} the second"
        if reading.rule == "first"
        else f"{shown(reading.mark)} is the agent, in either seat, and {shown(other)} its opponent"
    )
    if reading.empty != ".":
        roles += f", and {shown(reading.empty)} is empty"
    parts = [text, roles]
    low = reading.origin
    moves = {
        NUMBER: f"squares are {low} to {low + 8}",
        PAIR: f"a move is a row and a column, from {low} to {low + 2}",
        NEXT: "a move is the next board",
    }
    parts += [moves[layout.naming]] if layout.naming in moves else []
    ways = {"columns": "down the columns", "keypad": "from the bottom row up"}
    ways |= {} if base else {"backwards": "from the last square to the first"}
    if runs := [way for name, way in ways.items() if name in reading.order]:
        parts.append(f"moves run {' and '.join(runs)}")
    if reading.view:
        parts.append(f"the values are from the view of {shown(reading.view)}")
    if reading.symmetry:
        parts.append("a board stands for its turned and mirrored forms")
    return "; ".join(parts)


def _shown(name: str) -> str:
    return {"space": "a space", ".": "a dot", "-": "a dash", "_": "an underscore"}.get(name, name)

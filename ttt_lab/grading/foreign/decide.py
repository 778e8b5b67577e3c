"""From all the readings of a table to one, or to a refusal that names those that are left."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from ttt_core.game.judge import grade_policy
from ttt_core.game.positions import unfinished
from ttt_core.support.arrays import Flags
from ttt_core.support.errors import InputError
from ttt_core.support.wording import count, listed
from ttt_lab.grading.foreign import evidence
from ttt_lab.grading.foreign.choices import Choices, described, flag_for, obeying
from ttt_lab.grading.foreign.evidence import is_clearly_worse
from ttt_lab.grading.foreign.layouts import Layout
from ttt_lab.grading.foreign.readings import NOWHERE, Reading, candidates, commonest, is_complete
from ttt_lab.grading.foreign.rows import (
    AFTERSTATES,
    FLAG,
    MOST_NAMED,
    MOVES,
    TELLING,
    Faulty,
    NoAgent,
)

ALSO = "If it also plays as"  # a note for a table that has no partner


class Ambiguous(InputError):
    def __init__(self, why: str, options: dict[str, str]) -> None:
        lines = [f"{FLAG}{flag}  if {meaning}." for flag, meaning in options.items()]
        super().__init__("\n".join([f"{why} Look at its program, and give one of these:", *lines]))


def decide(layouts: Sequence[Layout], wanted: Choices) -> Reading:
    every = [x for layout in layouts for each in candidates(layout) if (x := obeying(each, wanted))]
    if not every:
        symbols = listed(list(layouts[0].spelling.symbols))
        raise InputError(f"No reading fits what {FLAG}says. The boards are written with {symbols}.")
    likely = list(_likely(every, wanted))
    left = list(filter(evidence.fits, likely))
    if not left and {"first", "me"} & set(wanted):  # then rows that don't fit are passed over
        left = list(filter(_fits_in_part, likely))
    if not left:
        raise _refusal(every, likely)
    if any(x.layout.holds == MOVES and x.speaks.sum() >= TELLING for x in left):
        left = [x for x in left if x.layout.holds == MOVES]  # so many legal moves are no accident
    for test in evidence.TESTS:
        left = _survivors(left, test) if len(left) > 1 else left
    distinct: list[Reading] = []
    for reading in left:
        distinct += [reading] * (not any(evidence.plays_alike(x, reading) for x in distinct))
    muddled = partial(evidence.muddles_endings, is_worse=is_clearly_worse)
    plainest, *others = [
        x
        for x in distinct
        if evidence.is_as_documented(x) or not any(muddled(x, y) for y in distinct)
    ] or distinct
    if rivals := [x for x in others if not evidence.stands_against(plainest, x)]:
        options = {flag_for(x, left): f"it holds {described(x)}" for x in [plainest, *rivals[:3]]}
        flag = flag_for(plainest, left)
        options |= {
            f"{flag},{k}": f"the first holds, and {v}" for k, v in _views(plainest, wanted).items()
        }
        raise Ambiguous(
            "The rules allow more than one reading, and they play differently.", options
        )
    if not plainest.covered.any():
        raise InputError("It gives no move on any board that is still being played.")
    if views := _views(plainest, wanted):
        why = "In one seat or both, its values look like the opponent's."
        raise Ambiguous(why, views | {"lowest=none": "it always plays the highest value"})
    _check_start(plainest, wanted)
    return plainest


def _survivors(readings: list[Reading], test: Callable[[Reading], int]) -> list[Reading]:
    objections = {reading: test(reading) for reading in readings}
    return [
        reading
        for reading, own in objections.items()
        if (test is not evidence.faults and evidence.is_as_documented(reading))
        or not any(
            is_clearly_worse(own, fewer)
            and (test is not evidence.orphans or evidence.is_witness(other, reading))
            for other, fewer in objections.items()
        )
    ]


def _likely(every: list[Reading], wanted: Choices) -> Iterator[Reading]:
    """A rare way to number the squares needs many boards that speak against the usual way, or one
    slip in a short table would be taken for it."""
    tests = evidence.faults, evidence.on_taken_squares
    against: dict[object, list[int]] = {}
    for reading in every:
        layout = reading.layout
        is_open = "order" in wanted or (layout.spelling.base and reading.order == "backwards")
        is_fixed = layout.spelling.table.is_ours and "from" not in wanted
        order, origin = reading.order if is_open else "rows", 0 if is_fixed else reading.origin
        if (order, origin) == (reading.order, reading.origin):
            yield reading
            continue
        key = layout, reading.empty, reading.rule, reading.mark, order, origin
        if key not in against:
            usual = replace(reading, order=order, origin=origin)
            against[key] = [test(usual) for test in tests if evidence.has_possible_boards(usual)]
        pairs = zip(against[key], tests, strict=False)
        if any(is_clearly_worse(n, 0) and is_clearly_worse(n, test(reading)) for n, test in pairs):
            yield reading


def _fits_in_part(reading: Reading) -> bool:
    return bool(reading.in_play.any() and not evidence.illegal(reading).any())


def _refusal(every: list[Reading], likely: list[Reading]) -> InputError:
    if not any(x.in_play.any() or evidence.faults(x) for x in likely[:1]):
        return InputError("It gives no move on any board that is still being played.")
    fewest = min(map(evidence.faults, likely))
    nearest = next(x for x in likely if not is_clearly_worse(evidence.faults(x), fewest))
    if nearest.layout.spelling.base and fewest > len(nearest.marks) / 4:
        return NoAgent("Its rows start with numbers, but those are no boards in base 3, 4 or 10.")
    rows = np.flatnonzero(evidence.impossible(nearest) | evidence.illegal(nearest)).tolist()
    places = nearest.layout.places
    faults = {
        places[n]: evidence.fault_of(nearest, n) if k < MOST_NAMED else ""
        for k, n in enumerate(rows)
    }
    advice = f"No reading fits the rules. The nearest is {described(nearest)}."
    if fitting := [x for x in every if evidence.fits(x) and x.origin and x.order == "rows"]:
        advice += f" If it counts from 1, give {FLAG}from={fitting[0].origin}."
    elif evidence.impossible(nearest).any() and _fits_in_part(nearest):
        marks = [x for x in nearest.layout.spelling.symbols if x != nearest.empty]
        flags = [f"{FLAG}{rule}={mark}" for rule in ("first", "me") for mark in marks]
        advice += (
            " To pass over the rows that don't fit, say which mark starts, or which is always the "
            f"agent's: {listed(flags, 'or')}."
        )
    return Faulty(faults, advice)


def _views(reading: Reading, wanted: Choices) -> dict[str, str]:
    """Other readings of whose values these are, if they are in doubt. The rules can't tell."""
    if reading.layout.spelling.table.is_ours or {"lowest", "seats"} & set(wanted):
        return {}
    seats = evidence.upside_down(reading)
    # Q-values that are poor in X's seat and in every other are just those of a poor player.
    is_throughout = "X" in seats and len(seats) == len(reading.graded)
    if not seats or (is_throughout and reading.layout.holds != AFTERSTATES):
        return {}
    options = {f"lowest={seats}": f"as {listed(list(seats))} it plays the lowest value"}
    if len(reading.graded) > len(seats):
        other = "XO".replace(seats, "")
        options[f"seats={other}"] = f"it only ever plays as {other}"
    return options


def _check_start(reading: Reading, wanted: Choices) -> None:
    values = reading.layout.values[np.isfinite(reading.layout.values)]
    if reading.layout.is_sparse and "absent" not in wanted and len(values) >= TELLING:
        is_chance = (
            values.min() >= 0 and values.max() <= 1 and commonest(values[values % 1 > 0]) == 0.5
        )
        if is_chance and (values == 0.5).mean() > 0.1 and _score_if(reading, absent=0.5):
            options = {f"absent={x}": f"a value that it lacks counts as {x}" for x in (0.5, 0)}
            raise Ambiguous("Its values seem to have started at 0.5.", options)


def _score_if(reading: Reading, absent: float) -> str:
    """Its score if absent values count so; nothing if that makes no difference."""
    scores = (
        f"{grade_policy(each.policy, reading.graded).expected_score:.4f}"
        for each in (reading, replace(reading, absent=absent))
    )
    return "" if next(scores) == (other := next(scores)) else other


def notes_on(reading: Reading, wanted: Choices) -> list[str]:
    """What was passed over, and what is doubtful."""
    layout, table = reading.layout, reading.layout.spelling.table
    nowhere, suspect = reading.positions == NOWHERE, evidence.impossible(reading)
    is_over = ~nowhere & ~unfinished()[reading.positions] & (layout.holds != AFTERSTATES)
    passed: dict[str, Flags] = {
        "with a finished game": is_over,
        "with a board and nothing else": reading.in_play & np.isnan(layout.values).all(axis=1),
        "with a board on which it never moves": nowhere & ~suspect,
        "with a choice of move on a board that no game reaches": suspect,
    }
    notes = table.notes + [
        f"Passed over: {count(int(rows.sum()), 'row')} {why}, from {layout.places[rows.argmax()]}."
        for why, rows in passed.items()
        if rows.any()
    ]
    if is_complete(layout) and suspect.any() and reading.rule == "first":
        notes.append(
            "If O may start in its games, or X stands for the mover, this grade is not its own."
        )
    if reading.view and len(reading.graded) == 1:
        other = "OX"[reading.graded[0]]
        notes.append(f"{ALSO} {other}, by the lowest value, give {FLAG}lowest={other}.")
    elif "seats" not in wanted and np.isfinite(reading.given[~reading.covered]).any():
        few = int((reading.prefers & ~reading.covered).sum())
        boards = f"all but {count(few, 'board')}" if few else "every board"
        notes.append(f"On {boards} with {'OX'[reading.graded[0]]} to move, all the moves tie.")
    if not reading.is_folded and reading.lacks_images(TELLING) and "symmetry" not in wanted:
        notes.append(
            "No board is a turned or mirrored copy of another. If one stands for all its forms, "
            f"give {FLAG}symmetry=yes."
        )
    if "lowest" not in wanted and (seats := evidence.upside_down(reading)):
        notes.append(
            f"As {listed(list(seats))} it would do far better with the lowest value. Values must "
            f"be the mover's; if they are the opponent's, negate them or give {FLAG}lowest={seats}."
        )
    ends = {"last": -np.inf, "first": 1e300} if layout.is_sparse and "absent" not in wanted else {}
    if scores := [
        f"{x} if those come {end}" for end in ends if (x := _score_if(reading, ends[end]))
    ]:
        notes.append(
            f"Its score depends on the moves that it lacks: {listed(scores)}. If its program "
            f"doesn't count them as 0, give {FLAG}absent=never, or the number that it uses."
        )
    return notes

"""From all the readings of a table to one, or to a refusal that names those that are left."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import product

import numpy as np

from ttt_core.game.squares import unfinished
from ttt_core.support.arrays import Flags
from ttt_core.support.errors import InputError
from ttt_lab.grading.foreign import evidence
from ttt_lab.grading.foreign.choices import Choices, as_flag, described, flag_for, obeying, parse
from ttt_lab.grading.foreign.doubts import ROUNDING, doubts_about
from ttt_lab.grading.foreign.evidence import is_clearly_worse
from ttt_lab.grading.foreign.layouts import Layout
from ttt_lab.grading.foreign.readings import NOWHERE, Reading, candidates
from ttt_lab.grading.foreign.rows import (
    AFTERSTATES,
    CHANCES,
    FLAG,
    MOST_NAMED,
    MOVES,
    TELLING,
    Faulty,
    NoAgent,
)
from ttt_lab.support.wording import count, listed


class Ambiguous(InputError):
    """Each option is offered with what was given so far, so that one flag says it all."""

    def __init__(self, why: str, options: dict[str, str], given: Choices) -> None:
        lines = [
            f"{as_flag({**given, **parse(flag)})}  if {meaning}."
            for flag, meaning in options.items()
        ]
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
        if not any(evidence.plays_alike(x, reading) for x in distinct):
            distinct.append(reading)
    muddled = partial(evidence.muddles_endings, is_worse=is_clearly_worse)
    plainest, *others = [
        x
        for x in distinct
        if evidence.is_as_documented(x) or not any(muddled(x, y) for y in distinct)
    ] or distinct
    doubts = doubts_about(plainest, wanted)
    if rivals := [x for x in others if not evidence.stands_against(plainest, x)]:
        first = {flag_for(plainest, left): f"it holds {described(plainest)}"}
        options = _combined([first, *(doubt.options for doubt in doubts)])
        options |= {flag_for(x, left): f"it holds {described(x)}" for x in rivals[:3]}
        why = "The rules allow more than one reading, and they play differently."
        raise Ambiguous(why, options, wanted)
    if not plainest.covered.any():
        raise InputError("It gives no move on any board that is still being played.")
    if doubts:
        why = " ".join(doubt.why for doubt in doubts)
        raise Ambiguous(why, _combined([doubt.options for doubt in doubts]), wanted)
    if plainest.draws:
        _check_chances(plainest, wanted)
    return replace(plainest, symmetry=bool(plainest.symmetry))


def _combined(questions: list[dict[str, str]]) -> dict[str, str]:
    """A flag and its meaning for each way to answer all the questions."""
    options = {}
    for answers in product(*(question.items() for question in questions)):
        flags, meanings = zip(*answers, strict=True)
        options[",".join(flags)] = ", and ".join(meanings)
    return options


def _check_chances(reading: Reading, wanted: Choices) -> None:
    """With `--read holds=chances` they may be any weights. Our own columns have to add up."""
    rows = np.flatnonzero(reading.in_play & ~np.isnan(reading.values).all(axis=1))
    chances = np.where((reading.marks == 0) & ~np.isnan(reading.values), reading.values, 0)[rows]
    faults = {}
    for row, own in zip(rows, chances, strict=True):
        place = reading.layout.places[row]
        if own.min() < 0 or own.max() == np.inf:
            faults[place] = "It has a chance that is negative or infinite."
        elif wanted.get("holds") != CHANCES and abs(own.sum() - 1) > ROUNDING:
            faults[place] = f"The chances of its free squares add up to {own.sum():g}, not 1."
    if faults:
        raise Faulty(faults)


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


def passed_over(reading: Reading) -> list[str]:
    """A sentence on each kind of row that counts for nothing."""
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
    if not reading.view and reading.seats is None:
        is_idle = np.isfinite(reading.given).any(axis=1) & ~reading.covered
        if is_idle.any():
            few = int((reading.prefers & is_idle).sum())
            boards = f"all but {count(few, 'board')}" if few else "every board"
            notes.append(f"On {boards} with {'OX'[reading.graded[0]]} to move, all the moves tie.")
    return notes

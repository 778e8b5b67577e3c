"""Verdicts on set-ups. Each rests on the 95% intervals of differences between their estimates."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from itertools import combinations
from typing import Any

from ttt_core.support.errors import expect
from ttt_lab.support.estimates import Estimate
from ttt_lab.support.wording import capitalised, grouped, listed, signed

Estimates = Mapping[str, Estimate]


def four_digits(value: float) -> str:
    return signed(float(f"{value:.4g}")).replace("inf", "∞")


@dataclass(frozen=True)
class Measure:
    """One number from each run, and how to speak of it. docs/comparing.md describes the fields."""

    of: str | Callable[[Any], float]  # a column, for its last value; or a function of the history
    _: KW_ONLY
    heading: str = ""
    noun: str = ""
    format: Callable[[float], str] = four_digits
    more_is_better: bool = True
    average: str = "mean"
    never: str = "In no case is {noun} finite."  # these two are for a median that is infinite
    infinite: str = "infinite"


def contrast(
    one: Estimate, other: Estimate | float, format: Callable[[float], str] = four_digits,
    *, comparisons: int = 1,
) -> str:  # fmt: skip
    """Completes "The first is ...". Where the difference is not clear, it gives its interval, so
    that no reader takes a lack of evidence for a lack of effect."""
    expect(one, Estimate, "contrast takes two estimates, such as study.estimate(...)")
    expect(format, Callable, 'format is a function, such as "{:.0%}".format')
    _, low, high = one.minus(other, comparisons=comparisons)
    way = one.versus(other, "lower", "", "higher", comparisons=comparisons)
    first = format(one.value)
    second = format(other.value if isinstance(other, Estimate) else other)
    both = f"({first} against {second})"
    if way:
        return f"the same after rounding ({first})" if first == second else f"clearly {way} {both}"
    if math.isinf(low) or math.isinf(high):
        return f"higher or lower, for all that these runs can tell {both}"
    below, above, nothing = format(abs(low)), format(abs(high)), format(0.0)
    if below == above == nothing:
        same = "the same" if low == high else "the same after rounding"
        return f"{same} ({first})" if first == second else f"alike {both}"
    down = "the same" if below == nothing else f"{below.lstrip('+')} lower"
    up = "the same" if above == nothing else f"{above.lstrip('+')} higher"
    span = f"anywhere from {down} to {up}".replace("%", " points")
    return f"{span}, for all that these runs can tell {both}"


def clearly(estimates: Estimates, measure: Measure, direction: str, than: str) -> list[str]:
    """Those that are clearly "higher" or "lower", when all the others are held against one."""
    base, comparisons = estimates[than], len(estimates) - 1
    return [
        label
        for label, estimate in estimates.items()
        if label != than and _direction(estimate, base, measure, comparisons) == direction
    ]


def ranking(estimates: Estimates, measure: Measure, *, brief: bool = False) -> str:
    """Sentences on the best set-up and those it clearly beats; if brief, only the worst."""
    if _all_infinite(estimates):
        return measure.never.format(noun=measure.noun)
    noun, format = measure.noun, measure.format
    top, worse = ("highest", "lower") if measure.more_is_better else ("lowest", "higher")
    order = sorted(estimates, key=lambda k: estimates[k].value, reverse=measure.more_is_better)
    best, worst = estimates[order[0]].value, estimates[order[-1]].value
    # The results pick the leader, so any pair could have been the one that is reported.
    pairs = list(combinations(order, 2))

    def beats(ahead: str, behind: str) -> bool:
        return _direction(estimates[behind], estimates[ahead], measure, len(pairs)) == worse

    def quote(*labels: str) -> str:
        return _quote(estimates, measure, labels)

    leaders = [label for label in order if estimates[label].value == best]
    others = order[len(leaders) :]
    beaten = [label for label in others if all(beats(leader, label) for leader in leaders)]
    if not beaten:
        for ahead, behind in pairs:
            if beats(ahead, behind):
                return (
                    f"No set-up is clearly the best by {noun}, but it is clearly {worse} with "
                    f"{quote(behind)} than with {quote(ahead)}."
                )
        first, last = map(format, sorted([best, worst]))
        spread = f"{first} throughout" if first == last else f"from {first} to {last}"
        return f"These runs cannot tell the set-ups apart by {noun} ({spread})."
    opening = f"{capitalised(noun)} is {top} with {listed(leaders)} ({format(best)})"
    if brief:
        return f"{opening} and clearly {worse} with {quote(beaten[-1])}."
    text = f"{opening} and clearly {worse} with {quote(*beaten)}"
    close = others[: others.index(beaten[0])]
    if close:
        text += f"; the gap to {quote(*close)} may be due to chance"
    if erratic := [label for label in others if label not in beaten + close]:
        text += f". With {quote(*erratic)}, the runs vary too much to tell"
    return f"{text}."


def against(results: Sequence[tuple[Estimates, Measure]], baseline: str) -> str:
    """Sentences on every clear difference from one of the set-ups."""
    sentences, level = [], []
    for estimates, measure in results:
        changes = [
            f"{direction} with {_quote(estimates, measure, labels)}"
            for direction in ("higher", "lower")
            if (labels := clearly(estimates, measure, direction, baseline))
        ]
        if changes:
            value = estimates[baseline].value
            base = measure.format(value) if math.isfinite(value) else measure.infinite
            sentences.append(
                f"{capitalised(measure.noun)} is {base} with {baseline}; it is clearly "
                f"{', and '.join(changes)}."
            )
        elif _all_infinite(estimates):
            sentences.append(measure.never.format(noun=measure.noun))
        else:
            level.append(measure.noun)
    if level:
        which = "the set-ups apart" if len(estimates) <= 2 else f"the others from {baseline}"
        sentences.append(f"These runs cannot tell {which} by {listed(level, 'or')}.")
    return " ".join(sentences)


def standings(estimates: Estimates, measure: Measure, baseline: str) -> str:
    """Like `against`, but it gives every set-up's value, also where that may differ by chance."""
    unsure = "These runs cannot tell that from its value"
    phrases = {label: unsure for label in estimates if label != baseline}
    for way in ("higher", "lower"):
        phrases |= dict.fromkeys(clearly(estimates, measure, way, baseline), f"It is clearly {way}")
    groups = grouped((phrase, label) for label, phrase in phrases.items())
    others = "".join(f" {k} with {_quote(estimates, measure, v)}." for k, v in groups.items())
    return (
        f"With {baseline}, {measure.noun} is {measure.format(estimates[baseline].value)}.{others}"
    )


def _direction(one: Estimate, other: Estimate, measure: Measure, comparisons: int) -> str:
    """The word "lower" or "higher", if that is clear. A difference too small to print is none."""
    if measure.format(one.value) == measure.format(other.value):
        return ""
    return one.versus(other, "lower", "", "higher", comparisons=comparisons)


def _all_infinite(estimates: Estimates) -> bool:
    return all(math.isinf(estimate.value) for estimate in estimates.values())


def _quote(estimates: Estimates, measure: Measure, labels: Sequence[str]) -> str:
    return listed([f"{label} ({measure.format(estimates[label].value)})" for label in labels])

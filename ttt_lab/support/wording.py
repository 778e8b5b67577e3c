"""Small turns of phrase for generated sentences."""

import re
from collections.abc import Iterable, Sequence


def listed(items: Sequence[str], joiner: str = "and") -> str:
    """For example, "a, b and c"."""
    return f"{', '.join(items[:-1])} {joiner} {items[-1]}" if len(items) > 1 else "".join(items)


def first_few(items: Sequence[str]) -> str:
    """For example, "a, b, c and 5 more"."""
    if len(items) > 3:
        return listed([*items[:3], f"{len(items) - 3} more"])
    return listed(items)


def capitalised(text: str) -> str:
    """Unlike str.capitalize, it leaves the other letters alone."""
    return text[:1].upper() + text[1:]


def count(number: int, noun: str) -> str:
    """For example, "1 epoch" or "2,000 epochs"."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def signed(value: float, spec: str = ",.10g") -> str:
    """A number with a real minus sign."""
    return format(value + 0.0, spec).replace("-", "−")


def decimals(value: float, places: int) -> str:
    """The same to so many places, and with no sign if it rounds to 0."""
    return signed(round(value, places), f".{places}f")


def score_text(score: float) -> str:
    """To four places, or to as many more as show that it is below 1."""
    places = 4
    while score < 1 - 1e-9 and round(score, places) == 1:
        places += 1
    return f"{score:.{places}f}"


def as_markdown(text: str) -> str:
    """Markdown that shows a user's text as it is, on one line."""
    return re.sub(r"[\\`*_\[\]<>$@#|~&]", r"\\\g<0>", " ".join(text.split()))


def roughly(number: float) -> int:
    """To two significant digits."""
    return round(float(f"{number:.2g}"))


def grouped(pairs: Iterable[tuple[str, str]]) -> dict[str, list[str]]:
    """From pairs of a phrase and an item, each phrase's items."""
    groups: dict[str, list[str]] = {}
    for phrase, item in pairs:
        groups.setdefault(phrase, []).append(item)
    return groups

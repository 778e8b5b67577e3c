"""Small turns of phrase for generated sentences."""

from collections.abc import Sequence


def listed(items: Sequence[str], joiner: str = "and") -> str:
    """For example, "a, b and c"."""
    return f"{', '.join(items[:-1])} {joiner} {items[-1]}" if len(items) > 1 else "".join(items)


def capitalised(text: str) -> str:
    """Unlike str.capitalize, it leaves the other letters alone."""
    return text[:1].upper() + text[1:]


def count(number: int, noun: str) -> str:
    """For example, "1 epoch" or "2,000 epochs"."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def signed(value: float, spec: str = ",.10g") -> str:
    """A number with a real minus sign."""
    return format(value + 0.0, spec).replace("-", "−")


def roughly(number: float) -> int:
    """To two significant digits."""
    return round(float(f"{number:.2g}"))

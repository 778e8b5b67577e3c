"""Help with finding bad input, and with saying where it is."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from ttt_core.support.errors import InputError

# What is left of \beta, \frac, \theta or \neq in a Python or TOML string that isn't raw.
MANGLED_TEX = re.compile(r"[\a\b\f\v]|\r[a-z]|\t(heta|imes|au|ext|ilde|o\b)|\n(eq|abla)\b")


def check_labelled(given: object, *kinds: type) -> None:
    """Refuse anything but a dictionary from labels to one or more things of a kind."""
    values = list(given.values()) if isinstance(given, Mapping) else []
    if not values or not all(isinstance(value, kinds) for value in values):
        raise InputError(f'Give a dictionary such as {{"my label": a {kinds[0].__name__}}}.')


@contextmanager
def error_context(place: str) -> Iterator[None]:
    """Put the place, such as a file or a cell, in front of an error's message."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from None

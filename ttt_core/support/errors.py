"""The error for bad input, and help with wording it."""

import linecache
import re
import sys
import traceback
from collections.abc import Hashable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from difflib import get_close_matches
from types import FrameType
from typing import Any, TypeVar

# What is left of \beta, \frac, \theta or \neq in a Python or TOML string that isn't raw.
MANGLED_TEX = re.compile(r"[\a\b\f\v]|\r[a-z]|\t(heta|imes|au|ext|ilde|o\b)|\n(eq|abla)\b")
Value = TypeVar("Value")


class InputError(ValueError):
    """Something that the user typed, saved or passed in can't be used; the message says why."""

    def _render_traceback_(self) -> list[str]:
        """What a notebook shows: the message, and of the traceback only the user's own lines."""
        shell = sys.modules["IPython"].get_ipython()  # only IPython calls this
        lines = [f"{type(self).__name__}: {self}", *getattr(self, "__notes__", ())]
        for frame, number in traceback.walk_tb(self.__traceback__):
            file = frame.f_code.co_filename
            if (cell := shell.compile.format_code_name(file)) or not _is_library(frame):
                source = linecache.getline(file, number).strip()
                lines.append(f"  {' '.join(cell or [file])}, line {number}: {source}")
        return list(dict.fromkeys(lines))


def suggestion(name: object, known: Iterable[str]) -> str:
    """A sentence that offers the known name nearest to a wrong one, or else all of them."""
    names = list(known)
    nearest = get_close_matches(str(name).lower(), names, n=1)
    return f"Did you mean {nearest[0]}?" if nearest else f"Choose from: {', '.join(names)}."


def expect(given: Value, kind: Any, wanted: str) -> Value:
    """Refuse an argument of another type. `wanted` starts the sentence, as in "Give text"."""
    if not isinstance(given, kind):
        raise InputError(f"{wanted}, not {type(given).__name__}.")
    return given


def choose(known: Mapping[str, Value], name: str, noun: str) -> Value:
    """`known[name]`, or an error that offers the nearest name."""
    if not isinstance(name, Hashable) or name not in known:
        raise InputError(f"There is no {noun} called {name}. {suggestion(name, map(str, known))}")
    return known[name]


def check_labelled(given: object, *kinds: type) -> None:
    """Refuse anything but a dictionary from labels to one or more things of a kind."""
    values = list(given.values()) if isinstance(given, Mapping) else []
    if not values or not all(isinstance(value, kinds) for value in values):
        raise InputError(f'Give a dictionary such as {{"my label": a {kinds[0].__name__}}}.')


@contextmanager
def blaming(place: str) -> Iterator[None]:
    """Put the place, such as a file or a cell, in front of an error's message."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from None


def _is_library(frame: FrameType) -> bool:
    package = str(frame.f_globals.get("__name__")).partition(".")[0]
    known = {"ttt_core", "ttt_lab", "ttt_studies", *sys.stdlib_module_names}
    return package in known or bool(re.search("(site|dist)-packages", frame.f_code.co_filename))

"""The error for bad input, and help with wording it."""

import linecache
import sys
import traceback
from collections.abc import Hashable, Iterable, Mapping
from difflib import get_close_matches
from pathlib import Path
from types import FrameType
from typing import Any, TypeVar

Value = TypeVar("Value")


class InputError(ValueError):
    """Something that the user typed, saved or passed in can't be used; the message says why."""

    def _render_traceback_(self) -> list[str]:
        """A notebook shows the message, and only the user's own lines of the traceback."""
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


def _is_library(frame: FrameType) -> bool:
    """Whether the frame runs code of Python's, of an installed package, or of ours."""
    file = Path(frame.f_code.co_filename)
    package = str(frame.f_globals.get("__name__")).partition(".")[0]
    is_ours = package.startswith("ttt_") and package in file.parent.parts
    is_installed = bool({"site-packages", "dist-packages"} & set(file.parts))
    return is_ours or is_installed or package in sys.stdlib_module_names

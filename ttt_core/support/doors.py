"""Packages whose public names load on first use, so that reading settings waits for no Numba."""

import ast
import sys
from collections.abc import Callable
from pathlib import Path
from pkgutil import resolve_name


def on_first_use(name: str) -> tuple[Callable[[str], object], Callable[[], list[str]]]:
    """A package's `__getattr__` and `__dir__`, for what it imports under `if TYPE_CHECKING`."""
    package = sys.modules[name]

    def load(wanted: str) -> object:
        if wanted not in package.__all__:
            raise AttributeError(f"module {name!r} has no attribute {wanted!r}")
        homes = {
            each.asname or each.name: f"{line.module}:{each.name}"
            for line in ast.walk(ast.parse(Path(str(package.__file__)).read_bytes()))
            if isinstance(line, ast.ImportFrom)
            for each in line.names
        }
        setattr(package, wanted, value := resolve_name(homes[wanted]))
        return value

    return load, lambda: list(package.__all__)

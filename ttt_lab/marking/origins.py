"""Whether a class that a student names is code that they were given. Nothing is run."""

import ast
import warnings
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import cache, lru_cache
from typing import Any

from ttt_core.games import PAGES
from ttt_core.support.files import decoded, read_bytes
from ttt_core.support.project import PACKAGE
from ttt_core.support.user_source import CLASS_IN_FILE
from ttt_lab.support.project import LEARNER_FILE, SHIPPED

ROLES = ("simulator", "learner", "network")
BUILT_IN, AS_SHIPPED, BUILT_ON_OURS = "built-in", "as shipped", "built on ours"
LARGEST_PARSED = 100_000  # characters
_PAGES = [page.partition(":")[0] for page in PAGES.values()]
SOLUTIONS = (
    *_PAGES,
    *(f"ttt_core.learning.{name}" for name in ("update", "q_learning", "q_network")),
)

Tables = Mapping[str, Mapping[str, Any]]


def origin_of(content: bytes, handed_out: Iterable[bytes] = ()) -> str:
    """Empty if the file may be the student's own. Comments and layout make no difference."""
    code, imported = _parsed(content)
    if any(code == _parsed(given)[0] for given in (*_our_solutions(), *handed_out)):
        return AS_SHIPPED
    return BUILT_ON_OURS if imported.intersection(SOLUTIONS) else ""


def file_of(name: str) -> str:
    """The path in a name such as "learner.py:QLearner"; empty if it names no file."""
    parts = CLASS_IN_FILE.fullmatch(name.strip())
    return parts["file"].replace("\\", "/") if parts else ""


def simulator_in(tables: Tables) -> str:
    """The page of rules that these settings hold against the course's game, if there is one."""
    training = tables.get("training", {})
    game, course_game = (str(training.get(key, "")).strip() for key in ("game", "course_game"))
    return game if file_of(game) and course_game not in ("", game) else ""


def parts_in(tables: Tables) -> list[int] | None:
    """The parts that these settings put into the report; None if that can't be read."""
    parts = tables.get("report", {}).get("parts", [1, 2, 3])
    is_readable = isinstance(parts, list) and all(type(part) is int for part in parts)
    return sorted(set(parts) & {1, 2, 3}) if is_readable else None


@cache
def _our_solutions() -> list[bytes]:
    paths = [PACKAGE.parent / f"{page.replace('.', '/')}.py" for page in _PAGES]
    return [read_bytes(path) for path in (*paths, SHIPPED / LEARNER_FILE) if path.is_file()]


@lru_cache(maxsize=64)
def _parsed(content: bytes) -> tuple[str, frozenset[str]]:
    """Its code without docstrings and the names of its classes, and the modules that it imports."""
    text, imported = decoded(content, "replace"), set[str]()
    if len(text) > LARGEST_PARSED:
        return text, frozenset()
    with suppress(SyntaxError, ValueError, RecursionError, MemoryError):
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(text)
        for node in ast.walk(tree):
            if isinstance(node, ast.Import):
                imported |= {alias.name for alias in node.names}
            elif isinstance(node, ast.ImportFrom):
                imported |= {str(node.module), *(f"{node.module}.{x.name}" for x in node.names)}
            elif isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef):
                node.body = node.body[1:] if ast.get_docstring(node) is not None else node.body
            if isinstance(node, ast.ClassDef):
                node.name = ""
        text = ast.dump(tree)
    return text, frozenset(imported)

"""Loading a user's learner, which is a class or a name such as "learner.py:QLearner"."""

import hashlib
import inspect
import linecache
import re
import sys
import threading
import traceback
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from types import ModuleType

from ttt_core.support.errors import InputError, choose
from ttt_core.support.files import read_text
from ttt_core.support.project import LIBRARIES, find_project

METHODS = ("choose", "learn", "q_values")
LARGEST_SOURCE = 1_000_000  # bytes
_loading = threading.RLock()  # held while a learner's modules are put into sys.modules


class LearnerError(InputError):
    def _render_traceback_(self) -> list[str]:
        """A notebook shows only the message, which already quotes the user's line."""
        return [f"{type(self).__name__}: {self}"]


class LearnerFile(str):
    """A name such as "learner.py:QLearner". After `read_learner` it also carries the source."""

    folder: Path | None = None  # the folder of the settings file that named it
    texts: Mapping[Path, str] = {}  # the source of its local imports, and last of its own file


def read_learner(learner: str) -> LearnerFile:
    if getattr(learner, "texts", None) and isinstance(learner, LearnerFile):
        return learner
    folder, file = getattr(learner, "folder", None), Path(_split(learner)[0])
    if folder is None and not file.exists():
        with suppress(InputError):
            folder = find_project()
    found = LearnerFile(learner)
    found.texts = dict(_with_imports((folder or Path.cwd()) / file, set()))
    return found


def class_of(learner: type | str) -> type:
    """The learner's class. A file is executed again each time, so that runs share no state."""
    found = learner if isinstance(learner, type) else _execute(read_learner(learner))
    if missing := [name for name in METHODS if not callable(getattr(found, name, None))]:
        raise LearnerError(
            f"{name_of(learner)} has no method {' or '.join(missing)}. A learner has "
            "choose(board, epsilon), learn(board, move, reward, next_board) and q_values(board)."
        )
    return found


def name_of(learner: type | str) -> str:
    return learner.__name__ if isinstance(learner, type) else str(learner)


def source_of(learner: type | str) -> str:
    """The source of a file and its local imports, or of a class and its base classes."""
    if isinstance(learner, str):
        return "\n".join(read_learner(learner).texts.values())
    return "\n".join(filter(None, map(class_source, reversed(learner.__mro__))))


def hash_of(learner: type | str) -> str:
    return hashlib.sha256(source_of(learner).encode()).hexdigest()


def version_of(learner: type | str) -> object:
    """A cache key. A class may read any variable of its notebook, so its key is always new."""
    if isinstance(learner, type):
        return object()
    return hash_of(learner) if learner else ""


def class_source(cls: type) -> str:
    """A class's source, found through its methods. `inspect` can't find a class from a cell."""
    for code in (each.__code__ for each in vars(cls).values() if inspect.isfunction(each)):
        lines = linecache.getlines(code.co_filename)
        for at in reversed(range(min(code.co_firstlineno, len(lines)))):
            if re.match(rf"\s*class {cls.__name__}\b", lines[at]):
                return "".join(inspect.getblock(lines[at:]))
    return ""


def describe_error(error: BaseException, function: object) -> str:
    """The error with the user's last line in its traceback, or else the function's first line."""
    frames = traceback.extract_tb(error.__traceback__)
    places = [(x.filename, x.lineno or 1) for x in frames if not x.filename.startswith(LIBRARIES)]
    if isinstance(error, SyntaxError) and error.filename:
        places.append((error.filename, error.lineno or 1))
    if not places and (code := getattr(function, "__code__", None)):
        places.append((code.co_filename, code.co_firstlineno))
    cause = error.msg if isinstance(error, SyntaxError) else str(error).strip()[:400]
    cause = cause if isinstance(error, InputError) else f"{type(error).__name__}: {cause}"
    if isinstance(error, FileNotFoundError):
        cause += '. A learner runs in several folders, so write Path(__file__).parent / "name"'
    if not places:
        return cause
    file, line = places[-1]
    name = "Its cell" if re.search("ipykernel_|<ipython", file) else Path(file).name
    return f"{name}, line {line}: {cause}\n    {linecache.getline(file, line).strip()}".strip()


def _split(learner: str) -> tuple[str, str]:
    if not (found := re.fullmatch(r"(?i)(.+\.py)(?:\s*:\s*(\w+))?", learner)):
        raise InputError(f'Name a learner like "learner.py:QLearner", not "{learner}".')
    return found[1], found[2] or ""


def _with_imports(path: Path, seen: set[Path]) -> Iterator[tuple[Path, str]]:
    seen.add(path)
    text = read_text(path, LARGEST_SOURCE)
    imported = re.findall(r"(?m)^\s*(?:from (\w+) import|import ([\w, ]+))", text)
    for name in re.findall(r"\w+", " ".join(map("".join, imported))):
        other = path.with_name(f"{name}.py")
        if other not in seen and name not in sys.stdlib_module_names and other.is_file():
            yield from _with_imports(other, seen)
    yield path, text


def _execute(learner: LearnerFile) -> type:
    *helpers, main = learner.texts
    modules = {path: ModuleType(path.stem) for path in helpers} | {main: ModuleType("_learner")}
    with _loading:
        if sum(frame.f_code is _execute.__code__ for frame, _ in traceback.walk_stack(None)) > 2:
            raise InputError(
                'It uses itself as it loads. Put that under if __name__ == "__main__".'
            )
        sys.modules.update({module.__name__: module for module in modules.values()})
        for path, module in modules.items():
            module.__file__, text = str(path), learner.texts[path]
            linecache.cache[str(path)] = (len(text), None, text.splitlines(True), str(path))
            try:
                exec(compile(text, path, "exec"), vars(module))
            except (Exception, SystemExit) as error:
                raise (
                    error
                    if isinstance(error, LearnerError)
                    else LearnerError(describe_error(error, None))
                ) from None
    classes = {name: each for name, each in vars(modules[main]).items() if isinstance(each, type)}
    own = [k for k, v in classes.items() if v.__module__ == "_learner" and hasattr(v, "learn")]
    if not (name := _split(learner)[1]) and len(own) != 1:
        raise InputError(f'Say which class of {main.name} is meant, as in "{learner}:QLearner".')
    name = name or own[0]
    return classes.get(name) or choose({k: classes[k] for k in own}, name, f"class in {main.name}")

"""Running a class from a user's file, which is named as in "learner.py:QLearner"."""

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

UNWRITTEN = "This is still to be written."
USERS_MODULE = "_source"  # the name under which a user's file runs
LARGEST_SOURCE = 1_000_000  # bytes
# A file, perhaps a class in it, and then whatever follows, such as a game's options.
CLASS_IN_FILE = re.compile(r"(?is)(?P<file>.+?\.py)(?:\s*:\s*(?P<name>\w+))?\s*(?P<rest>\(.*)?")
_loading = threading.RLock()  # held while a user's modules are put into sys.modules


class SourceError(InputError):
    def _render_traceback_(self) -> list[str]:
        """A notebook shows only the message, which already quotes the user's line."""
        return [f"{type(self).__name__}: {self}"]


class NamedFile(str):
    """A name that starts with a file's. After `read_source` it also carries that file's source."""

    folder: Path | None = None  # the folder of the settings file that named it
    texts: Mapping[Path, str] = {}  # the source of its local imports, and last of its own file


def named_in(folder: Path, name: str) -> NamedFile:
    """The same name, whose file is looked for in this folder."""
    found = NamedFile(name)
    found.folder = folder.absolute()
    return found


def path_of(name: str, file: str) -> Path:
    """Where a name's file is: by the settings that named it, or else here, or in the project."""
    folder = getattr(name, "folder", None)
    if folder is None and not Path(file).exists():
        with suppress(InputError):
            folder = find_project()
    return (folder or Path.cwd()) / file


def read_source(name: str) -> NamedFile:
    if isinstance(name, NamedFile) and name.texts:
        return name
    found = NamedFile(name)
    found.texts = dict(_with_imports(path_of(name, _parts(name)["file"]), set()))
    return found


def class_in(name: str, method: str) -> type:
    """Run the file afresh. If no class is named, the only one with this method is meant."""
    source, wanted = read_source(name), _parts(name)["name"]
    module, file = _execute(source), list(source.texts)[-1].name
    classes = {key: each for key, each in vars(module).items() if isinstance(each, type)}
    own = {k: v for k, v in classes.items() if v.__module__ == USERS_MODULE and hasattr(v, method)}
    if not own and wanted not in classes:
        raise InputError(f"{file} has no class with a method called {method}.")
    if not wanted and len(own) != 1:
        example = f"{_parts(name)['file']}:{next(iter(own))}"
        raise InputError(f'Say which class of {file} is meant, as in "{example}".')
    wanted = wanted or next(iter(own))
    return classes.get(wanted) or choose(own, wanted, f"class in {file}")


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
        cause += '. Your code runs in several folders, so write Path(__file__).parent / "name"'
    if not places:
        return cause
    file, line = places[-1]
    name = "Its cell" if re.search("ipykernel_|<ipython", file) else Path(file).name
    return f"{name}, line {line}: {cause}\n    {linecache.getline(file, line).strip()}".strip()


def _parts(name: str) -> re.Match[str]:
    if not (found := CLASS_IN_FILE.fullmatch(name)):
        raise InputError(f'Name a class like "learner.py:QLearner", not "{name}".')
    return found


def _with_imports(path: Path, seen: set[Path]) -> Iterator[tuple[Path, str]]:
    seen.add(path)
    text = read_text(path, LARGEST_SOURCE)
    imported = re.findall(r"(?m)^\s*(?:from (\w+) import|import ([\w, ]+))", text)
    for name in re.findall(r"\w+", " ".join(map("".join, imported))):
        other = path.with_name(f"{name}.py")
        if other not in seen and name not in sys.stdlib_module_names and other.is_file():
            yield from _with_imports(other, seen)
    yield path, text


def _execute(source: NamedFile) -> ModuleType:
    *helpers, main = source.texts
    modules = {path: ModuleType(path.stem) for path in helpers} | {main: ModuleType(USERS_MODULE)}
    with _loading:
        if sum(frame.f_code is _execute.__code__ for frame, _ in traceback.walk_stack(None)) > 2:
            raise InputError(
                'It uses itself as it loads. Put that under if __name__ == "__main__".'
            )
        sys.modules.update({module.__name__: module for module in modules.values()})
        for path, module in modules.items():
            module.__file__, text = str(path), source.texts[path]
            linecache.cache[str(path)] = (len(text), None, text.splitlines(True), str(path))
            try:
                exec(compile(text, path, "exec"), vars(module))
            except SourceError:
                raise
            except (Exception, SystemExit) as error:
                raise SourceError(describe_error(error, None)) from None
    return modules[main]

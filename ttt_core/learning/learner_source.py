"""Loading a user's learner, which is a class or a name such as "learner.py:QLearner"."""

import hashlib
import inspect
import linecache
import re

from ttt_core.support.errors import InputError
from ttt_core.support.user_source import (
    CLASS_IN_FILE,
    NamedFile,
    SourceError,
    class_in,
    read_source,
)

METHODS = ("choose", "learn", "q_values")


class LearnerError(SourceError):
    """A learner has failed, or has given an answer that can't be used."""


def read_learner(learner: str) -> NamedFile:
    if not (parts := CLASS_IN_FILE.fullmatch(learner)) or parts["rest"]:
        raise InputError(f'Name a learner like "learner.py:QLearner", not "{learner}".')
    return read_source(learner)


def class_of(learner: type | str) -> type:
    """The learner's class. A file is executed again each time, so that runs share no state."""
    found = learner if isinstance(learner, type) else class_in(read_learner(learner), "learn")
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

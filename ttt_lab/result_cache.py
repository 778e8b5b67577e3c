"""A disk cache of training results. A result's key is a hash of everything that decides it.

A result is some arrays in a file of its own. It can always be worked out again, so a file that is
missing, damaged or impossible to write costs time and nothing else.
"""

import ast
import hashlib
import os
import shutil
import sys
import uuid
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from ttt_core.game.names import is_in_a_file
from ttt_core.learning.learner_source import read_learner
from ttt_core.learning.network_settings import AnySettings
from ttt_core.learning.settings import OPPONENTS, UNSAVED_PLAYER, game_of
from ttt_core.support.errors import InputError
from ttt_core.support.files import read_bytes
from ttt_core.support.project import PACKAGE
from ttt_core.support.threads import one_blas_thread, silently
from ttt_core.support.user_source import path_of, read_source
from ttt_core.support.version import LOADED_CORE, source_hash
from ttt_lab.support.named_files import files_named_in
from ttt_lab.support.project import CACHE, current_project

RUNS = Path(CACHE, "runs")
MOST_BYTES = 200_000_000  # beyond this, a build deletes the oldest results
SAMPLE_GAMES = 100

Arrays = Mapping[str, Any]


def key_for(what: str, settings: AnySettings) -> str | None:
    """None if a part comes from a cell, as a class or a function may read any variable there."""
    parts = [what, repr(settings), LOADED_CORE, installed_versions()]
    learner, game, opponent = settings.learner, settings.game, settings.opponent
    if not all(isinstance(part, str) for part in (learner, game, opponent)):
        return None
    if isinstance(learner, str) and learner:
        parts += [sample_of_play(settings), _code_of(learner), _data_of(learner)]
    if is_in_a_file(game):
        parts += [list(read_source(game).texts.values()), game_of(settings).rules_hash]
    if opponent not in (*OPPONENTS, UNSAVED_PLAYER):
        parts.append(hashlib.sha256(read_bytes(path_of(opponent, opponent))).hexdigest())
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:32]


def load(name: str | None) -> Arrays | None:
    if name is None:
        return None
    try:
        with np.load(current_project() / RUNS / f"{name}.npz") as stored:
            return dict(stored)
    except Exception:  # a damaged zip fails in many ways
        return None


def save(name: str | None, arrays: Arrays) -> None:
    # After an edit to the core, new workers run other code than the one that the name stands for.
    if name is None or source_hash(PACKAGE) != LOADED_CORE:
        return
    with suppress(InputError, OSError):
        folder = create_folder(current_project(), RUNS)
        draft = folder / f"{uuid.uuid4().hex}.npz"
        np.savez(draft, **arrays)
        draft.replace(folder / f"{name}.npz")


def create_folder(project: Path, folder: Path) -> Path:
    """A folder of the cache. Git ignores it, also in a project with no .gitignore of its own."""
    (project / folder).mkdir(parents=True, exist_ok=True)
    (project / CACHE / ".gitignore").write_text("*\n")
    return project / folder


def forget_all(project: Path) -> None:
    shutil.rmtree(project / RUNS, ignore_errors=True)


def forget_oldest(project: Path) -> None:
    with suppress(OSError):
        total = 0
        for path in sorted((project / RUNS).iterdir(), key=os.path.getmtime, reverse=True):
            total += path.stat().st_size
            if total > MOST_BYTES:
                path.unlink()


@cache
def installed_versions() -> list[str]:
    """Python's, and each package's, which is in the name of a folder."""
    folders = (Path(entry) for entry in sys.path)
    return [sys.version, *sorted({x.name for each in folders for x in each.glob("*.dist-info")})]


@one_blas_thread()
@silently()
def sample_of_play(settings: AnySettings, games: int = SAMPLE_GAMES) -> str:
    """A hash of what a learner learns from a few games. It shows what its source can't, such as a
    change in a package of the author's."""
    from ttt_core.learning.user_learner import TrainingSession  # it loads Numba

    session = TrainingSession(replace(settings, learning_rate=settings.learning_rate or 0.3))
    session.table()  # an unfinished learner is asked for its table first
    session.play(games, 0.3)
    return hashlib.sha256(session.table().tobytes()).hexdigest()


def _code_of(learner: str) -> list[str]:
    """Without its comments and layout, which can't change what it learns."""
    return [ast.dump(ast.parse(text)) for text in read_learner(learner).texts.values()]


def _data_of(learner: str) -> list[str]:
    files = files_named_in(read_learner(learner))
    return [hashlib.sha256(path.read_bytes()).hexdigest() for path in files]

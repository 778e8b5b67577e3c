"""The `@compiled` decorator: Numba, with a disk cache that can't serve old code.

Numba checks only a function's own file for changes, so a cached training loop would go on running
the old update rule after an edit. Here the cache's folder is named after all the package's source.
A study has a folder of its own, named after that and its own source.
"""

import hashlib
import os
import shutil
import tempfile
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import TypeVar, cast

import numba
import platformdirs

from ttt_core.support.project import PACKAGE

Function = TypeVar("Function", bound=Callable[..., object])


def compiled(function: Function) -> Function:
    """Compile a function that works on numbers and arrays. It may not create arrays itself."""
    home = Path(function.__code__.co_filename).parent
    folder = _cache_folder(PACKAGE if home.is_relative_to(PACKAGE) else home)
    previous = numba.config.CACHE_DIR
    numba.config.CACHE_DIR = str(folder or previous)  # Numba reads this while it decorates
    try:
        # Counting references to arrays (_nrt) would take most of the training time.
        decorate = numba.njit(
            cache=folder is not None, nogil=True, forceinline=True, error_model="numpy", _nrt=False
        )
        return cast(Function, decorate(function))
    finally:
        numba.config.CACHE_DIR = previous


@cache
def _cache_folder(home: Path) -> Path | None:
    """A writable folder for this very source, or None if there is none."""
    # Unlike rglob, os.walk carries on if another process removes an outdated cache meanwhile.
    folders = {Path(folder) for top in (PACKAGE, home) for folder, _, _ in os.walk(top)}
    sources = (folder for folder in folders if "__pycache__" not in folder.parts)
    paths = sorted(path for folder in sources for path in folder.glob("[!.]*.py"))
    source = b"".join(path.read_bytes() for path in paths)
    name = f"numba-{hashlib.sha256(source).hexdigest()[:16]}"
    beside_source = home / "__pycache__"
    for outdated in beside_source.glob("numba-*"):
        if outdated.name != name:
            shutil.rmtree(outdated, ignore_errors=True)
    for parent in (beside_source, platformdirs.user_cache_path("ttt_core")):
        try:
            (parent / name).mkdir(parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=parent / name).close()
        except OSError:
            continue
        return parent / name
    return None

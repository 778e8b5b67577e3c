"""The `@compiled` decorator: Numba, with a disk cache that never returns outdated code.

Numba checks only a function's own file for changes, so a cached training loop would go on running
the old update rule after an edit. Here the cache's folder is named after all the package's source.
Code outside the core has a separate folder, named after both the core's source and its own.
"""

import shutil
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import platformdirs
from numba.core.caching import FunctionCache

from ttt_core.support.files import can_write_in
from ttt_core.support.project import PACKAGE
from ttt_core.support.version import source_hash

Function = TypeVar("Function", bound=Callable[..., object])


def compiled(function: Function) -> Function:
    """Compile a function that works on numbers and arrays. It may not create arrays itself."""
    source_folder = Path(function.__code__.co_filename).parent
    folder = _cache_folder(PACKAGE if source_folder.is_relative_to(PACKAGE) else source_folder)
    dispatcher = numba.njit(
        function,
        nogil=True,
        forceinline=True,
        error_model="numpy",
        _nrt=False,  # counting references to arrays would take most of the training time
        no_cfunc_wrapper=True,  # or Numba would compile one more copy, for callers in C
    )
    if folder:
        previous, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(folder)
        try:
            dispatcher._cache = _TolerantCache(function)  # as `cache=True` would set Numba's own
        finally:
            numba.config.CACHE_DIR = previous
    return cast(Function, dispatcher)


class _TolerantCache(FunctionCache):  # type: ignore[misc]
    """Compiles again where Numba's cache would raise, as after a full disk or a power cut."""

    def load_overload(self, *arguments: Any) -> Any:
        return self._or_clear_cache(super().load_overload, *arguments)

    def save_overload(self, *arguments: Any) -> None:
        self._or_clear_cache(super().save_overload, *arguments)

    def _or_clear_cache(self, step: Callable[..., Any], *arguments: Any) -> Any:
        try:
            return step(*arguments)
        except Exception:  # a damaged pickle can raise anything
            with suppress(OSError):
                self.flush()
            return None


@cache
def _cache_folder(source_folder: Path) -> Path | None:
    """A writable folder for this version of the source, or None if there is none."""
    name = f"numba-{source_hash(PACKAGE, source_folder)}"
    beside_source = source_folder / "__pycache__"
    for outdated in beside_source.glob("numba-*"):
        if outdated.name != name:
            shutil.rmtree(outdated, ignore_errors=True)
    parents = (beside_source, platformdirs.user_cache_path("ttt_core"))
    return next(filter(can_write_in, (parent / name for parent in parents)), None)

"""The .npz files in which learners are kept. docs/files.md describes the format."""

import io
import zipfile
from collections.abc import Callable, Collection, Mapping
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.lib.npyio import NpzFile

from ttt_core.support.errors import InputError
from ttt_core.support.files import LARGEST_FILE
from ttt_core.support.written import write_outputs

Loaded = TypeVar("Loaded")


class Kind(NamedTuple):
    newest_format: int
    description: str  # what to say if such a file is given to the wrong function


KINDS = {  # another package may bring a longer list
    "q-matrix": Kind(2, "a tic-tac-toe agent or one of another board game, for ttt.load_agent"),
    "q-network": Kind(2, "a tic-tac-toe agent or one of another board game, for ttt.load_agent"),
}
LARGEST_WITH_GAME = 500_000_000  # bytes when unpacked, of a file that lists its agent's game


def write_archive(
    path: str | PathLike[str], kind: str, known: Mapping[str, Kind] = KINDS, /, **arrays: Any
) -> None:
    """The training is done by now, so a file in the way is kept as a copy, and doesn't stop us."""
    archive = io.BytesIO()
    arrays = {"format_version": known[kind].newest_format, "kind": kind, **arrays}
    np.savez_compressed(archive, **arrays)
    write_outputs({Path(path): archive.getvalue()})


def read_archive(
    path: str | PathLike[str],
    noun: str,
    kinds: Collection[str],
    parse: Callable[[NpzFile], Loaded],
    if_foreign: str = "",
    content: bytes | None = None,
    known: Mapping[str, Kind] = KINDS,
) -> Loaded:
    """Check the file, and hand its arrays to `parse`. Nothing in it is ever run.

    With `content`, as from a zip, the path only names it.
    """

    def source() -> Any:
        return path if content is None else io.BytesIO(content)

    try:
        with zipfile.ZipFile(source()) as archive:
            largest = LARGEST_WITH_GAME if "child.npy" in archive.namelist() else LARGEST_FILE
            if sum(member.file_size for member in archive.infolist()) > largest:
                raise InputError(f"it is far larger than any {noun}.")
        with np.load(source(), allow_pickle=False) as stored:
            if "format_version" not in stored:
                raise InputError(f"it is another program's file. {if_foreign}".strip())
            _check(int(stored["format_version"]), str(stored.get("kind")), kinds, known)
            return parse(stored)
    except InputError as error:
        reason = str(error)
    except Exception as error:  # zipfile, zlib, NumPy and json each fail in ways of their own
        strerror = getattr(error, "strerror", None)
        reason = f"{strerror}." if strerror else f"it is damaged, or it is no {noun} file."
    raise InputError(f"Can't load the {noun} {path}: {reason}")


def _check(version: int, kind: str, wanted: Collection[str], known: Mapping[str, Kind]) -> None:
    if kind not in known:
        raise InputError(
            f"this function reads no agents of the kind {kind[:40]!r}. "
            "The manual's page on files says which function reads each kind."
        )
    newest, description = known[kind]
    if version > newest:
        raise InputError(f"a newer release wrote it (format {version}). Upgrade to read it.")
    if kind not in wanted:
        raise InputError(f"it is {description}.")

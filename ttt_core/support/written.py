"""Protecting users' files: we replace or delete only what we wrote and nobody has changed.

Each folder that we write into has a hidden record with the checksums of what we wrote there.
Any other file in our way makes `check_replaceable` stop the work, or `write_outputs` keep a copy.
"""

import filecmp
import hashlib
import itertools
import os
import shutil
import sys
from collections.abc import Collection, Mapping
from contextlib import suppress
from pathlib import Path

from ttt_core.support.errors import InputError
from ttt_core.support.files import write_files, writing
from ttt_core.support.interrupts import uninterrupted

RECORD = ".ttt_written"  # a line for each file: its checksum, a space and its name
COPIES = "replaced"  # the folder, beside a file, in which its earlier content is kept
LARGEST_OUTPUT = 1_000_000_000  # bytes; a larger file is not worth reading to see if it is ours


def check_replaceable(path: Path) -> None:
    """Raise if writing here would lose a user's file. Call it before starting long work."""
    _check_is_file(path)
    if not _would_be_lost(path):
        return
    if path.name in written_in(path.parent):
        reason = "has changed since ttt wrote it"
    else:
        reason = "is there already, and ttt has no record of writing it"
    raise InputError(f"{path} {reason}. Choose another name, or move that file away.")


def write_outputs(contents: Mapping[Path, bytes]) -> None:
    """Write all the files or none. Keep a copy of any existing file that is not ours."""
    copies = []
    for path, content in contents.items():
        _check_is_file(path)
        if _would_be_lost(path) and _checksum_of(path) != _checksum(content):
            copies.append(keep_copy(path))
    with uninterrupted():
        write_files(contents)
        for path, content in contents.items():
            _add_to_record(path, content)
    for folder in dict.fromkeys(copy.parent for copy in copies):
        names = [copy.name for copy in copies if copy.parent == folder]
        shown = ", ".join(names[:3])
        if len(names) > 3:
            shown += f" and {len(names) - 3} more"
        print(
            f"Note: ttt replaced what you may have written or changed, so {folder} has a copy "
            f"of {shown}.",
            file=sys.stderr,
        )


def remove_output(path: Path) -> None:
    """Delete the file if it is ours, and otherwise leave it."""
    if is_ours(path):
        path.unlink()


def keep_copy(path: Path) -> Path:
    """Copy a file into the folder for replaced ones, unless it has such a copy already."""
    copy = path.parent / COPIES / path.name
    with writing(copy):
        for number in itertools.count(2):
            if not os.path.lexists(copy):
                copy.parent.mkdir(exist_ok=True)
                shutil.copy2(path, copy)
                break
            if filecmp.cmp(path, copy, shallow=False):
                break
            copy = copy.with_stem(f"{path.stem}-{number}")
    return copy


def is_ours(path: Path) -> bool:
    """Whether we wrote this file, and nobody has changed it since."""
    lines = _read_record(path.parent)
    checksums = [checksum for checksum, name in lines if _is_same_name(path, name)]
    return bool(checksums) and _checksum_of(path) in checksums


def written_in(folder: Path) -> list[str]:
    """The names of the files that we have written there. They may have changed or gone since."""
    return sorted({name for _, name in _read_record(folder)})


def tidy_record(folder: Path, without: Collection[str] = ()) -> None:
    """Keep only the last line for each name. No other process may be writing into the folder."""
    latest = {name: checksum for checksum, name in _read_record(folder) if name not in without}
    if latest:
        lines = (_line(latest[name], name) for name in sorted(latest))
        write_files({folder / RECORD: b"".join(lines)})
    elif (folder / RECORD).is_file():
        (folder / RECORD).unlink()


def _check_is_file(path: Path) -> None:
    with writing(path):
        if path.exists() and not path.is_file():
            raise InputError(f"Can't write {path}: it is a folder or a device.")


def _would_be_lost(path: Path) -> bool:
    """An empty file, such as a temporary one that was made for us, has nothing to lose."""
    return path.is_file() and path.stat().st_size > 0 and not is_ours(path)


def _is_same_name(path: Path, name: str) -> bool:
    """Some file systems ignore the case of names."""
    if name.casefold() != path.name.casefold():
        return False
    other = path.parent / name
    return path.exists() and other.exists() and path.samefile(other)


def _checksum(content: bytes) -> str:
    """Line ends don't count, since Git changes them in a clone on Windows."""
    return hashlib.sha256(content.replace(b"\r\n", b"\n")).hexdigest()


def _checksum_of(path: Path) -> str | None:
    with suppress(OSError):
        if path.is_file() and path.stat().st_size <= LARGEST_OUTPUT:
            return _checksum(path.read_bytes())
    return None


def _line(checksum: str, name: str) -> bytes:
    return f"{checksum} {name}\n".encode(errors="replace")


def _read_record(folder: Path) -> list[tuple[str, str]]:
    """A missing or damaged record is safe: its files then count as the user's."""
    try:
        text = (folder / RECORD).read_text(encoding="utf-8-sig", errors="replace")
    except OSError:
        return []
    lines = (line.partition(" ") for line in text.split("\n"))
    return [
        (checksum, name)
        for checksum, _, name in lines
        if len(checksum) == 64 and name and Path(name).name == name
    ]


def _add_to_record(path: Path, content: bytes) -> None:
    """Appending needs no lock, so parallel jobs can save into one folder."""
    with suppress(OSError), (path.parent / RECORD).open("ab", buffering=0) as record:
        record.write(_line(_checksum(content), path.name))

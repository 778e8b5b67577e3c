"""Folders and zips as lists of files. A zip is read in memory, so its names reach no disk."""

import io
import os
import re
import stat
import struct
import unicodedata
import zipfile
import zlib
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import takewhile
from pathlib import Path, PurePosixPath
from typing import IO

from ttt_core.support.errors import InputError
from ttt_core.support.files import LARGEST_FILE, read_bytes
from ttt_lab.grading.foreign.containers import unpacked
from ttt_lab.grading.foreign.rows import at_most
from ttt_lab.support.errors import error_context

LARGEST_ZIP = 100_000_000  # bytes, for one inside another
MOST_UNPACKED = 500_000_000  # bytes, for one student
MOST_FILES = 200_000
DEEPEST = 4  # zips within zips
DEBRIS = re.compile(
    r"(?i)\.[^.].*|~\$.*|__macosx|__pycache__|thumbs\.db|desktop\.ini|icon\r|venv|site-packages"
    r"|node_modules|\$recycle\.bin|.*:zone\.identifier"
)
UNICODE_PATH = 0x7075  # the extra field in which WinRAR, WinZip and 7-Zip put a name


@dataclass(frozen=True)
class File:
    """One with no name stands for the folder that it is in, which may be empty."""

    parts: tuple[str, ...]  # its path from the folder in hand
    path: str  # from what was typed, through any zips
    size: int
    read: Callable[[int], bytes]  # takes the most bytes that are wanted
    depth: int = 0  # the zips around it
    crc: int | None = None  # as its zip lists it

    @property
    def name(self) -> str:
        return self.parts[-1]

    @property
    def suffix(self) -> str:
        return PurePosixPath(self.name).suffix.lower()


@dataclass(frozen=True)
class Item:
    """A file or a folder, as a listing shows it."""

    name: str
    path: str
    files: list[File]  # the file itself, or all that is below the folder
    is_folder: bool

    @property
    def suffix(self) -> str:
        return "" if self.is_folder else self.files[0].suffix

    @property
    def stem(self) -> str:
        return self.name if self.is_folder else PurePosixPath(self.name).stem

    @property
    def parent(self) -> str:
        return self.path.rpartition("/")[0]

    def opened(self) -> "Item":
        """A zip as a folder. Anything else stays as it is."""
        if self.suffix != ".zip":
            return self
        return Item(self.stem, self.path, Budget().open(self.files[0]), is_folder=True)

    def inside(self) -> list["Item"]:
        """What a folder lists, in the order of the names."""
        groups: dict[tuple[str, bool], list[File]] = {}
        for file in self.files if self.is_folder else []:
            if is_folder := len(file.parts) > 1:
                name, file = file.parts[0], replace(file, parts=file.parts[1:])
            else:
                name = file.name
            if name:
                groups.setdefault((name, is_folder), []).append(file)
        return [
            Item(name, f"{self.path}/{name}", files, is_folder)
            for (name, is_folder), files in sorted(groups.items())
        ]


class Budget:
    """All reading for one student goes through one of these, however the zips are nested."""

    def __init__(self) -> None:
        self._spent = 0

    def read(self, file: File, largest: int = LARGEST_FILE) -> bytes:
        with error_context(file.name):
            at_most(file.size, largest, "bytes")
            self._spent += file.size + 1000  # so that empty files count too
            at_most(self._spent, MOST_UNPACKED, "bytes unpacked for one student")
            return file.read(largest)

    def open(self, file: File) -> list[File]:
        """The files in a zip."""
        with error_context(file.name):
            at_most(file.depth + 1, DEEPEST, "zips within each other")
        is_on_disk = not file.depth  # and so may be of any size
        source = Path(file.path) if is_on_disk else io.BytesIO(self.read(file, LARGEST_ZIP))
        with error_context(file.name):
            members = _members(source, file)
        if not is_on_disk:
            self._spent += 1000 * len(members)
        return members


def item_at(given: str) -> Item:
    """A file or a folder on disk."""
    path, given = Path(given), given.replace(os.sep, "/").rstrip("/") or "/"
    if path.is_dir():
        return Item(path.resolve().name, given, _in_folder(given), is_folder=True)
    return Item(path.name, given, [_on_disk(given, (path.name or given,))], is_folder=False)


def _on_disk(path: str, parts: tuple[str, ...]) -> File:
    try:
        size = Path(path).stat().st_size
    except OSError:  # reading it will say why
        size = 0
    return File(parts, path, size, partial(read_bytes, Path(path)))


def _folder(top: str, parts: tuple[str, ...]) -> File:
    return File((*parts, ""), "/".join([top, *parts]), 0, lambda _: b"")


def _in_folder(top: str) -> list[File]:
    """Links are not followed: one that a student sent could lead to anyone's files."""
    found = []
    for folder, inner, names in os.walk(top):
        here = Path(folder).relative_to(top).parts
        inner[:] = sorted(name for name in inner if not DEBRIS.fullmatch(name))
        found += [_folder(top, (*here, name)) for name in inner]
        for name in sorted(name for name in names if not DEBRIS.fullmatch(name)):
            path = Path(folder, name)
            if os.path.isfile(path) and not path.is_symlink():  # noqa: PTH113 (never raises)
                found.append(_on_disk("/".join([top, *here, name]), (*here, name)))
        with error_context(top):
            at_most(len(found), MOST_FILES, "files")
    return found


def _members(source: Path | IO[bytes], outer: File) -> list[File]:
    try:
        archive = zipfile.ZipFile(source)  # it stays open for as long as any of its files is held
    except OSError as error:
        raise InputError(f"Can't read it: {error.strerror or 'it is damaged'}.") from None
    except Exception:  # zipfile fails in many ways
        raise InputError("It is damaged, or is no zip. Was its upload cut short?") from None
    at_most(len(archive.infolist()), MOST_FILES, "files")
    found = []
    for member in archive.infolist():
        name = _name_of(member)
        parts = tuple(part for part in re.split(r"[/\\]", name) if part not in ("", ".", ".."))
        kept = tuple(takewhile(lambda part: not DEBRIS.fullmatch(part), parts))
        if parts and kept == parts and not name.endswith(("/", "\\")):
            if stat.S_ISLNK(member.external_attr >> 16):
                found.append(_folder(outer.path, parts[:-1]))
            else:
                read = partial(lambda each, _: unpacked(archive, each), member)
                path = "/".join([outer.path, *parts])
                found.append(File(parts, path, member.file_size, read, outer.depth + 1, member.CRC))
        elif kept:
            found.append(_folder(outer.path, kept))
    return found


def _name_of(member: zipfile.ZipInfo) -> str:
    """The same on every version of Python, though they read a name's extra field differently.

    Macs write UTF-8 without the flag that says so, and keep accents apart from their letters.
    """
    name = member.orig_filename
    if not member.flag_bits & 0x800:
        stored = name.encode("cp437")
        with suppress(UnicodeDecodeError):
            name = (_unicode_path(member.extra, stored) or stored).decode()
    return unicodedata.normalize("NFC", name.partition("\0")[0])


def _unicode_path(extra: bytes, stored: bytes) -> bytes:
    """The field has a version and the stored name's checksum, and then the name in UTF-8."""
    while len(extra) >= 4:
        kind, size = struct.unpack_from("<HH", extra)
        field, extra = extra[4 : 4 + size], extra[4 + size :]
        if kind == UNICODE_PATH and field[:5] == struct.pack("<BL", 1, zlib.crc32(stored)):
            return field[5:]
    return b""

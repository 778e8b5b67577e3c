"""Folders and zips as lists of files. A zip is read in memory, so its names reach no disk."""

import io
import os
import re
import stat
import unicodedata
import zipfile
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO

from ttt_core.support.errors import InputError, blaming
from ttt_core.support.files import LARGEST_FILE, read_bytes
from ttt_lab.grading.foreign.containers import unpacked
from ttt_lab.grading.foreign.rows import at_most

LARGEST_ZIP = 100_000_000  # bytes, for one inside another
MOST_UNPACKED = 500_000_000  # bytes, for one student
MOST_FILES = 200_000
DEEPEST = 4  # zips within zips
DEBRIS = re.compile(
    r"(?i)\.[^.].*|~\$.*|__macosx|__pycache__|thumbs\.db|desktop\.ini|icon\r|venv|site-packages"
    r"|node_modules|\$recycle\.bin|.*:zone\.identifier"
)


@dataclass(frozen=True)
class File:
    parts: tuple[str, ...]  # its path from the folder in hand
    path: str  # from what was typed, through any zips
    size: int
    read: Callable[[int], bytes]  # takes the most bytes that are wanted
    depth: int = 0  # the zips around it
    checksum: int | None = None  # the CRC-32 that its zip states

    @property
    def name(self) -> str:
        return self.parts[-1]

    @property
    def suffix(self) -> str:
        return PurePosixPath(self.name).suffix.lower()

    @property
    def folder(self) -> str:
        """The path of the folder in hand."""
        return self.path.removesuffix("/".join(self.parts)).removesuffix("/")

    def below(self, levels: int) -> "File":
        return replace(self, parts=self.parts[levels:])


class Budget:
    """All reading for one student goes through one of these, however the zips are nested."""

    def __init__(self) -> None:
        self._spent = 0

    def read(self, file: File, largest: int = LARGEST_FILE) -> bytes:
        with blaming(file.name):
            at_most(file.size, largest, "bytes")
            self._spent += file.size + 1000  # so that empty files count too
            at_most(self._spent, MOST_UNPACKED, "bytes unpacked for one student")
            return file.read(largest)

    def open(self, file: File) -> list[File]:
        """The files in a zip."""
        with blaming(file.name):
            at_most(file.depth + 1, DEEPEST, "zips within each other")
        is_on_disk = not file.depth  # and so may be of any size
        source = Path(file.path) if is_on_disk else io.BytesIO(self.read(file, LARGEST_ZIP))
        with blaming(file.name):
            members = _members(source, file)
        self._spent += 1000 * len(members) * bool(file.depth)
        return members


def on_disk(path: str, parts: tuple[str, ...]) -> File:
    try:
        size = Path(path).stat().st_size
    except OSError:  # reading it will say why
        size = 0
    return File(parts, path, size, partial(read_bytes, Path(path)))


def in_folder(top: str) -> list[File]:
    """Links are not followed: one that a student sent could lead to anyone's files."""
    found = []
    for folder, inner, names in os.walk(top):
        inner[:] = sorted(name for name in inner if not DEBRIS.fullmatch(name))
        for path in (Path(folder, name) for name in sorted(names) if not DEBRIS.fullmatch(name)):
            if path.is_file() and not path.is_symlink():
                parts = path.relative_to(top).parts
                found.append(on_disk("/".join([top.rstrip("/\\"), *parts]), parts))
        with blaming(top):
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
        is_file = not name.endswith(("/", "\\")) and not stat.S_ISLNK(member.external_attr >> 16)
        if is_file and parts and not any(map(DEBRIS.fullmatch, parts)):
            read = partial(lambda each, _: unpacked(archive, each), member)
            path = "/".join([outer.path, *parts])
            found.append(File(parts, path, member.file_size, read, outer.depth + 1, member.CRC))
    return found


def _name_of(member: zipfile.ZipInfo) -> str:
    """Macs write UTF-8 without the flag that says so, and keep accents apart from their letters."""
    name = member.filename
    if not name.isascii() and not member.flag_bits & 0x800:
        meant = name.encode("cp437").decode(errors="replace")
        name = name if "\ufffd" in meant else meant
    return unicodedata.normalize("NFC", name)

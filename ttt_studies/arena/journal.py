"""A file that only grows, by a line of JSON at a time. Its first line says what it holds."""

import json
import os
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from tqdm import tqdm

from ttt_core.support.errors import InputError
from ttt_core.support.files import writing
from ttt_core.support.rules import Rule, whole
from ttt_lab.support.errors import error_context

FORMAT_VERSION = 1
LONGEST_LINE = 100_000  # bytes; more than the longest duel takes
Entry = dict[str, Any]


class Journal:
    def __init__(self, path: Path, kind: str, mode: int = 0o666) -> None:
        self.path, self._kind = path, kind
        self.notes: list[str] = []
        self._size = 0  # as we have left it
        with writing(path):
            self._file = open(path, "a+b", 0, opener=partial(os.open, mode=mode))  # noqa: SIM115

    def resume(self, about: Entry, take: Callable[[Entry], None]) -> None:
        """Hand over each entry, and get ready for more. A file that is refused stays as it is."""
        heading = {"format_version": FORMAT_VERSION, "kind": self._kind} | about
        is_new, kept, last = True, 0, b"\n"
        with self.path.open("rb") as file:
            lines = iter(partial(file.readline, LONGEST_LINE), b"")
            bar = tqdm(lines, unit=" lines", delay=1, leave=False, disable=None)
            for number, line in enumerate(bar, 1):
                entry = _parsed(line)
                is_cut = entry is None and _stops_short(line) and not file.peek()
                if is_cut and (not is_new or _encoded(heading).startswith(line)):
                    self.notes.append(f"{self.path}, line {number}, was half written: dropped it.")
                    break
                kept, last = kept + len(line), line
                if line.strip():
                    with error_context(f"{self.path}, line {number}"):
                        (partial(_check_heading, heading) if is_new else take)(_whole(entry))
                    is_new = False
        with writing(self.path):
            self._size = self._file.truncate(kept)
        missing = b"" if last.endswith(b"\n") else b"\n"
        if is_new:
            missing += _encoded(heading)
        self._write(missing)

    def append(self, entry: Entry) -> None:
        """Once this returns, the entry outlives the process. After `sync`, a power cut too."""
        self._write(_encoded(entry))

    def sync(self) -> None:
        with writing(self.path):
            os.fsync(self._file.fileno())

    def close(self) -> None:
        self._file.close()

    def _write(self, data: bytes) -> None:
        with writing(self.path):
            ours = os.fstat(self._file.fileno())
            is_there = self.path.exists() and os.path.samestat(ours, self.path.stat())
            if not is_there or ours.st_size != self._size:
                raise InputError(
                    f"{self.path} was changed or moved while the server ran, so the server has "
                    "stopped. The same command goes on from the file as it is now."
                )
            size = self._size + len(data)
            try:
                while data:  # once, unless the disk fills up
                    data = data[self._file.write(data) :]
            except OSError:
                self._file.truncate(self._size)
                raise
            self._size = size


def checked(entry: Entry, rules: Mapping[str, Rule]) -> Entry:
    """Only the keys that have rules."""
    return {key: rule.check(key, entry.get(key)) for key, rule in rules.items()}


def _encoded(entry: Entry) -> bytes:
    return json.dumps(entry).encode() + b"\n"


def _parsed(line: bytes) -> Entry | None:
    with suppress(ValueError, RecursionError):
        if isinstance(entry := json.loads(line.decode("utf-8-sig")), dict):
            return entry
    return None


def _stops_short(line: bytes) -> bool:
    """Unlike a last line with a typo, which its author will want to mend."""
    is_closed = line.rstrip().endswith(b"}") and line.count(b"{") <= line.count(b"}")
    return not (is_closed or line.endswith(b"\n"))


def _whole(entry: Entry | None) -> Entry:
    if entry is None:
        raise InputError("this is not one JSON object in UTF-8. Mend the line, or remove it.")
    return entry


def _check_heading(wanted: Entry, found: Entry) -> None:
    if found.get("kind") != wanted["kind"]:
        raise InputError(f"this is not the first line of an {wanted['kind']} file.")
    version = whole(1, 10**6).check("format_version", found.get("format_version"))
    if version > FORMAT_VERSION:
        raise InputError(f"it has format {version}, which needs a newer release.")
    for key in wanted:
        if found.get(key) != wanted[key]:
            raise InputError(
                f"these records are for the {key} {found.get(key)!r:.40}, not {wanted[key]!r}. "
                "Give another --folder."
            )

"""Reading text as editors save it, and writing files atomically."""

import os
import uuid
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import partial
from itertools import islice
from pathlib import Path

from ttt_core.support.errors import InputError
from ttt_core.support.interrupts import uninterrupted

LARGEST_FILE = 50_000_000  # bytes
CHUNK_SIZE = 2**16
_written: ContextVar[list[Path]] = ContextVar("written")


def read_bytes(path: Path, largest: int = LARGEST_FILE) -> bytes:
    try:
        with path.open("rb") as file:
            chunks = iter(partial(file.read, CHUNK_SIZE), b"")
            data = b"".join(islice(chunks, largest // CHUNK_SIZE + 1))
    except OSError as error:
        raise InputError(f"Can't read {path}: {error.strerror}.") from None
    if len(data) > largest:
        raise InputError(f"{path.name} is larger than the limit of {largest:,} bytes.")
    return data


def decoded(data: bytes, errors: str = "strict") -> str:
    """UTF-8 text, or UTF-16 if a byte order mark says so. Its lines end in \\n."""
    import webencodings  # not at the top: `make clean` runs with nothing installed

    text: str = webencodings.decode(data, "utf-8", errors)[0]
    return text.replace("\r\n", "\n").replace("\r", "\n")


def read_text(path: Path, largest: int = LARGEST_FILE, errors: str = "strict") -> str:
    data = read_bytes(path, largest)
    try:
        return decoded(data, errors)
    except UnicodeDecodeError as error:
        # Guessing a legacy code page could misspell the author's name without a word.
        line = error.object.count(b"\n", 0, error.start) + 1
        raise InputError(f"{path.name}, line {line}: not UTF-8 text. Save it as UTF-8.") from None


def write_files(contents: Mapping[Path, bytes]) -> None:
    """Write all the contents to temporary files, and then rename those in the order given.

    It replaces whatever is there. In a user's folder, use `written.write_outputs`.
    """
    temporaries = {path: path.parent / f".{uuid.uuid4().hex}.partial" for path in contents}
    try:
        for path, temporary in temporaries.items():
            with writing(path):
                path.parent.mkdir(parents=True, exist_ok=True)
                with temporary.open("wb") as file:
                    file.write(contents[path])
                    file.flush()
                    os.fsync(file.fileno())  # some disks report only now that they are full
        with uninterrupted():
            for path, temporary in temporaries.items():
                with writing(path):
                    temporary.replace(path)
                _written.get([]).append(path)
    finally:
        for temporary in temporaries.values():
            with suppress(OSError):
                temporary.unlink()


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Turn an OSError into an InputError with the file's name, which a full disk's error lacks."""
    try:
        yield
    except OSError as error:
        hint = " Close any program that has it open." if isinstance(error, PermissionError) else ""
        raise InputError(f"Can't write {path}: {error.strerror}.{hint}") from None


@contextmanager
def noting_writes(paths: list[Path]) -> Iterator[None]:
    """Within the block, append to `paths` each file that `write_files` writes."""
    token = _written.set(paths)
    try:
        yield
    finally:
        _written.reset(token)


def can_write_in(folder: Path) -> bool:
    """Try to write. On Windows, os.access accepts any folder, and tempfile then retries forever."""
    probe = folder / f".{uuid.uuid4().hex}.partial"
    try:
        folder.mkdir(parents=True, exist_ok=True)
        probe.touch()
        probe.unlink()
    except OSError:
        return False
    return True

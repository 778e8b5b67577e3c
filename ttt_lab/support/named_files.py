"""The data that a user's code reads, as far as its source shows."""

import re
from contextlib import suppress
from pathlib import Path

from ttt_core.support.user_source import NamedFile


def files_named_in(source: NamedFile) -> list[Path]:
    """The files, and the folders' files, that a user's code names in quotes."""
    found: list[Path] = []
    for path, text in source.texts.items():
        for name in sorted(set(re.findall(r"""["']([^"'\n]*\w)["']""", text))):
            with suppress(OSError, ValueError):  # most of those texts are not names
                named = path.parent / name
                found += filter(Path.is_file, [named, *sorted(named.glob("*"))])
    return found

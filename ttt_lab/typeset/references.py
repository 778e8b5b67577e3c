"""The sources that a report cites, out of all those in its .bib files."""

from collections.abc import Sequence
from difflib import get_close_matches
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from ttt_core.support.errors import InputError
from ttt_lab.typeset.blocks import Block

if TYPE_CHECKING:
    from ttt_lab.typeset.bibtex import Entry

BIBLIOGRAPHY = "references.bib"


class References:
    """It reads the files, and imports what reads them, only once something is cited."""

    def __init__(self, paths: Sequence[Path]) -> None:
        self.paths = [Path(path) for path in paths]
        self.cited: dict[str, int] = {}  # from each key to its number

    @cached_property
    def entries(self) -> "dict[str, Entry]":
        from ttt_lab.typeset.bibtex import read_entries

        return read_entries(self.paths)

    def cite(self, keys: list[str]) -> list[int]:
        """Put all these sources on the list, or none, and return their numbers."""
        if unknown := [key for key in keys if key not in self.entries]:
            raise InputError(self._unknown(unknown[0]))
        return [self.cited.setdefault(key, len(self.cited) + 1) for key in keys]

    def listed(self) -> list[Block]:
        """A paragraph for each cited source, in the order of their numbers."""
        if not self.cited:
            return []
        from ttt_lab.typeset.ieee import formatted

        entries = [self.entries[key] for key in self.cited]
        return [Block(formatted(entry), entry.place) for entry in entries]

    def _unknown(self, key: str) -> str:
        as_text = rf"If it is no citation, write \[@{key}]."
        if not self.paths:
            return f"[@{key}] cites a source, but there is no {BIBLIOGRAPHY} to list it. {as_text}"
        known = {name.lower(): name for name in self.entries}
        nearest = get_close_matches(key.lower(), known, n=1, cutoff=0)
        hint = f"The nearest is {known[nearest[0]]}." if nearest else "It has no entries."
        files = " or ".join(path.name for path in self.paths)
        return f"There is no key {key} in {files}. {hint} {as_text}"

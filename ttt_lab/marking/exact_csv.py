"""Someone else's CSV file, in which some cells are replaced and every other byte stays."""

import codecs
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import webencodings

from ttt_core.support.errors import InputError

KEEP_BYTES = "surrogateescape"  # a file in an old code page comes back as it was, unread
MARKS = (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)


class Cell(NamedTuple):
    text: str
    start: int  # where it lies in the file's text, with any quotes
    end: int


@dataclass(frozen=True)
class ExactCsv:
    text: str
    encoding: str
    byte_order_mark: bytes

    @classmethod
    def of(cls, data: bytes) -> "ExactCsv":
        try:
            text, encoding = webencodings.decode(data, "utf-8", KEEP_BYTES)
        except UnicodeDecodeError:
            raise InputError("It is damaged. Export it again.") from None
        return cls(text, encoding.name, next(filter(data.startswith, MARKS), b""))

    def rows(self, separator: str) -> list[list[Cell]]:
        sign = re.escape(separator)
        in_quotes, bare = r' *"(?P<quoted>(?:[^"]++|"")*+)" *', rf"[^{sign}\r\n]*"
        cell = re.compile(rf"(?P<cell>{in_quotes}|{bare})(?P<end>{sign}|[\r\n]+|\Z)")
        rows: list[list[Cell]] = [[]]
        for match in cell.finditer(self.text):
            quoted = match["quoted"]
            text = match["cell"] if quoted is None else quoted.replace('""', '"')
            rows[-1].append(Cell(text.strip(), *match.span("cell")))
            if match["end"] != separator:
                rows.append([])
        return [row for row in rows if any(each.text for each in row)]

    def with_cells(self, replaced: Mapping[Cell, str]) -> bytes:
        """The new texts are written as they are given, so they bring their own quotes."""
        pieces, done = [], 0
        for cell in sorted(replaced, key=lambda cell: cell.start):
            pieces += [self.text[done : cell.start], replaced[cell]]
            done = cell.end
        text = "".join([*pieces, self.text[done:]])
        return self.byte_order_mark + text.encode(self.encoding, KEEP_BYTES)

"""The checksums at the end of a row. Each goes by its column's name, so columns may move."""

import base64
import hashlib
import re
import unicodedata
from collections.abc import Mapping
from functools import lru_cache

PREFIX = "h3-"  # of the cell with a row's checksums, which has a key before each of them
KEY_WIDTH, WIDTH = 6, 4  # characters
IN_FORMAT_2 = (  # such gradebooks have no keys, but a checksum for each of these in turn
    "student", "id", "late", "author", "file", "rank", "seats", "score", "score_low", "score_high",
    "as_x", "as_o", "verdict", "gamble", "blunders", "games_trained", "seed", "learner", "check",
    "verified", "verification", "changed_files", "ten_games", "ten_games_minutes", "attempt",
    "network_score", "fingerprint", "same_play_as", "common_play", "team", "reading", "conventions",
    "notes", "error", "submission", "standing", "verified_files",
)  # fmt: skip
NUMBER = re.compile(r"-?\d+([.,]\d+)?([eE][+-]\d\d?)?")


def as_cell(checksums: Mapping[str, str]) -> str:
    pairs = sorted(key + checksum for key, checksum in checksums.items() if checksum != BLANK)
    return PREFIX + "".join(pairs)


@lru_cache(maxsize=8)
def checksums_in(cell: str) -> dict[str, str] | None:
    """By the keys of their columns. None unless we wrote the cell."""
    if re.fullmatch(rf"{PREFIX}([a-z2-7]{{{KEY_WIDTH + WIDTH}}})*", cell):
        return dict(re.findall(rf"(.{{{KEY_WIDTH}}})(.{{{WIDTH}}})", cell.removeprefix(PREFIX)))
    if re.fullmatch(rf"[a-z2-7_]{{{WIDTH * len(IN_FORMAT_2)}}}", cell):
        return dict(zip(map(column_key, IN_FORMAT_2), re.findall("." * WIDTH, cell), strict=True))
    return None


def plain(cell: str) -> str:
    """Without the apostrophe that marks text, and with each accent joined to its letter."""
    return unicodedata.normalize("NFC", cell.strip().removeprefix("'"))


def checksum_of(cell: str) -> str:
    """The same for all the ways in which a spreadsheet may save the cell."""
    text = " ".join(plain(cell).split())
    if NUMBER.fullmatch(text):
        text = repr(float(text.replace(",", ".")))
    return _hash(text)[:WIDTH]


def column_key(column: str) -> str:
    return _hash(column)[:KEY_WIDTH]


@lru_cache(maxsize=4096)
def _hash(text: str) -> str:
    digest = hashlib.sha256(text.encode(errors="replace")).digest()
    return base64.b32encode(digest[:5]).decode().lower()


BLANK = checksum_of("")  # it is left out of a row's checksums

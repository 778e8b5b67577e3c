"""Reading .bib files as people save them. bibtexparser finds the entries and their fields."""

import logging
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from bibtexparser import model
from bibtexparser.entrypoint import parse_string

from ttt_core.support.errors import InputError
from ttt_core.support.files import read_text

# Many people comment an entry or a field out with %, which BibTeX itself doesn't know.
COMMENT_LINE = re.compile(r"(?m)^[ \t]*%.*")
COMMENT = re.compile(r"%.*")
UNOPENED = re.compile(r"(?m)^[ \t]*(@[A-Za-z]+)")
WORD = re.compile(r"[\w:.+-]+")
BRACKET = re.compile(r'\\.|[{}"]')

# It would log each fault that we raise.
logging.getLogger("bibtexparser").setLevel(logging.ERROR)


@dataclass(frozen=True)
class Entry:
    key: str
    kind: str
    fields: dict[str, str]  # still in TeX
    place: str  # such as "references.bib, line 7"


def read_entries(paths: Sequence[Path]) -> dict[str, Entry]:
    """The entries of all the files, by key."""
    entries: dict[str, Entry] = {}
    strings: dict[str, str] = {}
    for path in dict.fromkeys(map(Path, paths)):
        for entry in _entries_of(path, strings):
            if (first := entries.setdefault(entry.key, entry)) is not entry:
                raise InputError(f"{entry.place}: The key {entry.key} is taken by {first.place}.")
    for key, entry in entries.items():
        if parent := entries.get(entry.fields.get("crossref", "")):
            inherited = {"booktitle": parent.fields.get("title", ""), **parent.fields}
            entries[key] = replace(entry, fields=inherited | entry.fields)
    return entries


def _entries_of(path: Path, strings: dict[str, str]) -> Iterator[Entry]:
    """`strings` has what @string has defined so far, and gains this file's definitions."""

    def place(line_from_zero: int | None) -> str:
        return f"{path.name}, line {(line_from_zero or 0) + 1}"

    text = COMMENT_LINE.sub("", read_text(path))
    for block in parse_string(text, parse_stack=[]).blocks:
        if isinstance(block, model.ParsingFailedBlock):
            if block.ignore_error_block is None:
                cause = " ".join(str(getattr(block.error, "abort_reason", block.error)).split())
                raise InputError(f"{place(block.start_line)}: This entry can't be read. {cause}")
            block = block.ignore_error_block  # it only repeats a key or a field
        if isinstance(block, model.ImplicitComment) and (found := UNOPENED.search(block.comment)):
            line = (block.start_line or 0) + block.comment.count("\n", 0, found.end())
            raise InputError(f"{place(line)}: {found[1]} needs a {{ after it.")
        if isinstance(block, model.String):
            strings[block.key.lower()] = _value(
                block.key, block.value, strings, place(block.start_line)
            )
        elif isinstance(block, model.Entry):
            if not block.key:
                raise InputError(f"{place(block.start_line)}: The entry needs a key.")
            fields: dict[str, str] = {}
            for field in block.fields:
                name = COMMENT.sub("", field.key).strip().lower()
                value = _value(name, field.value, strings, place(field.start_line))
                fields.setdefault(name, " ".join(value.split()))  # BibTeX, too, takes the first
            yield Entry(block.key, block.entry_type, fields, place(block.start_line))


def _value(name: str, typed: str, strings: dict[str, str], place: str) -> str:
    """A value's text. bibtexparser leaves its parts as typed, such as `jog # " B"`."""
    text, rest = "", typed.strip()
    while True:
        if rest.startswith(("{", '"')):
            end = _closing(rest)
            text, rest = text + rest[1:end], rest[end + 1 :]
        elif word := WORD.match(rest):
            is_known = word[0].lower() in strings or word[0].isdecimal() or name == "month"
            if not is_known:
                raise InputError(f"{place}: Put the value of {name} in braces: {{{word[0]}}}.")
            text, rest = text + strings.get(word[0].lower(), word[0]), rest[word.end() :]
        else:
            raise InputError(f"{place}: {name} has no value.")
        rest = rest.lstrip()
        if not COMMENT.sub("", rest).strip():
            return text
        if not rest.startswith("#"):
            raise InputError(f"{place}: A comma or }} is missing after {name}.")
        rest = rest[1:].lstrip()


def _closing(text: str) -> int:
    """Where the brace or the quotation mark at the start of the text is closed."""
    closer = "}" if text[0] == "{" else '"'
    depth = 0
    for sign in BRACKET.finditer(text, 1):
        if sign[0] == closer and depth == 0:
            return sign.start()
        depth += {"{": 1, "}": -1}.get(sign[0], 0)
    return len(text)

"""The spell check: all prose, headings, tables and captions, but no code or formulas."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path

from bs4 import Tag
from spellchecker import SpellChecker

from ttt_core.support.files import read_text
from ttt_lab.typeset.document import Document, TitlePage
from ttt_lab.typeset.marks import NOT_PROSE

WORD_LIST = "words.txt"
WORD = re.compile(r"[^\W_]+(?:'[^\W_]+)*")
ADDRESS = re.compile(r"\S+(?:://|@)\S+|www\.\S+")
# The dictionary is American. A British word passes if one of these turns it into an American one.
BRITISH = (
    (r"(?<=\w{2})our(?=s?$|ed|ing|al|ite|abl|hood|ful|less)", "or"),
    (r"(?<=\w{3})([iy])s(?=e[sdr]?$|ers$|ing|ation|able)", r"\1z"),
    (r"(?<=\w{2})tre(?=s?$)", "ter"),
    (r"(?<=\w{2})tred$", "tered"),
    (r"(?<=fe)nce|(?<=lice)nce", "nse"),
)


def misspellings(
    document: Document, about: TitlePage, word_list: Path, names: str = ""
) -> list[str]:
    """A line for each unknown word in each place."""
    lists = filter(Path.is_file, (Path(__file__).with_name(WORD_LIST), word_list))
    listed = " ".join(re.sub("#.*", "", read_text(path)) for path in lists)
    own = {word.lower() for word in _words(f"{listed} {about.author} {names}")}
    checker = dictionary()
    passages = [(about.place, f"{about.title} {about.course}")]
    passages += [(block.place, _prose(node)) for node, block in document.passages]
    found: dict[str, None] = {}
    for place, text in passages:
        for word in _words(ADDRESS.sub(" ", text)):
            if _is_checked(word) and not any(x in own or x in checker for x in _spellings(word)):
                near = own & checker.edit_distance_1(word.lower())
                guess = checker.correction(word.lower()) or min(near, default="")
                found[f'{place}: "{word}"{f" ({guess}?)" if guess else ""}'] = None
    return list(found)


@cache
def dictionary() -> SpellChecker:
    return SpellChecker(distance=1)  # suggestions from further away take seconds each


def _words(text: str) -> Iterator[str]:
    text = unicodedata.normalize("NFC", text).replace("’", "'")  # an accent joins its letter
    return (word.removesuffix("'s") for word in WORD.findall(text))


def _is_checked(word: str) -> bool:
    """Single letters, short acronyms, words with digits and other alphabets are let through."""
    is_latin = all(letter == "'" or (letter.isalpha() and letter < "\u0250") for letter in word)
    return is_latin and len(word) > 1 and not (word.isupper() and len(word) <= 4)


def _spellings(word: str) -> Iterable[str]:
    word = word.lower()
    return [word, *(re.sub(british, american, word) for british, american in BRITISH)]


def _prose(node: Tag) -> str:
    if node.name in NOT_PROSE:
        return " "
    text = "".join(
        _prose(child) if isinstance(child, Tag) else str(child) for child in node.children
    )
    return text if node.name in ("em", "strong", "u", "span") else f" {text} "

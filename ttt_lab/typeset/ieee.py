"""A source as the list of references shows it: our own reading of IEEE style.

Every kind of entry has the same parts in nearly the same order, and prints whichever it has.
So no field is lost because a source is of an unusual kind.
"""

import re
from urllib.parse import quote

from bibtexparser.middlewares.names import (
    parse_single_name_into_parts,
    split_multiple_persons_names,
)
from bs4 import Tag

from ttt_lab.typeset.bibtex import Entry
from ttt_lab.typeset.elements import Content, element
from ttt_lab.typeset.tex_text import plain_text

MOST_NAMES = 6  # with more, the first stands for all
MONTHS = (
    "Jan.", "Feb.", "Mar.", "Apr.", "May", "Jun.", "Jul.", "Aug.", "Sep.", "Oct.", "Nov.", "Dec.",
)  # fmt: skip
BOOKS = {"book", "mvbook", "booklet", "collection", "manual", "proceedings", "software"}
NUMBERED = {"techreport", "report", "patent"}  # their number follows the word for their kind
TYPES = {
    "phdthesis": "Ph.D. dissertation",
    "mastersthesis": "M.S. thesis",
    "mathesis": "M.S. thesis",
    "thesis": "thesis",
    "techreport": "Tech. Rep.",
    "report": "Rep.",
    "patent": "Patent",
    "unpublished": "unpublished",
}
Part = Tag | str  # empty if the entry lacks it


def formatted(entry: Entry) -> Tag:
    source = _Source(entry)
    people, title, details = source.people(), source.title(), source.details()
    content: Content = [f"{people}, "] if people and (title or details) else [people]
    if title and entry.kind in BOOKS:
        details = [element("em", [title]), *details]
    elif title:
        stop = "" if title.endswith(("?", "!")) else "," if details else "."
        content.append(f"“{title.removesuffix('.')}{stop}” ")
    for n, part in enumerate(details):
        content += [", ", part] if n else [part]
    if details and not _text_of(details[-1]).endswith("."):
        content.append(".")
    if seen := source.text("urldate"):
        content.append(f" Accessed: {_date(seen)}.")
    if address := source.address():
        content += [" [Online]. Available: ", element("a", [address], href=address)]
    return element("p", content)


class _Source:
    def __init__(self, entry: Entry) -> None:
        self._kind, self._fields = entry.kind, dict(entry.fields)
        given = self._fields.get("howpublished", "")
        if "url" not in self._fields and re.fullmatch(r"(\\url\{)?https?:\S+", given):
            self._fields["url"] = self._fields.pop("howpublished")

    def text(self, *names: str, before: str = "") -> str:
        """The first of these fields that the entry has, or else nothing."""
        for name in names:
            if text := plain_text(self._fields.get(name, "")):
                return before + text
        return ""

    def address(self, name: str = "url") -> str:
        return re.sub(r"\\url|\\(?=[_%&#~])|[{}]", "", self._fields.get(name, ""))

    def people(self) -> str:
        return _names(self._fields.get("author", "")) or self._editors()

    def title(self) -> str:
        return ": ".join(filter(None, [self.text("title"), self.text("subtitle")]))

    def details(self) -> list[Part]:
        """All that follows the title, up to the address on the web."""
        date, pages = self._date(), self._pages()
        parts = [
            *self._published_in(),
            *self._published_by(),
            *([pages, date] if self._kind == "article" else [date, pages]),
            self._preprint(),
            self.text("note"),
            self._doi(),
        ]
        return [part for part in dict.fromkeys(parts) if _text_of(part)]

    def _published_in(self) -> list[Part]:
        book = self.text("booktitle")
        translators = _names(self._fields.get("translator", ""))
        is_in_book = book and book != self.text("title")
        return [
            element("em", [self.text("journal", "journaltitle")]),
            _after("in ", element("em", [book])) if is_in_book else "",
            self.text("eventtitle", before="presented at "),
            self.text("location") if self.text("address") else "",  # of a conference, by ACM
            self.text("series"),
            self._editors() if self._fields.get("author") else "",
            f"{translators}, Trans." if translators else "",
            _edition(self.text("edition")),
            self.text("version", before="version "),
            self.text("volume", before="vol. "),
            "" if self._kind in NUMBERED else self.text("number", "issue", before="no. "),
            self.text("chapter", before="ch. "),
        ]

    def _published_by(self) -> list[Part]:
        kind = self.text("type")
        kind = TYPES.get(kind or self._kind, kind)
        bodies = [self.text(name) for name in ("school", "institution", "organization")]
        place, publisher = self.text("address", "location"), self.text("publisher")
        if self._kind == "article" and self.text("journal", "journaltitle"):
            place = publisher = ""  # IEEE style names no journal's publisher
        parts = [*bodies, ": ".join(filter(None, [place, publisher])), self.text("howpublished")]
        if self._kind in NUMBERED:
            return [*parts, f"{self.text('nationality')} {kind} {self.text('number')}".strip()]
        return [kind, *parts]

    def _editors(self) -> str:
        typed = self._fields.get("editor", "")
        if not typed:
            return ""
        word = "Eds." if len(split_multiple_persons_names(typed)) > 1 else "Ed."
        return f"{_names(typed)}, {word}"

    def _date(self) -> str:
        if not self.text("year"):
            return _date(self.text("date")) or _month(self.text("month"))
        day = f"{_month(self.text('month'))} {self.text('day')}".strip()
        comma = "," if day[-1:].isdecimal() else ""
        return f"{day}{comma} {self.text('year')}".strip()

    def _pages(self) -> str:
        pages = re.sub(r"\s*[-–—]+\s*", "–", self.text("pages"))
        if not pages:
            return self.text("articleno", "eid", before="Art. no. ")
        return f"pp. {pages}" if re.search("[–,]", pages) else f"p. {pages}"

    def _preprint(self) -> str:
        number = self.text("eprint")
        if "arxiv" not in self.text("archiveprefix", "eprinttype").lower():
            return ""
        return "" if number in self.text("journal", "journaltitle") else f"arXiv:{number}"

    def _doi(self) -> Part:
        doi = re.sub(r"^https?://(dx\.)?doi\.org/", "", self.address("doi"))
        link = element("a", [doi], href=f"https://doi.org/{quote(doi)}")
        return _after("doi: ", link) if doi else ""


def _after(words: str, part: Tag) -> Tag:
    return element("span", [words, part])


def _text_of(part: Part) -> str:
    return part if isinstance(part, str) else part.text


def _names(typed: str) -> str:
    people = split_multiple_persons_names(typed)
    names = [_name(person) for person in people if person.lower() != "others"]
    if len(names) > MOST_NAMES:
        return f"{names[0]} et al."
    if len(names) < len(people):
        return f"{', '.join(names)} et al."
    if len(names) > 2:
        return f"{', '.join(names[:-1])}, and {names[-1]}"
    return " and ".join(names)


def _name(typed: str) -> str:
    """For example, "H. J. van den Herik" from "van den Herik, H. Jaap"."""
    typed = re.sub(r" \d{4}$", "", typed)  # how DBLP tells namesakes apart
    parts = parse_single_name_into_parts(typed, strict=False)
    given = plain_text(" ".join(parts.first))
    if re.fullmatch("[A-Z]{2,3}", given) and not " ".join(parts.last).isupper():
        given = " ".join(given)  # initials, as in "Tesauro, GJ"
    initials = re.sub(r"([^\s.-])[^\s.-]*\.?", r"\1. ", given).replace(" -", "-")
    name = " ".join(f"{initials} {plain_text(' '.join([*parts.von, *parts.last]))}".split())
    return f"{name}, {plain_text(' '.join(parts.jr))}" if parts.jr else name


def _edition(edition: str) -> str:
    if edition.isdecimal():
        is_teen = edition[-2:-1] == "1"
        edition += "th" if is_teen else {"1": "st", "2": "nd", "3": "rd"}.get(edition[-1], "th")
    if not edition or re.search(r"(?i)\bed(\.|ition|$)", edition):
        return edition
    return f"{edition} ed."


def _month(typed: str) -> str:
    if with_day := re.fullmatch(r"([A-Za-z]+) (\d+)", typed):
        return f"{_month(with_day[1])} {with_day[2]}"
    for number, month in enumerate(MONTHS, 1):
        is_named = typed.isalpha() and typed[:3].lower() == month[:3].lower()
        if is_named or typed.lstrip("0") == str(number):
            return month
    return typed


def _date(typed: str) -> str:
    """For example, "Jan. 2, 2024" from "2024-01-02". Any other form stays as it is."""
    if not (found := re.fullmatch(r"(\d{4})-(\d\d)(?:-0?(\d+))?", typed)):
        return typed
    year, month, day = found.groups()
    return f"{_month(month)} {day}, {year}" if day else f"{_month(month)} {year}"

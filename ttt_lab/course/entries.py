"""The class as a list: each submission's grade or error, its rank, and who else plays like it."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, field, replace
from operator import attrgetter
from typing import Any

from ttt_core.learning.agent import Agent
from ttt_core.learning.settings import Settings
from ttt_core.support.wording import listed
from ttt_lab.course.handins import Facts
from ttt_lab.course.students import Student
from ttt_lab.course.submissions import Submission
from ttt_lab.course.verify import Verdict
from ttt_lab.grading.foreign.choices import Choices, parse
from ttt_lab.grading.foreign.rows import FLAG
from ttt_lab.grading.marks import Mark, mark, ranked


@dataclass
class Entry:
    student: str
    file: str
    name: str  # as short as it can be, and still its own
    mark: Mark | None
    error: str = ""
    facts: Facts | None = None
    verdict: Verdict | None = None
    rank: int = 0
    alike: list["Entry"] = field(default_factory=list, repr=False, compare=False)

    @property
    def copies(self) -> list["Entry"]:
        """Agents that play alike because the game makes them are no copies."""
        return [] if not self.mark or self.mark.common_play else self.alike

    def sentences(self) -> list[str]:
        found = self.facts.sentences() if self.facts else []
        if self.mark and (settings := self.mark.settings):
            found.insert(
                0,
                f"Its file states {settings.games:,} training games and the seed {settings.seed}.",
            )
        return found + ([self.verdict.summary, *self.verdict.failures] if self.verdict else [])

    def to_json(self) -> dict[str, Any]:
        if not self.mark:
            return {"file": self.file, "error": self.error}
        return self.mark.to_json(self.rank) | {
            "copies": [each.file for each in self.copies],
            "student": self.student,
            "handin": self.facts and asdict(self.facts),
            "verified": self.verdict and self.verdict.ok,
        }


class Wishes:
    """The `--read` flags. One that starts with a name and a colon is for that file alone."""

    def __init__(self, flags: Sequence[str]) -> None:
        split = [re.fullmatch(r"(?s)(?:([^=]*):)?(.*)", flag) for flag in flags]
        self._all = [(_word(x[1] or ""), parse(x[2])) for x in split if x]
        self.unused = {scope for scope, _ in self._all if scope}

    def of(self, student: Student, path: str) -> Choices:
        found: dict[str, str] = {}
        for scope, choices in sorted(self._all, key=lambda wish: bool(wish[0])):
            names = "", _word(student.name), _word(f"{student.name}/{path.rpartition('/')[2]}")
            if scope in names or f"/{_word(path)}".endswith(f"/{scope}"):
                self.unused.discard(scope)
                if {"first", "me"} & set(choices):
                    found = {k: v for k, v in found.items() if k not in ("first", "me")}
                found |= choices
        return found


def entry_of(student: Student, submission: Submission) -> Entry:
    path, player = submission.path, submission.player
    name = path if student.is_typed else student.name
    entry = Entry(
        student.name, path, name, mark(path, player) if player else None, submission.error
    )
    if submission.handin and isinstance(player, Agent):
        entry.facts = submission.handin.facts(player)
    return entry


def in_order(entries: list[Entry]) -> list[Entry]:
    """Ranked, with the errors last. This also fills in what depends on the others."""
    for longer in (_with_file_name, attrgetter("file")):
        names = Counter(entry.name for entry in entries)
        for entry in entries:
            entry.name = entry.name if names[entry.name] == 1 else longer(entry)
    for entry in entries:
        if len(entries) > 1:  # a flag for one student must not change another's grade
            own = f"{FLAG}{_word(entry.name if ' + ' not in entry.name else entry.student)}:"
            entry.error = re.sub(rf"{FLAG}(?=\w+=)", own, entry.error)
            if entry.mark:
                entry.mark = replace(
                    entry.mark, notes=[x.replace(FLAG, own) for x in entry.mark.notes]
                )
    owners = {id(entry.mark): entry for entry in entries}
    order = []
    for rank, graded in ranked([entry.mark for entry in entries if entry.mark]):
        order.append(entry := owners[id(graded)])
        entry.rank = rank
    for group in _groups(order):
        for entry in group:
            entry.alike = [other for other in group if other is not entry]
    return order + [entry for entry in entries if not entry.mark]


def likenesses(entries: Sequence[Entry]) -> Iterator[str]:
    """Facts on each group with one fingerprint. What they mean is for the instructor to ask."""
    for group in _groups(entries):
        yield f"{listed([entry.name for entry in group])} {likeness(group)}."


def likeness(group: Sequence[Entry]) -> str:
    marks = [entry.mark for entry in group if entry.mark]
    text = "make the same moves on every board"
    if reason := next(filter(None, (each.common_play for each in marks)), ""):
        return f"{text}: they {reason}"
    first = marks[0].settings
    if first and all(each.settings == first for each in marks):
        shipped = ", the seed that the project comes with" * (first.seed == Settings().seed)
        return (
            f"{text}. Their settings are the same, with seed {first.seed}{shipped}, and the same "
            "settings always give the same agent"
        )
    seeds = {each.settings.seed for each in marks if each.settings}
    return text + ", though their files name different seeds" * (len(seeds) > 1)


def _with_file_name(entry: Entry) -> str:
    return f"{entry.student}/{entry.file.rpartition('/')[2]}"


def _groups(entries: Sequence[Entry]) -> list[list[Entry]]:
    groups = defaultdict(list)
    for entry in entries:
        if entry.mark:
            groups[entry.mark.fingerprint].append(entry)
    return [group for group in groups.values() if len(group) > 1]


def _word(name: str) -> str:
    """As it can be typed in any shell."""
    return re.sub(r"^-|[^\w./-]", "_", name.replace("\\", "/")).casefold()

"""The class as a list: each submission's grade or error, its rank, and who else plays like it."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath
from typing import Any

from ttt_core.learning.settings import Settings
from ttt_lab.course.facts import Facts
from ttt_lab.course.ranks import Standing, ranks
from ttt_lab.course.read_options import Given
from ttt_lab.course.submissions import Submission, as_word
from ttt_lab.course.verify import Rerun, Verdict
from ttt_lab.grading.foreign.rows import FLAG, SURE_WAY
from ttt_lab.grading.marks import Mark
from ttt_lab.grading.text import RANGE
from ttt_lab.support.wording import count, listed


@dataclass
class Entry:
    """One agent of a submission, or the reason why it has no grade."""

    submission: Submission
    file: str
    mark: Mark | None
    error: str = ""
    facts: Facts | None = None
    verdict: Verdict | None = None  # of this run's --verify
    rerun: Rerun | None = None  # of this run's, or of an earlier one's on the same files
    read_with: Given = field(default_factory=dict)
    pdf: Path | None = None  # a temporary copy of the student's report
    row_key: str = ""  # of its row in the gradebook; it has none if that has a later attempt
    # `in_order` fills in the rest, which depends on the other entries.
    name: str = ""  # as short as it can be, and still its own
    scope: str = ""  # what goes before a flag that is for this entry alone
    rank: int | None = None
    alike: list["Entry"] = field(default_factory=list, repr=False, compare=False)
    same_code: dict[str, list[str]] = field(default_factory=dict)  # others' files, by its file

    def take(self, rerun: Rerun) -> None:
        """Put what running it has shown in place of its own claims."""
        self.rerun = rerun
        classes = self.facts.classes if self.facts else {}
        for role in classes.keys() & rerun.findings.keys():
            classes[role] = replace(classes[role], verified=rerun.findings[role])

    @property
    def copies(self) -> list["Entry"]:
        """Agents that play alike because the game makes them are no copies."""
        return [] if not self.mark or self.mark.common_play else self.alike

    def scoped(self, text: str) -> str:
        """With its flags limited to this entry, so that they change nobody else's grade."""
        return re.sub(rf"{FLAG}(?=\w+=)", lambda _: FLAG + self.scope, text)

    def attempt_notes(self) -> list[str]:
        if earlier := self.submission.earlier_attempts:
            return [f"Only the last attempt counts; {count(earlier, 'earlier one')} did not."]
        return []

    def notes(self) -> list[str]:
        found = self.attempt_notes()
        if self.mark:
            found += self.mark.notes
        if self.mark and self.mark.conventions:
            found += [RANGE, SURE_WAY]
        return found

    def sentences(self) -> list[str]:
        """What is known of it besides its grade."""
        found = self.attempt_notes()
        if self.mark and (settings := self.mark.settings):
            found.append(
                f"Its file states {settings.games:,} training games and the seed {settings.seed}."
            )
        if self.facts:
            found += self.facts.sentences(self.verdict.rerun.findings if self.verdict else ())
        if self.verdict:
            found += [self.verdict.summary, *self.verdict.reasons]
        return found

    def to_json(self) -> dict[str, Any]:
        whose = {
            "file": self.file,
            "student": self.submission.student,
            "id": self.submission.id,
            "late": self.submission.late,
            "error": self.scoped(self.error) or None,
        }
        if not self.mark:
            return whose | {"notes": self.notes()}
        grade = self.mark.to_json()
        for convention in grade["conventions"]:
            convention["flag"] = self.scoped(convention["flag"])
        return whose | {"rank": self.rank} | grade | {
            "notes": self.notes(),
            "copies": [each.file for each in self.copies],
            "same_code": self.same_code,
            "handin": self.facts and self.facts.to_json(),
            "verified": self.verdict and self.verdict.ok,
            "verification": self.verdict and self.verdict.reasons,
        }  # fmt: skip


def in_order(entries: list[Entry]) -> list[Entry]:
    """By seats, verdict and score, with the errors last."""
    _name(entries)
    marks = [(entry, entry.mark) for entry in entries if entry.mark]
    marks.sort(key=lambda pair: _order(pair[1]))
    standings = [
        Standing(mark.seats, mark.ranges.expected_score.single, mark.ranges.sound)
        for _, mark in marks
    ]
    graded = [entry for entry, _ in marks]
    for entry, rank in zip(graded, ranks(standings), strict=True):
        entry.rank = rank
    for group in _groups(graded):
        for entry in group:
            entry.alike = [other for other in group if _work(other) != _work(entry)]
    for name, group in _same_code(graded):
        for entry in group:
            entry.same_code[name] = [x.file for x in group if _work(x) != _work(entry)]
    return graded + [entry for entry in entries if not entry.mark]


def likenesses(entries: Sequence[Entry]) -> Iterator[str]:
    """Facts on those who share moves or a file. What they mean is for the instructor to ask."""
    for group in _groups(entries):
        yield f"{listed([entry.name for entry in group])} {_likeness(group)}."
    for name, group in _same_code(entries):
        yield f"{listed([entry.name for entry in group])} have an identical {name}."


def _order(mark: Mark) -> tuple[int, bool, float]:
    low = round(mark.ranges.expected_score.low, 10)
    return ("XO", "X", "O").index(mark.seats), not mark.ranges.sound, -low


def _name(entries: list[Entry]) -> None:
    for entry in entries:
        entry.name = entry.file if entry.submission.is_typed else entry.submission.student
    names = Counter(entry.name for entry in entries)
    for entry in (entry for entry in entries if names[entry.name] > 1):
        entry.name = f"{entry.name}/{PurePosixPath(entry.file).name}"
    names = Counter(entry.name for entry in entries)
    for entry in (entry for entry in entries if names[entry.name] > 1):
        entry.name = entry.file
    for entry in entries if len(entries) > 1 else []:
        is_pair = " + " in entry.name  # its flags are for both its tables
        entry.scope = as_word(entry.submission.student if is_pair else entry.name) + ":"


def _likeness(group: Sequence[Entry]) -> str:
    marks = [entry.mark for entry in group if entry.mark]
    text = "make the same moves on every board"
    if reason := next(filter(None, (each.common_play for each in marks)), ""):
        return f"{text}: they {reason}"
    first = marks[0].settings
    if first and all(each.settings == first for each in marks):
        seed = f"seed {first.seed}"
        if first.seed == Settings().seed:
            seed += ", the seed that the project comes with"
        return (
            f"{text}. Their settings are the same, with {seed}, and the same settings always give "
            "the same agent"
        )
    if len({each.settings.seed for each in marks if each.settings}) > 1:
        return f"{text}, though their files name different seeds"
    return text


def _work(entry: Entry) -> str:
    """The same for all the agents of one student or one team."""
    if entry.submission.is_part:
        return entry.file
    return entry.submission.team or entry.submission.place


def _groups(entries: Sequence[Entry]) -> list[list[Entry]]:
    """Those of several students or teams that share a fingerprint."""
    groups = defaultdict(list)
    for entry in entries:
        if entry.mark and entry.mark.fingerprint:
            groups[entry.mark.fingerprint].append(entry)
    return [group for group in groups.values() if len(set(map(_work, group))) > 1]


def _same_code(entries: Sequence[Entry]) -> list[tuple[str, list[Entry]]]:
    """Each file that several students or teams have, and those entries."""
    groups = defaultdict(list)
    for entry in entries:
        for name, checksum in entry.facts.code.items() if entry.facts else ():
            groups[name, checksum].append(entry)
    shared = {key: group for key, group in groups.items() if len(set(map(_work, group))) > 1}
    return [(name, group) for (name, _), group in shared.items()]

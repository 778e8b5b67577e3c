"""One round of grading: from submissions to an entry for each agent."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import takewhile
from pathlib import Path

from tqdm import tqdm

from ttt_core.learning.agent import Agent
from ttt_core.support.errors import InputError
from ttt_lab.course import verify
from ttt_lab.course.contents import Found, agents_in, checked_alone, failure, together
from ttt_lab.course.entries import Entry
from ttt_lab.course.facts import facts_of
from ttt_lab.course.games import CourseGame
from ttt_lab.course.handouts import Handout
from ttt_lab.course.patterns import Unclear, below
from ttt_lab.course.read_options import ReadOptions
from ttt_lab.course.reports import copy_of_report
from ttt_lab.course.submissions import Submission
from ttt_lab.grading import programs
from ttt_lab.grading.foreign.rows import SURE_WAY
from ttt_lab.grading.marks import mark
from ttt_lab.support.wording import first_few


@dataclass(frozen=True)
class Round:
    game: CourseGame
    options: ReadOptions
    verifies: bool = False
    deadline: float | None = None
    handout: Handout | None = None  # if it is not what `ttt init` writes
    reports: Path | None = None  # a temporary folder for the students' PDFs, if those are wanted

    def each(self, submissions: list[Submission]) -> Iterator[Entry]:
        """One after another. In Python 3.11, reading an array fails at times if another thread
        parses code just then, and a sound agent would be called damaged."""
        look = {"unit": " students", "delay": 2, "leave": False, "disable": None}
        for submission in tqdm(submissions, **look):  # type: ignore[call-overload]
            yield from self._of(submission)

    def together(self, submissions: list[Submission]) -> Iterator[Entry]:
        both = [found for each in submissions for found in self._agents(each)]
        if len(both) != 2:
            raise InputError(f"--together takes two tables, one for each seat, not {len(both)}.")
        yield self._entry(submissions[0], together(*both))

    def program(self, command: str) -> Entry:
        try:
            found = Found(
                command, programs.ask_program(command, self.deadline or programs.DEADLINE)
            )
        except InputError as error:
            found = Found(command, error=f"{error}\n{SURE_WAY}")
        return self._entry(Submission(command, command, command, []), found)

    def _agents(self, submission: Submission) -> list[Found]:
        wanted = partial(self.options.of, submission)
        return agents_in(submission, wanted, takes_tables=self.game.takes_tables)

    def _of(self, submission: Submission) -> list[Entry]:
        try:
            return [self._entry(submission, checked_alone(x)) for x in self._agents(submission)]
        except Exception as error:  # nothing inside one submission may stop the rest
            failed = failure(submission.path, error, takes_tables=self.game.takes_tables)
            return [self._entry(submission, failed)]

    def _entry(self, submission: Submission, found: Found) -> Entry:
        entry = Entry(submission, found.path, None, found.error)
        if self.reports:
            entry.pdf = copy_of_report(submission, found.handin, self.reports)
        if not found.player:
            return entry
        try:
            game = self.game.of(found.player)
        except InputError as error:
            return replace(entry, error=str(error))
        entry.mark, entry.read_with = mark(found.player, game), self.options.given_for(submission)
        if found.handin and isinstance(found.player, Agent):
            entry.facts = facts_of(found.handin, found.player, game, self.handout)
            if self.verifies:
                deadline = self.deadline or verify.DEADLINE
                entry.verdict = verify.verify(found.handin, self.game, deadline)
                entry.take(entry.verdict.rerun)
        return entry


def keep_apart(entries: Sequence[Entry]) -> None:
    """A folder that only looks like one student's, and holds several agents, may be a section.

    If that is usual in the download, we ask. Otherwise each of its agents stands alone.
    """
    folders: dict[str, list[Entry]] = {}
    for entry in entries:
        if entry.submission.assumed_in is not None:
            folders.setdefault(entry.submission.place, []).append(entry)
    crowded = [group for group in folders.values() if len(group) > 1]
    if crowded and 2 * len(crowded) >= len(folders):
        raise _unclear(crowded[0])
    for entry in (entry for group in crowded for entry in group):
        whole = entry.submission
        name = f"{whole.student}/{entry.file.removeprefix(whole.path).strip('/')}"
        entry.submission = replace(whole, student=name, is_part=True)


def _unclear(group: list[Entry]) -> Unclear:
    whole = group[0].submission
    download = whole.assumed_in or ""
    inner = [entry.file.removeprefix(whole.path).strip("/") for entry in group]
    levels = zip(*(path.split("/") for path in inner), strict=False)
    shared = list(takewhile(lambda names: len(set(names)) == 1, levels))
    deeper = ["*"] * (len(shared) + 1)
    if whole.path == download:
        usual, further = below(download, download), below(download, download, *deeper)
    else:
        folder = whole.path.rpartition("/")[0]
        usual, further = below(download, folder, "*"), below(download, folder, "*", *deeper)
    return Unclear(
        f"{whole.path} holds several agents: {first_few(inner)}.",
        {(further,): "those are different students'", (usual,): "they are one student's"},
    )

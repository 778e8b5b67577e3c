"""What one student sent: hand-ins, agents and tables, among files that are none of those."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from ttt_core.learning.agent import Agent
from ttt_core.support.errors import InputError
from ttt_core.support.project import SETTINGS_FILE
from ttt_core.support.wording import count, listed
from ttt_lab.course.handins import HandIn
from ttt_lab.course.students import SEAT, Student
from ttt_lab.course.trees import Budget, File
from ttt_lab.grading.foreign.choices import Choices
from ttt_lab.grading.foreign.rows import NoAgent, at_most
from ttt_lab.grading.players import DATA, NOT_DATA, OTHER_FILES, check_kind, player_in
from ttt_lab.grading.policy_tables import PolicyTable, is_one_for_each_seat, joined
from ttt_lab.report.outputs import AGENT, NETWORK, RECORD, ZIP
from ttt_lab.report.starter import CODE

MOST_TRIED = 1000  # files of one student that may hold an agent
WORK = {".pdf", ".doc", ".docx", ".zip", *OTHER_FILES, *DATA}  # not a site's paperwork
NO_HANDIN = f"It holds a project, but no hand-in: `ttt handin` writes {ZIP.as_posix()}."
PROJECTS_OWN = ("tests", "docs", "figures", "report", "notebooks", *CODE)


@dataclass(frozen=True)
class Submission:
    path: str
    player: Agent | PolicyTable | None = None
    error: str = ""
    handin: HandIn | None = None


def submissions(student: Student, wanted: Callable[[str], Choices]) -> list[Submission]:
    """At least one, with an error if need be, unless the files are no student's at all."""
    if student.error:
        return [Submission(student.path, error=student.error)]
    found, others, budget = list[Submission](), list[str](), Budget()
    for n, each in enumerate(contents(student, budget)):
        path = each.path
        try:
            at_most(n, MOST_TRIED, "files to try")
            if isinstance(each, Submission):
                found.append(each)
            elif isinstance(each, HandIn):
                found.append(Submission(path, each.agent(), handin=each))
            else:
                check_kind(each.name)
                if each.name == SETTINGS_FILE:
                    raise NoAgent(NO_HANDIN)
                found.append(
                    Submission(path, player_in(budget.read(each), each.name, wanted(path)))
                )
        except NoAgent as error:
            others.append(str(error))
        except InputError as error:
            found.append(Submission(path, error=str(error)))
            if n > MOST_TRIED:
                break
        except Exception as error:  # whatever is in one file, the class goes on
            cause = f"{type(error).__name__}: {str(error)[:100]}"
            found.append(
                Submission(path, error=f"It is laid out in a way that we can't read ({cause}).")
            )
    is_work = student.is_certain or any(file.suffix in WORK for file in student.files)
    if not found and is_work:
        return [Submission(student.path, error=_nothing(student, others))]
    return _paired(found, is_one_student=not student.as_class)


def contents(student: Student, budget: Budget) -> Iterator[File | HandIn | Submission]:
    """Each hand-in, each other file that may hold an agent, and each zip that won't open."""

    def within(files: list[File], path: str) -> Iterator[File | HandIn | Submission]:
        signs = (x.parts[:-1] for x in files if x.name in (SETTINGS_FILE, RECORD))
        for root in sorted(set(signs), key=len):
            own = {x.parts[len(root) :]: x for x in files if x.parts[: len(root)] == root}
            if (AGENT,) in own:
                folder = own[AGENT,].path.removesuffix(f"/{AGENT}")
                is_all = len(own) == len(files)
                yield HandIn(path if is_all else folder, own, budget)
                gone = set(own)
            else:  # a whole project, whose samples and kept agents are not what is meant
                gone = {x for x in own if x[0] in PROJECTS_OWN and x != ZIP.parts}
                gone |= {(NETWORK,), (RECORD,)}
                if sign := own.get((RECORD,)) or own.get((NETWORK,)):
                    yield Submission(
                        sign.path.rpartition("/")[0], error=f"This hand-in has no {AGENT}."
                    )
                elif sign := own.get((SETTINGS_FILE,)):
                    yield sign
            files = [
                x for x in files if x.parts[: len(root)] != root or x.parts[len(root) :] not in gone
            ]
        for file in files:
            if file.suffix == ".zip":
                try:
                    yield from within(budget.open(file), file.path)
                except InputError as error:
                    yield Submission(file.path, error=str(error))
            elif student.is_typed or not NOT_DATA.fullmatch(file.suffix):
                yield file

    return within(student.files, student.path)


def together(one: Submission, other: Submission) -> Submission:
    path, players = f"{one.path} + {other.path}", [one.player, other.player]
    if error := "\n".join(filter(None, [one.error, other.error])):
        return Submission(path, error=error)
    if not is_one_for_each_seat(players):
        return Submission(path, error="They are not a table for X alone and one for O alone.")
    names = [x.path.rpartition("/")[2] for x in (one, other)]
    names = names if len(set(names)) == 2 else [one.path, other.path]
    folders = {x.path.rpartition("/")[0] for x in (one, other)}
    path = f"{one.path} + {names[1]}" if len(folders) == 1 else path
    return Submission(path, joined(dict(zip(names, players, strict=True))))  # type: ignore[arg-type]


def _paired(found: list[Submission], *, is_one_student: bool) -> list[Submission]:
    """A table for each seat is one agent, if they are a student's only ones or are named alike."""
    are_all = is_one_student and sum(x.player is not None for x in found) == 2
    groups: dict[object, list[Submission]] = {}
    for each in found:
        alike = SEAT.sub("", re.sub(r"_\d{3,}(?=_)", "", each.path))  # a site numbers each file
        groups.setdefault((are_all and each.player is not None) or alike, []).append(each)
    return [
        each
        for group in groups.values()
        for each in (
            [together(*group)] if is_one_for_each_seat([x.player for x in group]) else group
        )
    ]


def _nothing(student: Student, others: list[str]) -> str:
    if student.is_typed or (
        others and len(student.files) == 1 and student.files[0].suffix != ".zip"
    ):
        return "\n".join(others)
    names = [file.name for file in student.files]
    some = names[:3] + [count(len(names) - 3, "more file")] * (len(names) > 3)
    first = f"There is no agent in {listed(some)}." if names else "There are no files in it."
    return "\n".join([first, *others[:3]])

"""What one submission holds: hand-ins, agents and tables, among files that are none of those."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import PurePosixPath

from ttt_core.support.errors import InputError
from ttt_core.support.project import SETTINGS_FILE
from ttt_lab.course.handins import HandIn
from ttt_lab.course.submissions import Submission
from ttt_lab.course.trees import Budget, File
from ttt_lab.grading.foreign.choices import Choices
from ttt_lab.grading.foreign.containers import is_ours
from ttt_lab.grading.foreign.rows import SURE_WAY, NoAgent
from ttt_lab.grading.marks import Gradable
from ttt_lab.grading.players import NOT_DATA, check_kind, named, player_in
from ttt_lab.grading.policy_tables import PolicyTable, is_one_for_each_seat, joined
from ttt_lab.report.outputs import AGENT, NETWORK, RECORD, SOURCE, ZIP
from ttt_lab.report.starter import CODE
from ttt_lab.support.wording import first_few

MOST_TRIED = 1000  # files of one student that may hold an agent
NO_HANDIN = f"It holds a project, but no hand-in: `ttt handin` writes {ZIP.as_posix()}."
ONLY_OUR_AGENTS = (
    "Other programs' tables and answers are read only for tic-tac-toe. An agent of another game "
    "is a hand-in, or a file from `ttt train --save agent.npz`."
)
PROJECTS_OWN = ("tests", "docs", "figures", "report", "notebooks", SOURCE, *CODE)
SEAT = re.compile(  # in a file's name, such as policy_p1 or tableX
    r"(?<=[a-z])[XO](?![a-zA-Z])"
    r"|(?i:[ _-]?(?<![a-z])(p(layer)?_?[012]|[xo]|first|second)(?![a-z\d]))"
)
TABLE = re.compile(r"(?i)q(?![a-z]{2})|q?(table|val)|agent|policy|model|player")  # a name's start
Wanted = Callable[[str, bytes], Choices]  # the `--read` choices for a file's path and content


@dataclass(frozen=True)
class Found:
    """An agent, or the reason why something that should be one can't be graded."""

    path: str
    player: Gradable | None = None
    error: str = ""
    handin: HandIn | None = None
    own_name: str = ""  # its folder and its name, without what a course site put before that


def agents_in(submission: Submission, wanted: Wanted, *, takes_tables: bool) -> list[Found]:
    """At least one, with an error if need be."""
    sure_way = SURE_WAY if takes_tables else ONLY_OUR_AGENTS
    if submission.error:
        return [Found(submission.path, error=submission.error)]
    found, others, budget = list[Found](), list[str](), Budget()
    for tried, each in enumerate(contents(submission, budget)):
        if tried == MOST_TRIED:
            error = f"It has more than the limit of {MOST_TRIED:,} files to try."
            return [Found(submission.path, error=error)]
        try:
            found.append(_read(each, budget, wanted, takes_tables))
        except NoAgent as error:
            others.append(str(error))
        except InputError as error:
            advice = f"\n{sure_way}" if isinstance(each, File) else ""
            found.append(Found(each.path, error=f"{error}{advice}"))
        except Exception as error:  # whatever is in one file, the others are still read
            found.append(failure(each.path, error, takes_tables=takes_tables))
    if not found:
        return [Found(submission.path, error=_nothing(submission, others, sure_way))]
    return _paired(found, any_two=submission.assumed_in is None)


def contents(submission: Submission, budget: Budget) -> Iterator[File | HandIn | Found]:
    """Each hand-in, each other file that may hold an agent, and each zip that won't open."""

    def within(files: list[File], path: str) -> Iterator[File | HandIn | Found]:
        files = [file for file in files if file.name]
        signs = {file.parts[:-1] for file in files if file.name in (SETTINGS_FILE, RECORD)}
        for root in sorted(signs, key=lambda root: (len(root), root)):
            own = {x.parts[len(root) :]: x for x in files if x.parts[: len(root)] == root}
            if (AGENT,) in own:
                folder = own[AGENT,].path.removesuffix(f"/{AGENT}")
                yield HandIn(path if len(own) == len(files) else folder, own, budget)
                gone = set(own)
            else:  # a whole project, whose samples and kept agents are not what is meant
                gone = {x for x in own if x[0] in PROJECTS_OWN and x != ZIP.parts}
                gone |= {(NETWORK,), (RECORD,)}
                if sign := own.get((RECORD,)) or own.get((NETWORK,)):
                    folder = sign.path.rpartition("/")[0]
                    yield Found(folder, error=f"This hand-in has no {AGENT}.")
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
                    yield Found(file.path, error=str(error))
            elif submission.is_typed or not NOT_DATA.fullmatch(file.suffix):
                yield file

    return within(submission.files, submission.path)


def failure(path: str, error: Exception, *, takes_tables: bool) -> Found:
    cause = f"{type(error).__name__}: {str(error)[:100]}"
    sure_way = SURE_WAY if takes_tables else ONLY_OUR_AGENTS
    return Found(path, error=f"It is laid out in a way that we can't read ({cause}).\n{sure_way}")


def together(one: Found, other: Found) -> Found:
    """One agent from a table for each seat."""
    names = [PurePosixPath(each.path).name for each in (one, other)]
    if names[0] == names[1]:
        names = [one.path, other.path]
    is_one_folder = PurePosixPath(one.path).parent == PurePosixPath(other.path).parent
    path = f"{one.path} + {names[1] if is_one_folder else other.path}"
    if one.error or other.error:
        return Found(path, error="\n".join(filter(None, [one.error, other.error])))
    tables = {
        name: each.player
        for name, each in zip(names, (one, other), strict=True)
        if isinstance(each.player, PolicyTable)
    }
    if not is_one_for_each_seat(list(tables.values())):
        return Found(path, error="They are not a table for X alone and one for O alone.")
    return Found(path, joined(tables))


def checked_alone(found: Found) -> Found:
    """Once it is known that no table for the other seat will join it."""
    try:
        if isinstance(found.player, PolicyTable):
            found.player.check_alone()
    except InputError as error:
        return Found(
            found.path, error=f"{named(error, PurePosixPath(found.path).name)}\n{SURE_WAY}"
        )
    return found


def without_seat(path: str) -> str:
    """The same for two files in one folder whose names differ only in the seat."""
    folder, _, name = path.rpartition("/")
    return f"{folder}/{SEAT.sub('', name)}"


def _read(
    each: File | HandIn | Found,
    budget: Budget,
    wanted: Wanted,
    takes_tables: bool,
) -> Found:
    if isinstance(each, Found):
        return each
    if isinstance(each, HandIn):
        return Found(each.path, each.agent(), handin=each)
    if each.name == SETTINGS_FILE:
        raise NoAgent(NO_HANDIN)
    if takes_tables:
        check_kind(each.name)
    data = budget.read(each)
    if not takes_tables and not is_ours(data):
        raise NoAgent(f"{each.name} is no agent file of this project.")
    player = player_in(data, each.name, wanted(each.path, data))
    return Found(each.path, player, own_name=f"{each.path.rpartition('/')[0]}/{each.name}")


def _paired(found: list[Found], *, any_two: bool) -> list[Found]:
    """A table for each seat is one agent, if they are named alike or are the only two.

    Unless `any_two`, the place may hold two students. Then the only two must lie in one folder,
    and their names must be those of tables and not of people.
    """
    players = [each for each in found if each.player]
    names = [PurePosixPath(each.path).name for each in players]
    are_tables = any(map(SEAT.search, names)) or all(map(TABLE.match, names))
    is_one_folder = len({PurePosixPath(each.path).parent for each in players}) == 1
    is_only_pair = len(players) == 2 and (any_two or (are_tables and is_one_folder))
    groups: dict[str, list[Found]] = {}
    for each in players:
        groups.setdefault("" if is_only_pair else without_seat(each.own_name), []).append(each)
    agents = []
    for group in groups.values():
        is_pair = is_one_for_each_seat([each.player for each in group])
        agents += [together(*group)] if is_pair else group
    return agents + [each for each in found if not each.player]


def _nothing(submission: Submission, others: list[str], sure_way: str) -> str:
    names = [file.name for file in submission.files if file.name]
    if not names:
        return "There are no files in it."
    if others and len(names) == 1 and not names[0].lower().endswith(".zip"):
        return "\n".join([*others, sure_way])
    return "\n".join([f"There is no agent in {first_few(names)}.", *others[:3], sure_way])

"""What a hand-in says of itself. Nothing in it is run, so its word is all that this is."""

import warnings
from collections.abc import Container, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from nbformat import NotebookNode

from ttt_core.game.board import Game
from ttt_core.game.players import grade
from ttt_core.learning.agent import Agent
from ttt_core.support.errors import InputError
from ttt_core.support.files import decoded
from ttt_core.support.project import SETTINGS_FILE
from ttt_lab.course.classes import NamedClass, code_hashes, named_class
from ttt_lab.course.handins import HandIn, Parts
from ttt_lab.course.handouts import Handout, changed_files, our_handouts
from ttt_lab.grading.fingerprints import fingerprint_of
from ttt_lab.marking.origins import Tables, parts_in, simulator_in
from ttt_lab.play.log import LOG, contents_of
from ttt_lab.play.records import Record, attempts
from ttt_lab.report.outputs import NETWORK
from ttt_lab.report.questions import questions_in, unanswered
from ttt_lab.settings_file import tables_in
from ttt_lab.support.errors import error_context
from ttt_lab.support.lenient_toml import LARGEST_FILE as LARGEST_SETTINGS
from ttt_lab.support.wording import count, first_few, listed
from ttt_lab.typeset.tags import tags

LARGEST_LOG = 2_000_000  # bytes; some 25,000 games
CHECK_COLUMNS = {"learner": "check", "simulator": "simulator_check", "network": "network_check"}


@dataclass
class Facts:
    """What is None could not be read, and a note says why."""

    author: str = ""
    parts: list[int] | None = None
    classes: dict[str, NamedClass] = field(default_factory=dict)  # by role, where that is known
    code: dict[str, str] = field(default_factory=dict)  # a hash of each of their files
    changed: list[str] | None = None  # files that differ from the handout's, are new or missing
    games: int | None = None  # of the ten
    bad_rows: int = 0  # in their log
    attempt: int | None = None
    minutes: float | None = None  # from the end of the first of them to the end of the last
    has_network: bool = False  # a file for it, whatever that holds
    network_score: float | None = None
    unanswered: list[str] | None = None
    lost_questions: list[str] = field(default_factory=list)  # handed out, and no longer there
    notes: list[str] = field(default_factory=list)

    @property
    def findings(self) -> list[str]:
        return self._findings_without(())

    def _findings_without(self, roles: Container[str]) -> list[str]:
        return [
            finding if role == "learner" else f"The {role}: {finding}"
            for role, named in self.classes.items()
            if role not in roles
            for finding in named.findings
        ]

    def labels(self) -> dict[str, str | None]:
        """Whose each class is, and what is known of its check."""
        found: dict[str, str | None] = {}
        for role, check in CHECK_COLUMNS.items():
            named = self.classes.get(role)
            found |= {role: named.label if named else None, check: named.check if named else None}
        return found

    def to_json(self) -> dict[str, Any]:
        keys = ("changed", "games", "attempt", "minutes", "network_score", "unanswered", "notes")
        plain = {key: getattr(self, key) for key in keys}
        return {"author": self.author, **self.labels(), "findings": self.findings, **plain}

    def sentences(self, told: Container[str] = ()) -> list[str]:
        """`told` has the roles whose findings are given elsewhere."""
        found = [
            f"A hand-in by {self.author}." if self.author else "A hand-in with no author's name."
        ]
        for role, named in self.classes.items():
            if named.name or role == "learner":
                found.append(f"{role.capitalize()}: {named.label}. Check: {named.check}.")
        found += [" ".join(finding.split()) for finding in self._findings_without(told)]
        if self.changed is not None:
            changed = listed(self.changed) if len(self.changed) <= 8 else first_few(self.changed)
            found.append(f"Files that differ from those handed out: {changed or 'none'}.")
        if self.games is not None:
            span = "" if self.minutes is None else f", over {self.minutes:,.1f} minutes"
            again = f", in attempt {self.attempt}" if (self.attempt or 0) > 1 else ""
            found.append(f"Games against this agent: {self.games} of 10{span}{again}.")
        if self.network_score is not None:
            found.append(f"Its network scores {self.network_score:.4f}.")
        return found + self.notes


def facts_of(handin: HandIn, agent: Agent, game: Game, handout: Handout | None) -> Facts:
    """A part that can't be read gets a note, and leaves the grade alone.

    `game` is the course's. The agent's own may have any name that its file gives.
    """
    facts = Facts(has_network=(NETWORK,) in handin.files)
    names = {"learner": str(agent.settings.learner)}
    tables: Tables = {}
    with _noting_faults(facts), error_context(SETTINGS_FILE):
        if (content := handin.read(SETTINGS_FILE, LARGEST_SETTINGS)) is None:
            raise InputError("It is missing.")
        tables = tables_in(decoded(content, "replace"))
        facts.author = str(tables.get("report", {}).get("author", "")).strip()[:200]
        facts.parts, names["simulator"] = parts_in(tables), simulator_in(tables)
    with _noting_faults(facts):
        _add_games(facts, handin, agent)
    with _noting_faults(facts):
        if network := _network(handin, agent):
            facts.network_score = grade(network).expected_score
            names["network"] = str(network.settings.learner)
    with _noting_faults(facts):
        parts = facts.parts or [1, 2, 3]
        handouts = [handout] if handout else our_handouts(game, _is_exercise(handin, tables))
        facts.classes = {
            role: named_class(handin, role, name, handouts) for role, name in names.items()
        }
        facts.code = code_hashes(handin, names.values(), handouts)
        facts.changed = changed_files(handin, handouts, parts)
        _add_questions(facts, handin, handouts[0], parts)
    return facts


@contextmanager
def _noting_faults(facts: Facts) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        facts.notes.append(str(error))


def _add_games(facts: Facts, handin: HandIn, agent: Agent) -> None:
    log = contents_of(decoded(handin.read(LOG, LARGEST_LOG) or b"", "replace"), agent.game)
    tens = attempts(log.records, fingerprint_of(agent))
    facts.games, facts.attempt, facts.minutes = len(tens[-1]), len(tens), _minutes(tens[-1])
    facts.bad_rows = len(log.problems)
    if log.problems:
        facts.notes.append(f"{count(len(log.problems), 'row')} of {LOG.name} can't be used.")


def _network(handin: HandIn, agent: Agent) -> Agent | None:
    network = handin.network()
    if network and network.game != agent.game:
        raise InputError(f"{NETWORK} plays another game, so it is not scored.")
    if network and not handin.source and handin.record.get("format_version", 1) == 1:
        # Format 1 has our network even where the author has put their own in its place.
        sign = fingerprint_of(network).encode()
        notebooks = (file for file in handin.files.values() if file.suffix == ".ipynb")
        if not any(sign in handin.budget.read(file) for file in notebooks):
            raise InputError(f"Its notebooks are not about {NETWORK}, so that is not scored.")
    return network


def _is_exercise(handin: HandIn, tables: Tables) -> bool:
    has_questions = any(questions_in(each.cells) for each in handin.notebooks.values() if each)
    return has_questions or tables.get("report", {}).get("exercise") is True


def _add_questions(facts: Facts, handin: HandIn, handout: Handout, parts: Sequence[int]) -> None:
    """A question that was deleted has not been answered, so those are looked for too."""
    if broken := [name[-1] for name, notebook in handin.notebooks.items() if not notebook]:
        raise InputError(f"{first_few(broken)} can't be read as a notebook.")
    cells, given = _cells(handin.notebooks, parts), _cells(handout.notebooks, parts)
    titles = {question.title for question in questions_in(cells)}
    facts.lost_questions = [x.title for x in questions_in(given) if x.title not in titles]
    if (lost := _discussions(given) - _discussions(cells)) > 0:
        facts.lost_questions.append(count(lost, "cell") + " for a discussion")
    if titles or _discussions(cells):
        facts.unanswered = unanswered(cells)


def _cells(notebooks: Mapping[Parts, NotebookNode | None], parts: Sequence[int]) -> list[Any]:
    chosen = (each for each in notebooks.values() if each and each.part in parts)
    return [cell for notebook in chosen for cell in notebook.cells]


def _discussions(cells: Sequence[NotebookNode]) -> int:
    return sum("discussion" in tags(cell) for cell in cells)


def _minutes(games: list[Record]) -> float | None:
    """A spreadsheet may have respelled the dates. If day or month first matters, nobody knows."""
    spans = set()
    with suppress(ValueError, TypeError):
        times = [datetime.fromisoformat(game.time) for game in games]
        return round((max(times) - min(times)).total_seconds() / 60, 1) if games[1:] else None
    from pandas import to_datetime

    for is_day_first in (False, True):
        with (
            suppress(ValueError, TypeError, OverflowError),
            warnings.catch_warnings(action="ignore"),
        ):
            stamps = to_datetime([game.time for game in games], dayfirst=is_day_first)
            spans |= set() if stamps.hasnans else {(stamps.max() - stamps.min()).total_seconds()}
    return round(spans.pop() / 60, 1) if len(spans) == 1 and games[1:] else None

"""What a hand-in says of itself. Nothing in it is run, so its word is all that this is."""

import json
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import datetime
from functools import cache
from pathlib import Path

from ttt_core.game.board import Game, tic_tac_toe
from ttt_core.game.players import grade
from ttt_core.learning.agent import Agent, agent_in
from ttt_core.learning.network_settings import NetworkSettings
from ttt_core.support.errors import InputError
from ttt_core.support.files import decoded
from ttt_core.support.project import PACKAGE, SETTINGS_FILE
from ttt_lab.course.trees import DEBRIS, Budget, File
from ttt_lab.grading.fingerprints import fingerprint_of
from ttt_lab.play.log import LOG, contents_of
from ttt_lab.play.records import Record, attempts
from ttt_lab.report.other_game import NETWORK_NOTEBOOK
from ttt_lab.report.outputs import AGENT, NETWORK, RECORD, REPORT, SOURCE, STUDIES
from ttt_lab.report.starter import CODE, INSTALL_FILES, PACKAGES, files_in, own_files
from ttt_lab.settings_file import tables_in
from ttt_lab.support.errors import error_context
from ttt_lab.support.lenient_toml import LARGEST_FILE as LARGEST_SETTINGS
from ttt_lab.support.project import LEARNER_FILE, SHIPPED
from ttt_lab.support.wording import count, first_few, listed

Parts = tuple[str, ...]
FORMAT_VERSION = 2  # in format 1, our code lies at the top, with our manual and our tests
RESULTS = (AGENT, NETWORK, RECORD, REPORT.pdf.parts[0], REPORT.figures.name)
GUIDES = ("README.md", "HOW-TO-RUN.md", "Makefile")
OF_FORMAT_1 = ("docs", "tests", "CHANGELOG.md", "requirements-dev.txt")
LARGEST_LOG = 2_000_000  # bytes; some 25,000 games


@dataclass(frozen=True)
class Facts:
    author: str
    learner: str
    check: str
    findings: list[str]
    changed: list[str] | None  # files that differ from ours, are new or are missing, if known
    games: int | None  # of the ten; None if the log can't be read
    attempt: int | None
    minutes: float | None  # from the end of the first of them to the end of the last
    network_score: float | None
    notes: list[str]

    def sentences(self) -> list[str]:
        who = f"A hand-in by {self.author}" if self.author else "A hand-in with no author's name"
        found = [f"{who}. Learner: {self.learner}. Check: {self.check}.", *self.findings]
        if self.changed is not None:
            changed = listed(self.changed) if len(self.changed) <= 8 else first_few(self.changed)
            found.append(f"Files that differ from the shipped ones: {changed or 'none'}.")
        if self.games is not None:
            span = "" if self.minutes is None else f", over {self.minutes:,.1f} minutes"
            again = f", in attempt {self.attempt}" if (self.attempt or 0) > 1 else ""
            found.append(f"Games against this agent: {self.games} of 10{span}{again}.")
        if self.network_score is not None:
            found.append(f"Its network scores {self.network_score:.4f}.")
        return found + self.notes


@dataclass(frozen=True)
class HandIn:
    path: str
    files: Mapping[Parts, File]
    budget: Budget

    def read(self, name: str | Path, *largest: int) -> bytes | None:
        file = self.files.get(Path(name).parts)
        return self.budget.read(file, *largest) if file else None

    @property
    def source(self) -> Parts:
        """The folder with our code."""
        is_apart = any(parts[:2] == (SOURCE, PACKAGE.name) for parts in self.files)
        return (SOURCE,) if is_apart else ()

    def agent(self) -> Agent:
        version = self._record().get("format_version")
        if isinstance(version, int) and version > FORMAT_VERSION:
            raise InputError(f"A newer release wrote it (format {version}). Upgrade to grade it.")
        agent = agent_in(self.read(AGENT) or b"", AGENT)
        if isinstance(agent.settings, NetworkSettings):
            raise InputError(f"{AGENT} holds a network, and not Part 1's Q-matrix.")
        return agent

    def network(self) -> Agent | None:
        if (NETWORK,) not in self.files:
            return None
        network = agent_in(self.read(NETWORK) or b"", NETWORK)
        if not isinstance(network.settings, NetworkSettings):
            raise InputError(f"{NETWORK} holds a Q-matrix, and not a network.")
        return network

    def facts(self, agent: Agent) -> Facts:
        """A part that can't be read gets a note, and leaves the grade alone."""
        notes: list[str] = []
        tens, network, changed, author = None, None, None, ""
        with _noting_faults(notes):
            log = contents_of(decoded(self.read(LOG, LARGEST_LOG) or b"", "replace"), agent.game)
            tens = attempts(log.records, fingerprint_of(agent))
            if log.problems:
                notes.append(f"{count(len(log.problems), 'row')} of {LOG.name} can't be used.")
        with _noting_faults(notes):
            changed = self.changed(agent.game)
        with _noting_faults(notes):
            network = self.network()
            if network and network.game != agent.game:
                network = None
                notes.append(f"{NETWORK} plays another game, so it is not scored.")
            if network and not self._is_about(network):
                network = None
                notes.append(f"Its notebooks are not about {NETWORK}, so that is not scored.")
        with _noting_faults(notes), error_context(SETTINGS_FILE):
            text = decoded(self.read(SETTINGS_FILE, LARGEST_SETTINGS) or b"", "replace")
            author = str(tables_in(text).get("report", {}).get("author", "")).strip()[:200]
        learner = str(getattr(agent.settings, "learner", ""))
        check, findings = self._check() if learner else ("does not apply", [])
        if learner.startswith(LEARNER_FILE) and self._is_shipped_learner():
            learner += ", as shipped"
        return Facts(
            author=author,
            learner=learner or "built-in",
            check=check,
            findings=findings,
            changed=changed,
            games=len(tens[-1]) if tens else None,
            attempt=len(tens) if tens else None,
            minutes=_minutes(tens[-1]) if tens else None,
            network_score=grade(network).expected_score if network else None,
            notes=notes,
        )

    def changed(self, game: Game) -> list[str]:
        """A notebook's outputs and a file's line ends don't count."""
        passed_over = (*RESULTS, *GUIDES, *(() if self.source else OF_FORMAT_1))
        shipped = _shipped_project() | _shipped_code(self.source)
        if game != tic_tac_toe():
            del shipped[NETWORK_NOTEBOOK.parts]
        names = [
            parts
            for parts in self.files.keys() | shipped.keys()
            if parts[0] not in passed_over and parts != (SOURCE, "README.md")
        ]
        return self._differences(names, shipped)

    def changed_core(self) -> list[str]:
        """The same for the code that trains."""
        core, shipped = (*self.source, PACKAGE.name), _shipped_code(self.source)
        names = [x for x in self.files.keys() | shipped.keys() if x[: len(core)] == core]
        return self._differences(names, shipped)

    def _differences(self, names: list[Parts], shipped: dict[Parts, list[bytes]]) -> list[str]:
        found = []
        for parts in sorted(names):
            name = "/".join(parts)
            if parts not in self.files:
                is_code = any(package in parts[:2] for package in CODE)
                if is_code or (parts[0] == REPORT.notebooks.name and parts[-1][0].isdigit()):
                    found.append(f"{name} (missing)")
            elif parts not in shipped:
                found.append(f"{name} (new)")
            else:
                content = self.budget.read(self.files[parts])
                if content not in shipped[parts] and _essence(name, content) not in shipped[parts]:
                    found.append(name)
        return found

    def _is_about(self, agent: Agent) -> bool:
        """Format 1 has our network even where the author has put their own in its place."""
        if self.source:
            return True
        sign = fingerprint_of(agent).encode()
        notebooks = (file for file in self.files.values() if file.suffix == ".ipynb")
        return any(sign in self.budget.read(file) for file in notebooks)

    def _is_shipped_learner(self) -> bool:
        with suppress(InputError):
            own = _essence(LEARNER_FILE, self.read(LEARNER_FILE) or b"")
            return own == _shipped_project()[LEARNER_FILE,][0]
        return False

    def _check(self) -> tuple[str, list[str]]:
        """Anyone can write this record, so it is only a claim."""
        findings = self._record().get("findings")
        if findings == []:
            return "claims to pass; not checked", []
        if isinstance(findings, list):
            return "fails, by its own record", [str(each)[:500] for each in findings[:20]]
        return "not recorded", []

    def _record(self) -> dict[str, object]:
        with suppress(ValueError, TypeError, RecursionError):
            return dict(json.loads(self.read(RECORD) or b""))
        return {}


@contextmanager
def _noting_faults(notes: list[str]) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        notes.append(str(error))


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


@cache
def _shipped_project() -> dict[Parts, list[bytes]]:
    """Each file of a new project that a hand-in has: the usual form, then the exercise's."""
    found: dict[Parts, list[bytes]] = {}
    for files in (own_files(), own_files(is_exercise=True)):
        for name, content in files.items():
            if not name.is_relative_to(STUDIES.notebooks) and not _is_debris(name):
                found.setdefault(name.parts, []).append(_essence(name.name, content))
    return found


@cache
def _shipped_code(folder: Parts) -> dict[Parts, list[bytes]]:
    """This installation's code, as it would lie in that folder of a hand-in."""
    files = files_in(PACKAGE.parent, *PACKAGES) | files_in(SHIPPED, *INSTALL_FILES)
    return {
        (*folder, *name.parts): [_essence(name.name, path.read_bytes())]
        for name, path in files.items()
        if not _is_debris(name)
    }


def _is_debris(name: Path) -> bool:
    return any(map(DEBRIS.fullmatch, name.parts))


def _essence(name: str, content: bytes) -> bytes:
    if name.endswith(".ipynb"):
        with suppress(ValueError, LookupError, TypeError, RecursionError):
            cells = json.loads(content)["cells"]
            return json.dumps([(x["cell_type"], "".join(x["source"])) for x in cells]).encode()
    return content.replace(b"\r\n", b"\n")

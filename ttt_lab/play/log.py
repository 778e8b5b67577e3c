"""report/games.csv. Each save rewrites it as UTF-8, under a lock and whole or not at all."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from functools import cache
from pathlib import Path
from typing import cast

from filelock import FileLock, Timeout

from ttt_core.learning.agent import Agent
from ttt_core.learning.learner_source import hash_of, source_of
from ttt_core.learning.settings import Settings
from ttt_core.support.errors import InputError
from ttt_core.support.files import decoded, read_bytes, read_text, write_files, writing
from ttt_core.support.interrupts import uninterrupted
from ttt_core.support.written import keep_copy, write_outputs
from ttt_lab.play.records import COLUMNS, Record
from ttt_lab.settings_file import to_toml
from ttt_lab.tables import Table, parse_table

LOG, AGENTS = Path("report", "games.csv"), Path("report", "agents")
BACKUP = Path("report", ".games.backup")
REQUIRED = [name for name in COLUMNS if name != "time"]
HEADING = ",".join(COLUMNS)
LOCK_TIMEOUT = 5  # seconds to wait for the lock


@dataclass(frozen=True)
class Contents:
    records: list[Record]  # in the order played
    problems: list[str]  # a sentence for each row that was left out


class GameLog:
    def __init__(self, project: Path) -> None:
        self._project, self.path = project, project / LOG
        self.unsaved: list[tuple[Record, Agent | None]] = []

    def read(self) -> Contents:
        return _contents(self._table())

    def add(self, record: Record, keep: Agent | None = None) -> None:
        """Queue a record for `save`, with an agent that its player may want to go back to."""
        record.time = datetime.now().strftime("%Y-%m-%d %H:%M:%S")
        self.unsaved.append((record, keep))

    def save(self) -> None:
        """Number and write the queued records. If that fails, they all wait for the next try."""
        if not self.unsaved:
            return
        with writing(self.path):
            self.path.parent.mkdir(exist_ok=True)
            try:
                lock = FileLock(self.path.with_name(".games.lock")).acquire(LOCK_TIMEOUT)
            except Timeout:
                raise OSError(0, "another program is holding it") from None
            with lock, uninterrupted():
                self._append([record for record, _ in self.unsaved])
                saved, self.unsaved = self.unsaved, []
                self._back_up([record for record, _ in saved])
                for record, agent in saved:
                    if agent is not None:
                        self._keep(agent, record.agent)

    def _table(self) -> Table | None:
        return _parsed(self._text())

    def _text(self) -> str:
        if not self.path.exists():
            return ""
        # Our own values are ASCII, so a legacy code page can only affect someone's notes.
        text = read_text(self.path, errors="replace")
        return "" if HEADING.startswith(text) else text  # a heading that was cut short is no fault

    def _back_up(self, records: list[Record]) -> None:
        """A spreadsheet that has the log open can save its older copy over the new games."""
        table, path = Table(COLUMNS, ",", {}), self._project / BACKUP
        lines = [table.line(record.to_row()) for record in records]
        if not path.exists():
            lines.insert(0, HEADING)
        with suppress(OSError), path.open("a", encoding="utf-8") as file:  # the log itself is safe
            file.write("\n".join([*lines, ""]))

    def _keep(self, agent: Agent, fingerprint: str) -> None:
        settings = self._project / AGENTS / f"{fingerprint}.toml"
        if not settings.exists():
            agent.save(settings.with_suffix(".npz"))
            ours = cast(Settings, agent.settings)
            files = {settings: to_toml(ours).encode()}
            if ours.learner and hash_of(ours.learner) == agent.source_hash:
                files[settings.with_suffix(".py")] = source_of(ours.learner).encode()
            write_outputs(files)

    def _append(self, records: list[Record]) -> None:
        text = self._text()
        table = _parsed(text)
        if table is None:
            text, table = HEADING, Table(COLUMNS, ",", {})
        last = max((record.number for record in _contents(table).records), default=0)
        for number, record in enumerate(records, last + 1):
            record.number = number
        lines = [table.line(record.to_row()) for record in records]
        text = "\n".join([text.removesuffix("\n"), *lines, ""])
        self._copy_if_not_text()
        # Without a byte order mark, Excel would misread the accents in someone's notes.
        content = text.encode("utf-8" if text.isascii() else "utf-8-sig", "replace")
        write_files({self.path.resolve(): content})  # a link to the log stays a link

    def _copy_if_not_text(self) -> None:
        """Bytes that are not text, such as accents in a legacy code page, are lost in rewriting."""
        try:
            if self.path.exists():
                decoded(read_bytes(self.path))
        except UnicodeDecodeError:
            keep_copy(self.path)


@cache
def log_of(project: Path) -> GameLog:
    """One log for all of a kernel's boards, so that unsaved games outlive a rerun of the cell."""
    return GameLog(project)


def contents_of(text: str) -> Contents:
    """Of a log from elsewhere, such as a hand-in's."""
    return _contents(_parsed(text))


def _parsed(text: str) -> Table | None:
    advice = "Put them back, or move the file away to start a new one."
    return parse_table(text, LOG.name, REQUIRED, advice)


def _contents(table: Table | None) -> Contents:
    records: list[Record] = []
    problems, seen, last = [], dict[object, int](), 0
    for line, row in table.rows.items() if table else ():
        try:
            record = Record.from_row(row)
            record.number = record.number or last + 1  # a row that was added by hand
            key = (record.number, record.agent, record.seat, record.moves)
            if seen.setdefault(key, line) != line:
                raise InputError(f"it repeats line {seen[key]}.")
        except InputError as error:
            cause = str(error)
            problems.append(f"{LOG.name}, line {line}, is left out: {cause[0].lower()}{cause[1:]}")
        else:
            records.append(record)
            last = max(last, record.number)
    return Contents(sorted(records, key=lambda record: record.number), problems)

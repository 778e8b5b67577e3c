"""report/games.csv. Rows are only ever appended, under a lock and in a single write."""

import os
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
from ttt_core.support.files import encoding_of, read_text, writing
from ttt_core.support.interrupts import uninterrupted
from ttt_core.support.written import write_outputs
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
        # A kill during the very first write can leave part of the heading, and nothing else.
        is_short = self.path.is_file() and self.path.stat().st_size < len(HEADING)
        if not self.path.exists() or (
            is_short and HEADING.startswith(read_text(self.path, errors="replace"))
        ):
            return None
        # Our own values are ASCII, so a legacy code page can only affect someone's notes.
        return _parsed(read_text(self.path, errors="replace"))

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
        found = self._table()
        table = found or Table(COLUMNS, ",", {})
        last = max((record.number for record in _contents(table).records), default=0)
        for number, record in enumerate(records, last + 1):
            record.number = number
        lines = [table.line(record.to_row()) for record in records]
        with self.path.open("a+b", buffering=0) as file:
            file.seek(0)
            old = file.readall()
            new = _continuation(old, lines if found else [HEADING, *lines])
            try:
                while new:  # once, unless the disk fills up
                    new = new[file.write(new) :]
                os.fsync(file.fileno())
            except OSError:
                file.truncate(len(old))  # or the next try would record a game twice
                raise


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


def _continuation(old: bytes, lines: list[str]) -> bytes:
    """Further lines in a file's own encoding and line ends, even if its last line was cut short."""
    encoding = encoding_of(old)
    text = old.decode(encoding, "replace")
    end = next((end for end in ("\r\n", "\r") if end in text), "\n")
    half_a_character = b" " if encoding != "utf-8" and len(old) % 2 else b""
    start = "" if not text.strip("\ufeff") or text.endswith(("\n", "\r")) else end
    return half_a_character + (start + end.join(lines) + end).encode(encoding, "replace")

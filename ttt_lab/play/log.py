"""report/games.csv. Each save rewrites it as UTF-8, under a lock and whole or not at all."""

from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cache
from pathlib import Path
from typing import cast

from filelock import FileLock, Timeout

from ttt_core.game.board import Game, tic_tac_toe
from ttt_core.learning.agent import Agent
from ttt_core.learning.learner_source import hash_of, source_of
from ttt_core.learning.settings import Settings
from ttt_core.support.errors import InputError
from ttt_core.support.files import decoded, read_bytes, read_text, write_files, writing
from ttt_core.support.interrupts import uninterrupted
from ttt_core.support.written import keep_copy, write_outputs
from ttt_lab.play.records import COLUMNS, FIRST_COLUMNS, Record, is_of, naming, number_in
from ttt_lab.settings_file import to_toml
from ttt_lab.tables import Table, parse_table, with_columns

LOG, AGENTS = Path("report", "games.csv"), Path("report", "agents")
BACKUP = Path("report", ".games.backup")
REQUIRED = [name for name in FIRST_COLUMNS if name != "time"]
HEADING = ",".join(COLUMNS)
LOCK_TIMEOUT = 5  # seconds to wait for the lock


@dataclass(frozen=True)
class Contents:
    records: list[Record]  # in the order played
    problems: list[str]  # a sentence for each row that was left out
    others: int  # how many rows are of another game, or of other rules
    last: int  # the highest number of any game's row


class GameLog:
    def __init__(self, project: Path) -> None:
        self._project, self.path = project, project / LOG
        self.unsaved: list[tuple[Record, Agent | None]] = []

    def read(self, game: Game) -> Contents:
        return contents_of(self._text(), game)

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

    def _text(self) -> str:
        if not self.path.exists():
            return ""
        # A legacy code page can only affect notes, and the names that a user's rules give.
        text = read_text(self.path, errors="replace")
        return "" if HEADING.startswith(text) else text  # a heading that was cut short is no fault

    def _back_up(self, records: list[Record]) -> None:
        """A spreadsheet that has the log open can save its older copy over the new games."""
        path = self._project / BACKUP
        with suppress(OSError, InputError):  # the log itself is safe
            text = read_text(path, errors="replace") if path.exists() else ""
            write_files({path: _extended(text, records).encode(errors="replace")})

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
        for number, record in enumerate(records, contents_of(text, records[0].game).last + 1):
            record.number = number
        text = _extended(text, records)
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


def contents_of(text: str, game: Game) -> Contents:
    """The rows of one game in a log's text, which may come from elsewhere, as a hand-in's does."""
    table = _parsed(text) or Table(COLUMNS, ",", {})
    records: list[Record] = []
    problems, seen, others, last = [], dict[object, int](), 0, 0
    for line, row in table.rows.items():
        try:
            number = number_in(row) or last + 1  # a row that was added by hand has none
            if is_of(row, game):
                record = replace(Record.from_row(row, game), number=number)
                key = (number, record.agent, record.seat, record.moves)
                if seen.setdefault(key, line) != line:
                    raise InputError(f"it repeats line {seen[key]}.")
                records.append(record)
            else:
                others += 1
        except InputError as error:
            problems.append(f"{LOG.name}, line {line}, is left out: {error}")
        else:
            last = max(last, number)
    return Contents(sorted(records, key=lambda record: record.number), problems, others, last)


def _extended(text: str, records: list[Record]) -> str:
    """A log's text with more rows. If it lacks the columns that name the game, it gains them."""
    text = text if text.strip() else HEADING
    table = cast(Table, _parsed(text))
    if lacking := {k: v for k, v in naming(tic_tac_toe()).items() if k not in table.columns}:
        if len(lacking) == 1:  # the rows have the other column, and may be of any game
            lacking = dict.fromkeys(lacking, "")
        text = with_columns(text, table, lacking)
        table = cast(Table, _parsed(text))
    lines = [table.line(record.to_row()) for record in records]
    return "\n".join([text.removesuffix("\n"), *lines, ""])


def _parsed(text: str) -> Table | None:
    advice = "Put them back, or move the file away to start a new one."
    return parse_table(text, LOG.name, REQUIRED, advice)

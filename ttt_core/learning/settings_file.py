"""settings.toml: the title page, Part 1's settings and a table for each further experiment."""

import datetime
import json
from dataclasses import asdict, dataclass, field, fields, replace
from os import PathLike
from pathlib import Path
from typing import Any

from ttt_core.learning.hidden_settings import (
    BluffingSettings,
    BluffingStudy,
    DuelSettings,
    DuelStudy,
)
from ttt_core.learning.network_settings import SHARED, NetworkSettings
from ttt_core.learning.settings import Settings
from ttt_core.learning.study_settings import BlackjackSettings, BlackjackStudy, SearchStudy
from ttt_core.support.errors import InputError, blaming, suggestion
from ttt_core.support.files import read_text
from ttt_core.support.project import SETTINGS_FILE, find_project
from ttt_core.support.rules import EPOCHS, FRACTION, Checked, Rule, list_of, one_of, setting, whole
from ttt_core.support.toml_slips import LARGEST_FILE, lower_case, parse

TEXT = Rule("text in quotes", lambda v: isinstance(v, str), str.strip)
DATE = Rule("a date, or text in quotes", lambda v: isinstance(v, str | datetime.date), str)
SEEDS = whole(6, 10_000)  # a median of fewer than six has no 95% interval
_ANY_PARTS = list_of(whole(1, 3), 3)
PARTS = Rule(
    "[1], [1, 2], [1, 3] or [1, 2, 3]", lambda v: _ANY_PARTS.accepts(v) and 1 in v, _ANY_PARTS.tidy
)


@dataclass(frozen=True, kw_only=True)
class Report(Checked):
    title: str = setting("Learning Tic-Tac-Toe by Q-Learning", TEXT)
    author: str = setting("", TEXT)
    course: str = setting("", TEXT)
    date: str = setting("", DATE)
    parts: tuple[int, ...] = setting((1, 2, 3), PARTS)
    paper: str = setting("a4", one_of("a4", "letter"))
    font: str = setting("", TEXT)  # for scripts that the bundled fonts lack


@dataclass(frozen=True, kw_only=True)
class Exploration(Checked):
    epsilon: tuple[float, ...] = setting((0.0, 0.5), list_of(FRACTION, 4))
    epsilon_step: tuple[float, ...] = setting((0.0, 0.05), list_of(FRACTION, 4))
    epsilon_every: tuple[int, ...] = setting((2, 100), list_of(EPOCHS, 4))
    seeds: int = setting(20, SEEDS)


@dataclass(frozen=True, kw_only=True)
class LearningRates(Checked):
    rates: tuple[float, ...] = setting((0.1, 0.4, 0.7, 1.0), list_of(FRACTION, 8))
    seeds: int = setting(100, SEEDS)


@dataclass(frozen=True, kw_only=True)
class Appendix(Checked):
    seeds: int = setting(20, SEEDS)


@dataclass(frozen=True, kw_only=True)
class NetworkComparison(Checked):
    seeds: int = setting(6, SEEDS)


@dataclass(frozen=True, kw_only=True)
class SettingsFile:
    report: Report = field(default_factory=Report)
    training: Settings = field(default_factory=Settings)
    exploration: Exploration = field(default_factory=Exploration)
    learning_rates: LearningRates = field(default_factory=LearningRates)
    network: NetworkSettings = field(default_factory=NetworkSettings)
    network_comparison: NetworkComparison = field(default_factory=NetworkComparison)
    appendix: Appendix = field(default_factory=Appendix)
    network_study: NetworkComparison = field(default_factory=NetworkComparison)
    search_study: SearchStudy = field(default_factory=SearchStudy)
    blackjack: BlackjackSettings = field(default_factory=BlackjackSettings)
    blackjack_study: BlackjackStudy = field(default_factory=BlackjackStudy)
    bluffing: BluffingSettings = field(default_factory=BluffingSettings)
    bluffing_study: BluffingStudy = field(default_factory=BluffingStudy)
    duel: DuelSettings = field(default_factory=DuelSettings)
    duel_study: DuelStudy = field(default_factory=DuelStudy)


TABLES: dict[str, Any] = {table.name: table.type for table in fields(SettingsFile)}
STUDIES = tuple(TABLES)[tuple(TABLES).index("search_study") :]
KINDS = {
    spec.name: kind
    for kind, wanted in (("list", tuple[int, ...]), ("whole", int))
    for table in TABLES.values()
    for spec in fields(table)
    if spec.type == wanted
}


def load_file(path: str | PathLike[str] | None = None) -> SettingsFile:
    """Every table of a settings file, checked; by default the nearest settings.toml."""
    file = find_project() / SETTINGS_FILE if path is None else Path(path)
    text = read_text(file, LARGEST_FILE)
    with blaming(file.name):
        document = lower_case(parse(text, KINDS))
        tables = SettingsFile(**{name: _table(name, keys) for name, keys in document.items()})
        given = lower_case(document.get("network", {}))
        shared = {key: getattr(tables.training, key) for key in SHARED if key not in given}
        return replace(tables, network=replace(tables.network, **shared))


def to_toml(settings: Settings) -> str:
    """The [training] table that gives these settings. For such values, JSON is valid TOML."""
    lines = [f"{key} = {json.dumps(value)}\n" for key, value in asdict(settings).items()]
    return "".join(["[training]\n", *lines])


def _table(name: str, keys: object) -> Any:
    if not isinstance(keys, dict):
        raise InputError(f"{name} stands outside any table. {_home_of(name)}".strip())
    if name not in TABLES:
        raise InputError(f"There is no table called [{name}]. {suggestion(name, TABLES)}")
    keys = lower_case(keys)
    for key in keys:
        known = TABLES[name].__dataclass_fields__
        if key not in known and f"{key}s" not in known and (home := _home_of(key, name)):
            raise InputError(f"[{name}] has no setting called {key}. {home}")
    try:
        return TABLES[name](**keys)
    except InputError as error:
        raise InputError(f"[{name}] {error}") from None


def _home_of(key: str, found_in: str = "") -> str:
    """A key among the report's is not sent to a study, where it would do nothing for the report."""
    homes = [
        f"[{name}]"
        for name, table in TABLES.items()
        if key in table.__dataclass_fields__ and (name in STUDIES) == (found_in in STUDIES)
    ]
    return f"Put it under {' or '.join(homes)}." if homes else ""

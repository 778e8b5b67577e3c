"""Reading settings.toml. Each table is checked by the class that `TABLES` names for it."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import fields, make_dataclass, replace
from functools import cache, partial
from operator import attrgetter
from os import PathLike
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from ttt_core.learning.settings import Loadable, Settings, common_fields
from ttt_core.support.errors import InputError, suggestion
from ttt_core.support.files import read_text
from ttt_core.support.project import SETTINGS_FILE, find_project
from ttt_core.support.rules import Checked
from ttt_lab.support.errors import error_context
from ttt_lab.support.lenient_toml import LARGEST_FILE, lower_case, parse

TABLES = {
    "report": "ttt_lab.report.settings:Report",
    "training": "ttt_core.learning.settings:Settings",
    "exploration": "ttt_lab.report.settings:Exploration",
    "learning_rates": "ttt_lab.report.settings:LearningRates",
    "network": "ttt_core.learning.network_settings:NetworkSettings",
    "network_comparison": "ttt_lab.report.settings:NetworkComparison",
    "appendix": "ttt_lab.report.settings:Appendix",
    "network_study": "ttt_studies.network.settings:NetworkStudy",
    "search_study": "ttt_studies.search.settings:SearchStudy",
    "parallel_study": "ttt_studies.search.settings:ParallelStudy",
    "blackjack": "ttt_studies.blackjack.settings:BlackjackSettings",
    "blackjack_study": "ttt_studies.blackjack.settings:BlackjackStudy",
    "bluffing": "ttt_studies.hidden.settings:BluffingSettings",
    "bluffing_study": "ttt_studies.hidden.settings:BluffingStudy",
    "duel": "ttt_studies.hidden.settings:DuelSettings",
    "duel_study": "ttt_studies.hidden.settings:DuelStudy",
    "geister": "ttt_studies.hidden.geister.settings:GeisterSettings",
    "geister_study": "ttt_studies.hidden.geister.settings:GeisterStudy",
    "curiosity_study": "ttt_studies.ppo.settings:CuriosityStudy",
    "dungeon_study": "ttt_studies.ppo.settings:DungeonStudy",
    "teamwork_study": "ttt_studies.ppo.settings:TeamworkStudy",
    "ledges_study": "ttt_studies.ppo.settings:LedgesStudy",
}


class SettingsFile:
    """A frozen dataclass with a field for each table whose code is here: in a hand-in, no study."""

    def __getattr__(self, name: str) -> Any:
        if name in TABLES:
            raise AttributeError(f"[{name}] needs {TABLES[name]}, which is not installed.")
        raise AttributeError(_no_table(name))

    def __reduce__(self) -> tuple[Any, ...]:
        return _whole, (vars(self),)


def load_file(path: str | PathLike[str] | None = None) -> SettingsFile:
    """Every table of a settings file, checked; by default the nearest settings.toml."""
    tables = _read(path, TABLES)
    if not tables["network"].can_play:  # so there can be no Part 3
        parts = tuple(part for part in tables["report"].parts if part != 3)
        tables["report"] = replace(tables["report"], parts=parts)
    return _whole(tables)


def load_table(name: str, path: str | PathLike[str] | None = None) -> Any:
    """One table of a settings file, for `Settings.load` and its like."""
    return _read(path, [name])[name]


def settings_in(folder: Path) -> SettingsFile:
    """A project's settings, or the defaults if the folder is no project."""
    if (folder / SETTINGS_FILE).exists():
        return load_file(folder / SETTINGS_FILE)
    return _whole({name: _table(name, {}) for name in filter(class_of, TABLES)})


def tables_in(text: str) -> dict[str, dict[str, Any]]:
    """Each table's keys and values as they were typed, before the values are checked."""
    return {name: _keys(name, keys) for name, keys in lower_case(parse(text, _type)).items()}


def to_toml(settings: Settings) -> str:
    """The [training] table that gives these settings. For such values, JSON is valid TOML."""
    literal = partial(json.dumps, ensure_ascii=False)
    if isinstance(game := settings.game, str):
        lines = [f"game = {literal(game)}"]
    else:
        lines = [f'game = "game.py:{game.name}"  # put the class in that file']
    if settings.course_game:
        lines.append(f"course_game = {literal(settings.course_game)}")
    lines += [f"{key} = {literal(value)}" for key, value in common_fields(settings).items()]
    if isinstance(learner := settings.learner, type):
        lines.append(f'learner = "learner.py:{learner.__name__}"  # put the class in that file')
    elif learner:
        lines.append(f"learner = {literal(learner)}")
    given = {name: value for name, value in settings.options.items() if value is not None}
    lines += [f"options.{literal(k)} = {literal(v)}" for k, v in given.items()]
    return "\n".join(["[training]", *lines, ""])


@cache
def class_of(table: str) -> type[Checked] | None:
    """None if there is no such table, or if its code is not here."""
    try:
        return resolve_name(TABLES[table]) if table in TABLES else None
    except ModuleNotFoundError:
        return None


def _read(path: str | PathLike[str] | None, wanted: Iterable[str]) -> dict[str, Any]:
    """The tables that are not wanted are checked too, as a wanted key may have strayed there."""
    file = find_project() / SETTINGS_FILE if path is None else Path(path)
    text = read_text(file, LARGEST_FILE)
    with error_context(file.name):
        given = tables_in(text)
        names = filter(class_of, dict.fromkeys([*given, *wanted]))
        tables = {name: _table(name, given) for name in names}
    found = {name: tables[name] for name in wanted if name in tables}
    return {k: v.relative_to(file) if isinstance(v, Loadable) else v for k, v in found.items()}


def _whole(tables: dict[str, Any]) -> SettingsFile:
    return _with_fields(*tables)(**tables)


@cache
def _with_fields(*names: str) -> type[SettingsFile]:
    return make_dataclass("SettingsFile", names, bases=(SettingsFile,), frozen=True)


def _type(place: Sequence[str]) -> type | None:
    owner = class_of(place[0]) if len(place) == 2 else None
    return owner.type_of(place[1]) if owner else None


def _keys(name: str, keys: object) -> dict[str, Any]:
    if not isinstance(keys, dict):
        raise InputError(f"{name} stands outside any table. {_home_of(name, 'training')}".strip())
    if name not in TABLES:
        raise InputError(_no_table(name))
    return lower_case(keys)


def _table(name: str, given: dict[str, dict[str, Any]]) -> Any:
    owner: Any = class_of(name)
    keys = given.get(name, {})
    for key in keys:
        if not _has(name, key) and not _has(name, f"{key}s") and (home := _home_of(key, name)):
            raise InputError(f"[{name}] has no setting called {key}. {home}")
    try:
        table = owner(**keys)
    except InputError as error:
        raise InputError(f"[{name}] {error}") from None
    inherited = {
        spec.name: (spec.metadata["by"] or attrgetter(spec.name))(_table(leader, given))
        for spec in fields(owner)
        if (leader := spec.metadata.get("follows")) and spec.name not in keys
    }
    return replace(table, **inherited) if inherited else table


def _home_of(key: str, found_in: str) -> str:
    """A key is not sent between the report and a study, or two studies: it would change those."""
    homes = [f"[{x}]" for x in TABLES if _study(x) == _study(found_in) and _has(x, key)]
    return f"Put it under {' or '.join(homes)}." if homes else ""


def _has(table: str, key: str) -> bool:
    is_a_field = _type([table, key]) is not None
    return is_a_field and key not in getattr(class_of(table), "never_typed", ())


def _study(table: str) -> str:
    package, study, *_ = TABLES[table].split(".")
    return study if package == "ttt_studies" else ""


def _no_table(name: str) -> str:
    return f"There is no table called [{name}]. {suggestion(name, TABLES)}"

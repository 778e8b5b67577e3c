"""`ttt init --game`: a new project's files, changed for another game than tic-tac-toe."""

import json
import re
from pathlib import Path
from typing import Any

from ttt_core.game.loading import load_game
from ttt_core.game.names import game_name, is_in_a_file, tested_settings, without_folder
from ttt_core.games import TIC_TAC_TOE
from ttt_core.learning.settings import Settings
from ttt_core.support.errors import InputError
from ttt_core.support.files import decoded, read_bytes
from ttt_core.support.project import SETTINGS_FILE
from ttt_core.support.user_source import NamedFile, read_source
from ttt_lab.report.settings import FEW_SEEDS, title_for
from ttt_lab.support.errors import error_context
from ttt_lab.support.named_files import files_named_in

LONG_RUN = 1_000_000  # games


def worked_report_for(files: dict[Path, bytes], name: str) -> dict[Path, bytes]:
    """Part 3 is left out until the author names a network, as ours plays only tic-tac-toe."""
    name = game_name(name)
    if name == TIC_TAC_TOE:
        return files
    changed = for_game(files, name)
    text = with_values(decoded(changed[Path(SETTINGS_FILE)]), "report", {"parts": [1, 2]})
    return changed | {Path(SETTINGS_FILE): text.encode()}


def for_game(files: dict[Path, bytes], name: str) -> dict[Path, bytes]:
    """A user's own page of rules is copied in, with the files by it that it imports or names."""
    game = load_game(name)  # if the rules have a mistake, nothing is written
    tested = tested_settings(name)
    with error_context(f"The settings on the page of {game.title}"):
        settings = Settings(**tested)
    changed = dict(files)
    if is_in_a_file(name):
        source = read_source(name)
        page = list(source.texts)[-1]
        changed |= _own_files(source, page.parent.resolve(), taken=set(changed))
        name = without_folder(name)

    text = decoded(files[Path(SETTINGS_FILE)])
    text = with_values(text, "report", {"title": title_for(game.title)})
    text = with_values(text, "training", {**tested, "game": name})
    if "epsilon" in tested:
        text = with_values(text, "exploration", _other_schedules(settings))
    if settings.games > LONG_RUN:
        line = f"seeds = {FEW_SEEDS}".ljust(27) + " # few, as each run is long"
        text = re.sub(r"(?m)^# seeds = .*", line, text)
    changed[Path(SETTINGS_FILE)] = text.encode()
    return changed


def _own_files(source: NamedFile, folder: Path, taken: set[Path]) -> dict[Path, bytes]:
    files = {Path(path.name): text.encode() for path, text in source.texts.items()}
    for path in map(Path.resolve, files_named_in(source)):
        if path.is_relative_to(folder):
            files.setdefault(path.relative_to(folder), read_bytes(path))
    if clashes := sorted(taken & set(files)):
        raise InputError(f"A project has a {clashes[0]} of its own. Give yours another name.")
    return files


def _other_schedules(settings: Settings) -> dict[str, Any]:
    """For each number of the schedule, two values that are far from that of Part 1."""
    return {
        "epsilon": [0.0, 1.0 if 0.25 <= settings.epsilon <= 0.75 else 0.5],
        "epsilon_step": [0.0, min(1.0, round(5 * settings.epsilon_step, 6)) or 0.05],
        "epsilon_every": [max(1, settings.epsilon_every // 10), 5 * settings.epsilon_every],
    }


def with_values(text: str, table: str, values: dict[str, Any]) -> str:
    """Set these keys of a table. A comment that gave the reason for the old value is dropped."""
    start = re.search(rf"(?m)^\[{table}\].*\n", text)
    if not start:
        return with_values(f"{text}\n[{table}]\n", table, values)
    before, (body, bracket, after) = text[: start.end()], text[start.end() :].partition("\n[")
    for key, value in values.items():
        line = f"{key} = {json.dumps(value, ensure_ascii=False)}"
        old = re.search(rf"(?m)^{key} *=.*?( +# .*)?$", body)
        if old is None:
            body = f"{line}\n{body}"
            continue
        comment = (old[1] or "").strip()
        if comment and ", so that " not in comment and key != "parts":
            line = f"{line:<27} {comment}"
        body = body[: old.start()] + line + body[old.end() :]
    return before + body + bracket + after

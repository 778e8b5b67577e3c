"""`ttt check`: one file of the author's, or all of their work."""

import argparse
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import ttt_core as ttt
from ttt_core.support.errors import InputError
from ttt_core.support.project import SETTINGS_FILE, find_project
from ttt_lab.support.project import LEARNER_FILE, NETWORK_FILE, project_or_here

if TYPE_CHECKING:
    from ttt_lab.check.result import Check
    from ttt_lab.check.simulator import SimulatorCheck
    from ttt_lab.settings_file import SettingsFile


def check(options: argparse.Namespace) -> int:
    """Check your simulator, learner or network. In an exercise, say where you stand on all."""
    from ttt_lab.check.own_work import own_classes
    from ttt_lab.settings_file import load_file, settings_in

    if options.file:
        return int(not _check_one(options.file, settings_in(project_or_here())))
    project = find_project()
    file = load_file(project / SETTINGS_FILE)
    if file.report.exercise:
        return int(not _show_standing(project, file))
    own = own_classes(file)
    own.setdefault("learner", str(project / LEARNER_FILE))
    verdicts = [_check_one(name, file) for name in own.values()]
    return int(not all(verdicts))


def _show_standing(project: Path, file: "SettingsFile") -> bool:
    """Return whether all the code passes."""
    from ttt_lab.handin.standing import Standing

    standing = Standing(project, file)
    print(*standing.items, sep="\n")
    if points := standing.points():
        print("", *points, sep="\n")
    return standing.code_passes


def _check_one(name: str, file: "SettingsFile") -> bool:
    from ttt_lab.check.own_work import is_page_of_rules, playable
    from ttt_lab.check.simulator import check_simulator

    training, network = file.training, file.network
    result: Check | SimulatorCheck
    if _means(name, training.course_game and training.game):
        result = check_simulator(training.game, training.course_game)
    elif _means(name, training.learner):
        result = ttt.check(playable(training))
    elif _means(name, network.learner):
        result = ttt.check(playable(network))
    elif is_page_of_rules(name):
        result = check_simulator(name, _game_to_hold_against(name, training))
    elif Path(name.partition(".py")[0]).name == Path(NETWORK_FILE).stem:
        result = ttt.check(replace(playable(network), learner=name, options={}))
    else:  # the options in settings.toml are meant for the class that it names
        result = ttt.check(name, game=training.course_game or training.game)
    print(f"{Path(name).name}: {result}")
    return result.ok


def _means(typed: str, setting: str) -> bool:
    """Whether what was typed is the class that a setting names, or its file."""
    from ttt_core.support.user_source import CLASS_IN_FILE, path_of

    one, other = CLASS_IN_FILE.fullmatch(typed), CLASS_IN_FILE.fullmatch(setting)
    if not (one and other) or one["name"] not in (None, other["name"]):
        return False
    return path_of(typed, one["file"]).resolve() == path_of(setting, other["file"]).resolve()


def _game_to_hold_against(name: str, training: "ttt.Settings") -> Any:
    if training.course_game or not _means(name, training.game):
        return training.course_game or training.game
    raise InputError(
        f"{name} is this project's own game, so there is nothing to hold it against. Under "
        f'[training] in {SETTINGS_FILE}, name the game that it should play: course_game = "nim".'
    )

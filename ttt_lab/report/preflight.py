"""Before any notebook runs: refuse what would fail late, and say if the build will be long."""

import time
from collections.abc import Callable
from dataclasses import replace
from itertools import pairwise

from ttt_core.game.board import tic_tac_toe
from ttt_core.learning.learner_source import name_of
from ttt_core.learning.network_settings import AnySettings, NetworkSettings
from ttt_core.learning.settings import game_of
from ttt_core.support.errors import InputError
from ttt_core.support.project import SETTINGS_FILE
from ttt_core.support.ranges import check_size
from ttt_lab import result_cache
from ttt_lab.report.outputs import REPORT, Volume
from ttt_lab.report.settings import FEW_SEEDS
from ttt_lab.settings_file import SettingsFile
from ttt_lab.support.errors import error_context
from ttt_lab.support.project import LEARNER_FILE, NETWORK_FILE
from ttt_lab.support.wording import count, listed

OVERHEAD = 10  # seconds to start the kernels, draw and typeset
LONG_BUILD = 180  # seconds
NETWORK_GAMES = 600  # a replay memory may wait for many moves before it draws any
NO_PART_3 = f"To build the report without Part 3, remove the 3 from `parts` in {SETTINGS_FILE}."
TABLES = ("exploration", "learning_rates", "appendix")


def check_sizes(settings: SettingsFile, volume: Volume) -> None:
    parts = settings.report.parts
    tables = ["exploration", "appendix"]
    if 2 in parts:
        tables.append("learning_rates")
    if 3 in parts:
        tables.append("network_comparison")
    for name in tables if volume == REPORT else {"network_study"} & set(vars(settings)):
        epochs = (settings.network if name.startswith("network") else settings.training).epochs
        with error_context(f"{SETTINGS_FILE}, [{name}]"):
            check_size((epochs + 1) * getattr(settings, name).seeds)


def check_exercise(settings: SettingsFile) -> None:
    if settings.report.exercise and not settings.training.learner:
        raise InputError(
            "This project is an exercise: its Part 1 agent has to be a learner that you wrote, not "
            f'the built-in one. Under [training] in {SETTINGS_FILE}, set learner = "{LEARNER_FILE}:'
            'QLearner". `ttt check` tells you what that still needs.'
        )
    has_part_3 = settings.training.course_game and 3 in settings.report.parts
    if settings.report.exercise and has_part_3 and not settings.network.learner:
        raise InputError(
            "This project is an exercise: its Part 3 has to be a network that you wrote. Under "
            f'[network] in {SETTINGS_FILE}, set learner = "{NETWORK_FILE}:QNetwork". {NO_PART_3}'
        )


def check_learner(settings: SettingsFile, tell: Callable[[str], None]) -> None:
    """Anyone who trains the agents again has to get the ones that the report describes."""
    if learner := settings.training.learner:
        _check_repeatable(settings.training, result_cache.SAMPLE_GAMES)
        tell(f"The learner is {name_of(learner)}.")
        few = [f"[{name}]" for name in TABLES if getattr(settings, name).seeds == FEW_SEEDS]
        if few and not settings.report.exercise:  # whose settings file says so
            tell(
                f"Comparisons take {FEW_SEEDS} seeds with it; for more, set `seeds` under "
                f"{listed(few, 'or')}."
            )
    if 3 in settings.report.parts and settings.network.learner:
        try:
            _check_repeatable(settings.network, NETWORK_GAMES)
        except InputError as error:
            raise InputError(f"{name_of(settings.network.learner)}: {error}\n{NO_PART_3}") from None
        tell(f"The network is {name_of(settings.network.learner)}.")


def _check_repeatable(settings: AnySettings, games: int) -> None:
    first, second = (result_cache.sample_of_play(settings, games) for _ in range(2))
    if first != second:
        raise InputError(
            f"Two runs of {name_of(settings.learner)} with one seed learned different values, so "
            "the report would describe several agents. Take every random number from the rng that "
            "its __init__ is given; `ttt check` says more."
        )


def forecast(settings: SettingsFile, tell: Callable[[str], None]) -> None:
    """From a few epochs of each learner. Those are timed only if the work is unusual."""
    from joblib import cpu_count

    seconds = 0.0
    for (each, runs), usual in zip(_runs(settings).items(), (800, 7), strict=False):
        if each.learner or runs * _work(each) > 2 * usual * _work(type(each)()):
            seconds += runs * _seconds(each) / min(runs, cpu_count())
    if (seconds := seconds + OVERHEAD) > LONG_BUILD:
        minutes = round(seconds / 60)
        span = count(minutes, "minute") if minutes < 120 else count(round(minutes / 60), "hour")
        tell(
            f"This build will take about {span}, unless its runs are kept from an earlier one. "
            f"Fewer epochs would shorten it, as would fewer seeds, down to {FEW_SEEDS}."
        )


def _runs(file: SettingsFile) -> dict[AnySettings, int]:
    """About how often the project's notebooks train each kind of learner."""
    plan, parts, own = file.exploration, file.report.parts, bool(file.training.learner)
    schedules = 1 + len(plan.epsilon) + len(plan.epsilon_step) + len(plan.epsilon_every)
    rates, seeds = file.learning_rates, file.network_comparison.seeds
    runs = schedules * plan.seeds * (1 if own else 2) + (2 if own else 9) * file.appendix.seeds + 10
    if 2 in parts:
        runs += rates.seeds * (len(rates.rates) + (1 if own else 2))
    each = {file.training: runs} | ({file.network: seeds + 1} if 3 in parts else {})
    # Nearly all the runs are those of comparisons, which play next to no test games.
    return {replace(settings, test_games=1): times for settings, times in each.items()}


def _work(settings: AnySettings) -> float:
    if isinstance(settings, NetworkSettings) and not settings.learner:
        weights = sum(a * b for a, b in pairwise(settings.layers))
        return settings.updates * (1e6 + settings.batch_size * weights)
    grading = 250 * len(game_of(settings).parent) / len(tic_tac_toe().parent)  # in games
    return settings.games + settings.epochs * (grading + settings.test_games)


def _seconds(settings: AnySettings) -> float:
    from ttt_core.learning.sweeps import history_of

    def timed(each: AnySettings) -> float:
        start = time.perf_counter()
        history_of(each)
        return time.perf_counter() - start

    short = replace(settings, epochs=1, episodes_per_epoch=min(settings.episodes_per_epoch, 400))
    timed(short)  # which compiles
    shorter = replace(short, epochs=0)
    early, spent = timed(shorter), timed(short)
    while spent < 0.25 and _work(short) < _work(settings):
        shorter, games = short, min(settings.episodes_per_epoch, 3 * short.episodes_per_epoch)
        epochs = 1 if games > short.episodes_per_epoch else min(settings.epochs, 3 * short.epochs)
        short = replace(short, epochs=epochs, episodes_per_epoch=games)
        early, spent = spent, timed(short)
    # The first epochs are the slowest, so the rest are reckoned at the pace of the latest.
    pace = max(spent - early, spent / 4) / (_work(short) - _work(shorter))
    return spent + pace * max(0, _work(settings) - _work(short))

"""`load_game`: from a name or a page of rules to a listed game."""

import inspect
import json
import os
import threading
from collections.abc import Mapping
from dataclasses import replace
from functools import lru_cache, partial
from typing import Any

from ttt_core.game.board import Game, tic_tac_toe
from ttt_core.game.exploring import Limits
from ttt_core.game.names import game_name, page_of, read_game, split_name, with_options
from ttt_core.game.ordering import list_game
from ttt_core.game.simulator import twins_of
from ttt_core.games import TIC_TAC_TOE
from ttt_core.support.errors import InputError, suggestion
from ttt_core.support.project import SETTINGS_FILE
from ttt_core.support.rules import whole
from ttt_core.support.threads import silently
from ttt_core.support.user_source import SourceError, describe_error

LIMITS = {"max_positions": whole(1, 10_000_000), "max_moves": whole(1, 100_000)}
_listing = threading.RLock()  # so that the threads of a sweep list their game only once


def load_game(game: Any = TIC_TAC_TOE, /, **options: Any) -> Game:
    """List one of our games, a file's class such as "game.py:Mine", or an object with rules.

    The options go to the class, but for `max_positions` and `max_moves`, which every game takes.
    """
    if isinstance(game, Game):
        if options:
            raise InputError("This game is listed already. Give the options with its name.")
        return game
    if not isinstance(game, str | os.PathLike):
        return _from_rules(game, options)
    name = read_game(game_name(game))
    if options:
        name = with_options(name, options)
    with _listing:
        return _from_name(name, tuple(getattr(name, "texts", {}).items()))


def load_simulator(simulator: Any, course_game: str) -> Game:
    """The game that a student's rules give. They must agree with the course's in every position.

    Its positions are numbered as the course's are, so its agents are graded like any others.
    """
    course_game = read_game(course_game)
    if isinstance(simulator, str):
        simulator = read_game(simulator)
    sources = [tuple(getattr(x, "texts", {}).items()) for x in (simulator, course_game)]
    with _listing:
        return _from_simulator(simulator, course_game, tuple(sources))


def rules_of(game: Any) -> Any:
    """The page of rules of anything that `load_game` takes, which is not listed for that."""
    if isinstance(game, Game):
        return game.rules
    if not isinstance(game, str | os.PathLike):
        return _made(game, {}) if isinstance(game, type) else game
    name = game_name(game)
    options = split_name(name)[1]
    _take_limits(options)
    return _made(page_of(name), options)


@lru_cache(maxsize=4)
@silently()
def _from_simulator(simulator: Any, course_game: str, _sources: object) -> Game:
    course, rules = load_game(course_game), rules_of(simulator)
    try:
        states = [twins.state for twins in twins_of(rules, course)]
    except SourceError as error:
        raise SourceError(
            f"{simulator} does not play {course.title} yet. {error}\n"
            f"To go on without it, set game = {json.dumps(str(course_game))} in {SETTINGS_FILE}."
        ) from None
    reload = partial(load_simulator, simulator, course_game)
    return replace(course, rules=rules, states=states, course=course, reload=reload)


@lru_cache(maxsize=8)
def _from_name(name: str, _source: object) -> Game:
    if name == TIC_TAC_TOE:
        return tic_tac_toe()
    options = split_name(name)[1]
    limits = _take_limits(options)
    listed = list_game(_made(page_of(name), options), limits)
    return Game(str(name), **listed, reload=partial(load_game, name))


def _from_rules(rules: Any, options: Mapping[str, Any]) -> Game:
    others = dict(options)
    limits, reload = _take_limits(others), partial(load_game, rules, **options)
    if isinstance(rules, type):
        rules = _made(rules, others)
    elif others:
        raise InputError(f"Give {min(others)} to the class of these rules, as they are made.")
    return Game(type(rules).__name__, **list_game(rules, limits), reload=reload)


def _made(page: type, options: Mapping[str, Any]) -> Any:
    taken = inspect.signature(page).parameters
    if not any(each.kind == each.VAR_KEYWORD for each in taken.values()):
        for key in options.keys() - taken:
            hint = suggestion(key, [*taken, *LIMITS])
            raise InputError(f"{page.__name__} has no option called {key}. {hint}")
    try:
        return page(**options)
    except Exception as error:
        raise SourceError(describe_error(error, None)) from None


def _take_limits(options: dict[str, Any]) -> Limits:
    given = [key for key in LIMITS if key in options]
    return Limits(**{key: LIMITS[key].check(key, options.pop(key)) for key in given})

"""`load_game`: from a name such as "nim(heaps=[3, 4, 5])", or a page of rules, to a listed game."""

import ast
import inspect
import os
import re
import threading
import unicodedata
from collections.abc import Mapping
from functools import lru_cache, partial
from pkgutil import resolve_name
from typing import Any

from ttt_core.game.board import Game, tic_tac_toe
from ttt_core.game.exploring import Limits
from ttt_core.game.ordering import list_game
from ttt_core.games import PAGES, TIC_TAC_TOE
from ttt_core.support.errors import InputError, suggestion
from ttt_core.support.rules import whole
from ttt_core.support.user_source import (
    CLASS_IN_FILE,
    NamedFile,
    SourceError,
    class_in,
    describe_error,
    read_source,
)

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
    name = read_game(game_setting(game))
    if options:
        name = _with_options(name, options)
    with _listing:
        return _from_name(name, tuple(getattr(name, "texts", {}).items()))


def game_setting(game: Any) -> Any:
    """For settings: a name in its usual spelling, or else the listed game. No file is run."""
    if isinstance(game, NamedFile):
        return game
    if not isinstance(game, str | os.PathLike):
        listed = load_game(game)
        is_ours = type(listed.rules).__module__.startswith("ttt_core.games.")
        return listed.name if is_ours and listed.name.partition("(")[0] in PAGES else listed
    return _name(*_split(os.fsdecode(game).strip()))


def read_game(game: Any) -> Any:
    """The same game, with the present source of its file if it names one."""
    return read_source(game) if is_in_a_file(game) else game


def is_in_a_file(game: Any) -> bool:
    """Whether it names a user's file, which listing the game would run."""
    return isinstance(game, str) and bool(CLASS_IN_FILE.fullmatch(game))


def tested_settings(name: str) -> dict[str, Any]:
    """How the settings on a game's page differ from the defaults. It need not have any."""
    return dict(getattr(_page(name), "settings", {}))


@lru_cache(maxsize=8)
def _from_name(name: str, _source: object) -> Game:
    if name == TIC_TAC_TOE:
        return tic_tac_toe()
    options = _split(name)[1]
    limits = _take_limits(options)
    listed = list_game(_made(_page(name), options), limits)
    return Game(str(name), **listed, reload=partial(load_game, name))


def _from_rules(rules: Any, options: Mapping[str, Any]) -> Game:
    others = dict(options)
    limits, reload = _take_limits(others), partial(load_game, rules, **options)
    if isinstance(rules, type):
        rules = _made(rules, others)
    elif others:
        raise InputError(f"Give {min(others)} to the class of these rules, as they are made.")
    return Game(type(rules).__name__, **list_game(rules, limits), reload=reload)


def _page(name: str) -> type:
    if is_in_a_file(name):
        return class_in(name, "moves")
    page: type = resolve_name(PAGES[_split(name)[0]])
    return page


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


def _with_options(name: str, more: Mapping[str, Any]) -> str:
    head, options = _split(name)
    longer: str = game_setting(_name(head, {**options, **more}))
    if isinstance(name, NamedFile):
        longer = NamedFile(longer)
        longer.texts = name.texts
    return longer


def _name(head: str, options: Mapping[str, Any]) -> str:
    """Our own pages take a tuple as they do a list, so that has only one spelling."""
    written = [f"{key}={_plain(value, head in PAGES)!r}" for key, value in options.items()]
    return f"{head}({', '.join(written)})" if options else head


def _plain(value: Any, as_lists: bool) -> Any:
    value = value.tolist() if hasattr(value, "tolist") else value
    if not isinstance(value, list | tuple | range):
        return value
    items = [_plain(item, as_lists) for item in value]
    return tuple(items) if isinstance(value, tuple) and not as_lists else items


def _split(name: str) -> tuple[str, dict[str, Any]]:
    """The game or its file and class, and the options that follow in round brackets."""
    if in_file := CLASS_IN_FILE.fullmatch(name):
        head, rest = ":".join(filter(None, in_file.group("file", "name"))), in_file["rest"]
        return head, _options(rest) if rest else {}
    head, bracket, rest = name.partition("(")
    unaccented = unicodedata.normalize("NFKD", head).encode("ascii", "ignore").decode()
    key = re.sub(r"[\s_-]+", "-", unaccented.strip().lower())
    if key not in PAGES:
        raise InputError(
            f"There is no game called {head.strip() or repr(name)}. {suggestion(key, PAGES)} "
            'Name a game of your own like "game.py:Mine".'
        )
    return key, _options(bracket + rest) if bracket else {}


def _options(text: str) -> dict[str, Any]:
    """They are read as data. As in the rest of a settings file, true and false need no capital."""
    try:
        call: Any = ast.parse("game" + text.replace("\xa0", " "), mode="eval").body
        if not call.args and isinstance(call.func, ast.Name) and all(x.arg for x in call.keywords):
            return {each.arg: _value(each.value) for each in call.keywords}
    except (SyntaxError, ValueError, TypeError, AttributeError):
        pass
    raise InputError(
        f"Can't read the options {text:.100}. Write them as in nim(heaps=[3, 4, 5], misere=true). "
        "Each is a number, text in quotes, true, false or a list."
    )


def _value(node: ast.expr) -> Any:
    if isinstance(node, ast.Name) and node.id in ("true", "false"):
        return node.id == "true"
    return ast.literal_eval(node)

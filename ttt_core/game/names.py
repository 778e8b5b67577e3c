"""A game's name, such as "nim(heaps=[3, 4, 5])" or "game.py:Mine", and the page that it means."""

import ast
import os
import re
import unicodedata
from collections.abc import Mapping
from pkgutil import resolve_name
from typing import Any

from ttt_core.games import PAGES
from ttt_core.support.errors import InputError, suggestion
from ttt_core.support.user_source import CLASS_IN_FILE, NamedFile, class_in, read_source


def game_name(name: str | os.PathLike[str]) -> str:
    """The name in its usual spelling. No file is read."""
    if isinstance(name, NamedFile):
        return name
    return _name(*split_name(os.fsdecode(name).strip()))


def read_game(game: Any) -> Any:
    """The same game, with the present source of its file if it names one."""
    return read_source(game) if is_in_a_file(game) else game


def is_in_a_file(game: Any) -> bool:
    """Whether it names a user's file, which listing the game would run."""
    return isinstance(game, str) and bool(CLASS_IN_FILE.fullmatch(game))


def without_folder(name: str) -> str:
    """The name for others to read, in which a user's file has no folder."""
    if not (parts := CLASS_IN_FILE.fullmatch(name)):
        return name
    return re.split(r"[\\/]", parts["file"])[-1] + name[parts.end("file") :]


def tested_settings(name: str) -> dict[str, Any]:
    """How the settings on a game's page differ from the defaults. It need not have any."""
    return dict(getattr(page_of(name), "settings", {}))


def page_of(name: str) -> type:
    if is_in_a_file(name):
        return class_in(name, "moves")
    page: type = resolve_name(PAGES[split_name(name)[0]])
    return page


def with_options(name: str, more: Mapping[str, Any]) -> str:
    head, options = split_name(name)
    longer = game_name(_name(head, {**options, **more}))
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


def split_name(name: str) -> tuple[str, dict[str, Any]]:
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

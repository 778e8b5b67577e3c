"""TOML as people type it: typos with one meaning are corrected, and the others are explained."""

import re
import tomllib
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any

from ttt_core.support.errors import InputError

LARGEST_FILE = 1_000_000  # bytes
THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}(,\d{3})+")
PLAIN = str.maketrans("−–\xa0", "-- ")


class Ambiguous(InputError):
    def __init__(self, line: int, reason: str) -> None:
        super().__init__(f"line {line}: {reason}")
        self.reason = reason


def parse(text: str, type_of: Callable[[Sequence[str]], type | None]) -> dict[str, Any]:
    """`type_of` gets a key below its tables' names. In an int or a tuple, no comma is decimal."""
    lines = text.split("\n")
    values = {at: (key, value, type_of(place)) for at, place, key, value in _bare_values(lines)}
    for at, (_, value, kind) in values.items():
        if kind is int and re.fullmatch(r"[1-9]\d{0,2}\.000", value):
            whole, thousands = value[:-4], value.replace(".", "")
            raise Ambiguous(
                at + 1, f"{value} could mean {whole} or {thousands}. Write it without the dot."
            )
    with suppress(ValueError, RecursionError):
        return tomllib.loads(text)
    try:
        return tomllib.loads("\n".join(_corrected(lines, values)))
    except tomllib.TOMLDecodeError as error:
        raise InputError(_explain(error, text)) from None
    except InputError:
        raise
    except (RecursionError, ValueError):
        raise InputError(
            "It has a number that is too long, or brackets nested too deeply."
        ) from None


def lower_case(table: dict[str, Any]) -> dict[str, Any]:
    lowered: dict[str, Any] = {}
    for key, value in table.items():
        if key.lower() in lowered:
            raise InputError(f"{key} is given twice, in different letter case.")
        lowered[key.lower()] = value
    return lowered


def _bare_values(lines: list[str]) -> Iterator[tuple[int, list[str], str, str]]:
    """Each line's place in the tables, its key, and its value, left empty if it has quotes."""
    in_long_text, table = False, ""
    for at, line in enumerate(lines):
        key, equals, rest = line.partition("=")
        if not in_long_text and (heading := re.match(r"\s*\[(.*?)\]", line)):
            table = heading[1]
        elif not in_long_text and equals and re.fullmatch(r"[\w.-]+", key.strip()):
            value = rest.partition("#")[0].strip()
            place = re.findall(r"[\w-]+", f"{table}.{key}".lower())
            yield at, place, key.strip(), "" if re.search("[\"']", value) else value
        in_long_text ^= (line.count('"""') + line.count("'''")) % 2 == 1


def _corrected(lines: list[str], values: Mapping[int, tuple[str, str, type | None]]) -> list[str]:
    """Nothing between quotes is ever changed."""
    corrected, has_decimal_comma = list(lines), False
    for at, (key, value, kind) in values.items():
        value = value.translate(PLAIN)
        value = value.lower() if value.lower() in ("true", "false") else value
        is_decimal = re.fullmatch(r"[+-]?\d+,\d+", value) and not THOUSANDS.fullmatch(value)
        if is_decimal and kind not in (int, tuple):
            value, has_decimal_comma = value.replace(",", "."), True
        value = re.sub(r"(?<![\w.])\.(?=\d)", "0.", value) or lines[at].partition("=")[2].strip()
        corrected[at] = f"{key} = {value}"
    for at, (_, value, _) in values.items():
        if has_decimal_comma and value.startswith("[") and re.search(r"(?<![\d.])0,\d", value):
            raise InputError(
                f"line {at + 1}: in {value[:60]}, a comma could mark decimals or separate. "
                "In a list, write decimals with a dot and put a space after each comma."
            )
    return corrected


def _explain(error: tomllib.TOMLDecodeError, text: str) -> str:
    """TOML's complaint, with the line itself and the usual cause."""
    place = re.search(r"at line (\d+)", str(error))
    line = text.split("\n")[int(place[1]) - 1] if place else text.strip().split("\n")[-1]
    if "overwrite" in str(error) or "twice" in str(error):
        hint = "It is given twice; keep one."
    elif re.search("[“”‘’]", line):
        hint = 'Use straight quotes (") around text.'
    elif "\xa0" in line:
        hint = "It has a no-break space, as pasted text often does. Type its spaces again."
    elif line.count("{") > line.count("}"):
        hint = "Close the brace, and keep all that is within it on one line."
    elif "\\" in line:
        hint = "Put text that has a backslash in single quotes."
    elif re.match(r"[^#\"']*\d,\d", line):
        hint = "A comma could mark decimals or thousands, or separate. Write 1.5, 1500 or [1, 5]."
    elif "=" not in line and line.strip()[:1].isalpha():
        hint = "If it is a title or a remark, start the line with #."
    else:
        hint = 'Write values like 0.5, 10000, true, "text in quotes" or [1, 2].'
    return f"{error}: {line.strip()[:200]}\n{hint}"

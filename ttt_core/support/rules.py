"""Validation of settings. Each field of a settings class has a rule, checked on creation."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields
from numbers import Integral, Real
from reprlib import repr as brief
from typing import Any, Self, TypeVar, get_origin

from ttt_core.support.errors import InputError, suggestion

Value = TypeVar("Value")
SYMBOLS = {  # what a user may type for a setting, and the name to suggest
    "eta": "learning_rate",
    "alpha": "learning_rate",
    "gamma": "discount",
    "delta": "epsilon_step",
    "m": "epsilon_every",
}


@dataclass(frozen=True)
class Rule:
    allowed: str  # completes "<key> must be ..."
    accepts: Callable[[Any], bool]
    convert: Callable[[Any], Any] = lambda value: value

    def check(self, name: str, value: object) -> Any:
        """Return the converted value, or raise an error that says what it must be."""
        if not self.accepts(value):
            given = f'the text "{value}"' if isinstance(value, str) else brief(value)
            raise InputError(f"{name} must be {self.allowed}, not {given}.")
        return self.convert(value)


def setting(
    default: Value, rule: Rule, follows: str = "", by: Callable[[Any], Value] | None = None
) -> Value:
    """A dataclass field with a default and a rule.

    If a settings file leaves it out, it takes its value from the table that `follows` names.
    That is the key of the same name, unless `by` is given to compute the value from that table.
    """
    return field(default=default, metadata={"rule": rule, "follows": follows, "by": by})


def _within(value: Any, low: float, high: float) -> bool:
    is_number = isinstance(value, Real) and not isinstance(value, bool)
    return is_number and bool(low <= value <= high)  # false for NaN


def number(low: float, high: float) -> Rule:
    return Rule(f"a number from {low:,} to {high:,}", lambda v: _within(v, low, high), float)


def whole(low: int, high: int) -> Rule:
    return Rule(
        f"a whole number from {low:,} to {high:,}",
        lambda v: _within(v, low, high) and (isinstance(v, Integral) or float(v).is_integer()),
        int,
    )


def wholes(low: int, high: int) -> Rule:
    item = whole(low, high)
    return Rule(
        f"a list of one or more numbers, each {item.allowed}",
        lambda v: isinstance(v, list | tuple) and len(v) > 0 and all(map(item.accepts, v)),
        lambda v: tuple(map(int, v)),
    )


def one_of(*names: str) -> Rule:
    return Rule(
        " or ".join(f'"{name}"' for name in names),
        lambda v: isinstance(v, str) and v.strip().lower() in names,
        lambda v: v.strip().lower(),
    )


TEXT = Rule("text in quotes", lambda v: isinstance(v, str), str.strip)
# NumPy's bool, which is what comes out of a DataFrame, has the same name as Python's.
SWITCH = Rule("true or false", lambda v: type(v).__name__ == "bool", bool)


class Checked:
    """The base of a frozen dataclass whose fields are all made with `setting`."""

    __dataclass_fields__: Any

    def __new__(cls, *_: object, **values: object) -> Self:
        cls.check_keys(values)  # before the dataclass raises a less helpful TypeError
        return super().__new__(cls)

    @classmethod
    def check_keys(cls, values: Mapping[str, object]) -> None:
        for key in values:
            if key not in cls.__dataclass_fields__:
                hint = suggestion(SYMBOLS.get(key, key), cls.__dataclass_fields__)
                raise InputError(f"There is no setting called {key}. {hint}")

    @classmethod
    def type_of(cls, key: str) -> type | None:
        """The field's type, such as int or tuple, or None if there is no such field."""
        kind = getattr(cls.__dataclass_fields__.get(key), "type", None)
        return get_origin(kind) or kind

    @classmethod
    def like(cls, key: str, default: object = None, follows: str = "") -> Any:
        """Copy one of this class's fields for another class, optionally with a new default."""
        spec = cls.__dataclass_fields__[key]
        return setting(spec.default if default is None else default, spec.metadata["rule"], follows)

    def __post_init__(self) -> None:
        for spec in fields(self):  # type: ignore[arg-type]
            value = spec.metadata["rule"].check(spec.name, getattr(self, spec.name))
            object.__setattr__(self, spec.name, value)

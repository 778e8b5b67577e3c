"""The rule for a setting that lists several values to compare."""

from ttt_core.support.rules import Rule


def list_of(item: Rule, longest: int) -> Rule:
    return Rule(
        f"a list in square brackets of 1 to {longest} different values, each {item.allowed}",
        lambda v: (
            isinstance(v, list | tuple)
            and all(map(item.accepts, v))
            and 1 <= len(set(v)) == len(v) <= longest
        ),
        lambda v: tuple(map(item.convert, v)),
    )

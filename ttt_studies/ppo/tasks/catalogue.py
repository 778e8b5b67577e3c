"""Tasks by name."""

from collections.abc import Callable, Iterable
from functools import lru_cache, partial
from itertools import islice
from typing import Any

from ttt_core.support.errors import InputError, choose, expect, suggestion
from ttt_core.support.ranges import SEED
from ttt_core.support.rules import SWITCH, Rule, whole
from ttt_studies.ppo.settings import DOORKEY_SIZES, FIELD, MOST_DUNGEONS, NOISE
from ttt_studies.ppo.tasks.doorkey import DoorKey
from ttt_studies.ppo.tasks.dungeons import Dungeons
from ttt_studies.ppo.tasks.ledges import Ledges
from ttt_studies.ppo.tasks.pounce import Pounce
from ttt_studies.ppo.tasks.task import Task


def _seeds(given: Iterable[int]) -> tuple[int, ...]:
    seeds = tuple(SEED.check("A dungeon's seed", x) for x in islice(given, MOST_DUNGEONS + 1))
    if not 1 <= len(seeds) <= MOST_DUNGEONS:
        raise InputError(f"Give from 1 to {MOST_DUNGEONS:,} seeds of dungeons.")
    return seeds


_SEEDS = Rule("a range or a list, such as range(40)", lambda v: isinstance(v, Iterable), _seeds)
_VIEW = Rule("3, 5 or 7", lambda v: whole(3, 7).accepts(v) and v % 2 == 1, int)
_DOORKEY = {"view": (7, _VIEW), "noise": (0.0, NOISE), "lamps": (0.0, NOISE)}
TASKS: dict[str, tuple[Callable[..., Task], dict[str, tuple[Any, Rule]]]] = {
    **{f"doorkey-{n}x{n}": (partial(DoorKey, n), _DOORKEY) for n in DOORKEY_SIZES},
    "dungeons": (Dungeons, {"seeds": (range(40), _SEEDS)}),
    "pounce": (Pounce, {"size": (7, FIELD), "shy": (False, SWITCH)}),
    "ledges": (Ledges, {"die": (False, SWITCH)}),
}


def load(name: str, **options: Any) -> Task:
    """A task by its name, such as load("doorkey-8x8", view=3, noise=0.1)."""
    name = expect(name, str, "Give a task's name").strip().lower().replace("×", "x")
    _, known = choose(TASKS, name, "task")
    for key in options.keys() - known:
        raise InputError(f"The task {name} has no option called {key}. {suggestion(key, known)}")
    values = (rule.check(key, options.get(key, usual)) for key, (usual, rule) in known.items())
    return _made(name, *values)


def checked(task: Task) -> Task:
    return expect(task, Task, 'Give a task, such as ppo.load("doorkey-5x5")')


@lru_cache(8)
def _made(name: str, *values: Any) -> Task:
    return TASKS[name][0](*values).freeze()

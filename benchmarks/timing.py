"""Timing that stands up to a noisy machine: a warm-up, then rivals in turn, then medians."""

import statistics
import time
from collections.abc import Callable


def seconds(work: Callable[[], object], calls: int = 1) -> float:
    start = time.perf_counter()
    for _ in range(calls):
        work()
    return (time.perf_counter() - start) / calls


def in_turn(*timers: Callable[[], float], repeats: int) -> list[float]:
    """Each timer's median. They alternate, so that a slow spell falls on all of them alike."""
    rounds = [[timer() for timer in timers] for _ in range(repeats + 1)]
    return [statistics.median(times) for times in zip(*rounds[1:], strict=True)]


def duration(time: float) -> str:
    unit, size = next(
        (u, s) for u, s in (("s", 1), ("ms", 1e-3), ("us", 1e-6), ("ns", 1e-9)) if time >= s
    )
    return f"{time / size:.3g} {unit}"


def compare(
    name: str, ours: float, theirs: float, spell: Callable[[float], str] = duration
) -> None:
    ratio = theirs / ours
    row(name, spell(ours), spell(theirs), f"{ratio:,.{int(ratio < 100)}f}x")


def rate(time: float) -> str:
    return f"{1 / time:,.0f}"


def row(*cells: str) -> None:
    print(f"{cells[0]:<52}" + "".join(f"{cell:>14}" for cell in cells[1:]), flush=True)

"""How many seeds a comparison may have, and which they are."""

from ttt_core.support.rules import whole

SEEDS = whole(6, 10_000)  # a median of fewer than six has no 95% interval
STUDY_SEEDS = whole(6, 100)


def seeds_from(first: int, count: int) -> list[int]:
    return [(first + n) % 2**64 for n in range(count)]

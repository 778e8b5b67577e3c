"""How large a sweep may be. The build checks that too, without loading the learners."""

from ttt_core.support.errors import InputError

MOST_RUNS = 100_000
MOST_ROWS = 20_000_000  # about 1 GB of history


def check_size(rows: int) -> None:
    if rows > MOST_ROWS:
        raise InputError(
            f"These runs would record {rows:,} epochs, and the limit is {MOST_ROWS:,}. "
            "Use fewer seeds, or fewer and longer epochs."
        )

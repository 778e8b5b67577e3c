"""The rules that several tables of settings share, and how many runs can be asked for."""

from ttt_core.support.errors import InputError
from ttt_core.support.rules import Rule, number, whole

FRACTION = number(0, 1)
VALUE = number(-1_000_000, 1_000_000)
EPOCHS = whole(1, 1_000_000)
SEED = whole(0, 2**64)
_WIDTH = whole(1, 1024)
LAYERS = Rule(
    f"a list of 1 to 4 layer sizes, such as [128] or [64, 64], each {_WIDTH.allowed}",
    lambda v: isinstance(v, list | tuple) and 1 <= len(v) <= 4 and all(map(_WIDTH.accepts, v)),
    lambda v: tuple(map(int, v)),
)
MAX_RUNS = 100_000  # in a sweep
MAX_ROWS = 20_000_000  # about 1 GB of history


def check_size(rows: int) -> None:
    if rows > MAX_ROWS:
        raise InputError(
            f"These runs would record {rows:,} epochs, and the limit is {MAX_ROWS:,}. "
            "Use fewer seeds, or fewer and longer epochs."
        )

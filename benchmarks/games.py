"""How long each game takes to list and to learn. Run by `make bench`; see docs/performance.md."""

import tracemalloc
from contextlib import suppress
from functools import partial
from pkgutil import resolve_name

from timing import duration, in_turn, row, seconds

import ttt_core as ttt
from ttt_core.games import PAGES


def peak_memory(page: type) -> str:
    tracemalloc.start()
    ttt.load_game(page)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return f"{peak / 1e6:.1f} MB"


def refuse_full_connect_four() -> None:
    with suppress(ttt.InputError):
        ttt.load_game("connect-four", width=7, height=6)
        raise SystemExit("Full Connect Four was not refused.")


if __name__ == "__main__":
    row("One core", "positions", "listing", "its memory", "a run")
    for name, place in PAGES.items():
        page, settings = resolve_name(place), ttt.Settings.preset(name)
        listing, run = in_turn(
            partial(seconds, partial(ttt.load_game, page)),  # a class is listed afresh each time
            partial(seconds, partial(ttt.train, settings)),
            repeats=3,
        )
        positions = f"{ttt.load_game(name).positions:,}"
        row(name, positions, duration(listing), peak_memory(page), duration(run))
    row("Refusing Connect Four on 7×6", "", duration(seconds(refuse_full_connect_four)))

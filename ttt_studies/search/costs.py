"""What a proof costs, in a count that is fair to both methods, and in time."""

import math
import time
from collections.abc import Callable
from functools import cache

from ttt_core.game.board import Board
from ttt_core.support.interrupts import reraising_ctrl_c
from ttt_core.support.rules import whole
from ttt_studies.search.alphabeta import OPENED, SEEN, STORED
from ttt_studies.search.engine import Rules, rules_of
from ttt_studies.search.lookahead import PIECE, Pausable, checked_method, settle
from ttt_studies.search.position import Position, unpack_unfinished
from ttt_studies.search.prover import TooHard
from ttt_studies.search.transpositions import with_room

LIMIT = whole(1, 10**7)  # so that a table stays under 300 MB


def proof_cost(
    position: Position | Board, method: str = "df-pn", *, table: bool = True, limit: int = 10**6
) -> dict[str, float]:
    """The value and what was spent on it. After `limit` looks it gives up, with a value of NaN."""
    rules, own, other = unpack_unfinished(position)
    (method, table), limit = checked_method(method, table), LIMIT.check("limit", limit)
    with reraising_ctrl_c():
        _compile(method)
        busy, passed = time.thread_time(), time.perf_counter()
        value, nodes, looks = _attempt(rules, own, other, method, table, limit)
        busy, passed = time.thread_time() - busy, time.perf_counter() - passed
    settled = looks <= limit and not math.isnan(value)
    return {
        "value": value if settled else math.nan,
        "settled": settled,
        "nodes": max(1, nodes),
        "looks": min(looks, limit),
        "seconds": min(busy or passed, passed),  # on Windows a thread's clock ticks every 16 ms
    }


@cache
def _compile(method: str) -> None:
    _attempt(rules_of(3, 3, 3), 0, 0, method, True, 10**4)


def _attempt(
    rules: Rules, own: int, other: int, method: str, table: bool, limit: int
) -> tuple[float, int, int]:
    """The value, the nodes that were opened, and the positions that were looked at."""
    nodes = looks = 0
    width = 1 if method == "alpha-beta" else rules.m * rules.n  # the most looks in one step

    def finish(search: Pausable, advance: Callable[[Pausable, int], bool]) -> Pausable:
        """Go on until it is over or just past the limit."""
        nonlocal nodes, looks
        steps, over = 256, False
        while not over and (left := limit - looks - int(search.counts[SEEN])) >= 0:
            steps = min(2 * steps, PIECE, left // width + 16)
            if table:
                room = int(search.counts[STORED]) + steps
                search = search._replace(table=with_room(search.table, room))
            over = advance(search, steps)
        nodes, looks = nodes + int(search.counts[OPENED]), looks + int(search.counts[SEEN])
        if not over:
            raise TooHard.after(nodes)
        return search

    try:
        value = float(settle(rules, own, other, method, finish))
    except TooHard:
        value = math.nan
    return value, nodes, looks

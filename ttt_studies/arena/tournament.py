"""A championship through a real server on loopback, with a thread for each client."""

import json
import math
import tempfile
from collections import Counter
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import ExitStack
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ttt_core.support.errors import expect
from ttt_core.support.parallel import progress
from ttt_core.support.ranges import SEED
from ttt_core.support.rules import whole
from ttt_lab.support.estimates import Estimate
from ttt_lab.support.wording import as_markdown, count, listed
from ttt_studies.arena.catalogue import load_game
from ttt_studies.arena.entrant import play_on, ready
from ttt_studies.arena.games import HostedGame
from ttt_studies.arena.hosting import in_background, set_up
from ttt_studies.arena.pairing import Championship
from ttt_studies.arena.protocol import FORFEITS, Clock
from ttt_studies.arena.records import GAMES, Result
from ttt_studies.arena.standings import fitted, rated_points, spelled, standings
from ttt_studies.search.ratings import interval, resampled

CLOCK = Clock(total=0, allowance=3600)  # so that a busy machine changes no result
ROUNDS = whole(6, 1000)  # fewer would give no interval worth the name


class Tournament:
    """Each pair plays both sides in each round. The players are those that `join` takes."""

    def __init__(
        self, game: Any, players: Mapping[str, Any], *, rounds: int = 10, seed: int = 0
    ) -> None:
        expect(players, Mapping, 'Give a dictionary of players, such as {"uct": "uct:100"}')
        rounds, seed = ROUNDS.check("rounds", rounds), SEED.check("seed", seed)
        hosted = load_game(game).seeded(seed)
        self._game, self._rounds = as_markdown(hosted.name), _play(hosted, players, rounds, seed)
        self._results = sum(self._rounds, Counter[Result]())
        self._rows = standings(self._results, players, by_points=True)
        names = [row.name for row in self._rows]
        points = np.array([rated_points(each, names) for each in self._rounds])
        totals = resampled(points, np.random.default_rng(seed))
        self._samples = np.array([fitted(total) for total in totals])

    def table(self) -> pd.DataFrame:
        """The standings, the most points first."""
        return pd.DataFrame(
            {
                "Player": row.name,
                "Score": f"{row.points / row.games:.1%}",
                "Won": row.wins,
                "Drawn": row.draws,
                "Lost": row.losses,
                "Forfeited": row.forfeits,
                "Rating": Estimate(row.rating, *interval(samples)).formatted(spelled),
            }
            for row, samples in zip(self._rows, self._samples.T, strict=True)
        )

    def explain(self) -> str:
        return (
            f"The {len(self._rows)} players connect to a server for {self._game}, and play "
            f"{count(len(self._rounds), 'round')}, in each of which every pair meets from both "
            f"sides. The server records {count(self._results.total(), 'game')}."
        )

    def verdict(self) -> str:
        rows, results = self._rows, self._results
        names = [_as_code(row.name) for row in rows]
        leaders = [name for name, x in zip(names, rows, strict=True) if x.points == rows[0].points]
        close = [
            f"{names[i]} from {names[j]}"
            for i, j in pairwise(range(len(rows)))
            if not self._is_clearly_above(i, j)
        ]
        order = "Each player is rated above the next by more than luck explains."
        if close:
            order = (
                f"Among neighbours in the table, the games cannot separate {listed(close, 'or')}."
            )
        first = sum(result.score * times for result, times in results.items()) / results.total()
        lost = sum(times for result, times in results.items() if result.reason in FORFEITS)
        culprits = [name for name, row in zip(names, rows, strict=True) if row.forfeits]
        forfeits = "No game was forfeited."
        if lost:
            forfeits = f"The records show {count(lost, 'forfeit')}, by {listed(culprits)}."
        return (
            f"The most points go to {listed(leaders)}: {rows[0].points / rows[0].games:.1%} of "
            f"those at stake. {order} Whoever starts takes {first:.1%} of the points, which is why "
            f"each pair plays both sides. {forfeits}"
        )

    def _is_clearly_above(self, one: int, other: int) -> bool:
        """It allows for all the pairs, since the results decide which of them are neighbours."""
        leads = self._samples[:, one] - self._samples[:, other]
        lead = Estimate(self._rows[one].rating - self._rows[other].rating, *interval(leads))
        return lead.side(0, comparisons=math.comb(len(self._rows), 2)) > 0


def _as_code(name: str) -> str:
    """Markdown that shows any name as it is."""
    fence = "`" * (name.count("`") + 1)
    gap = " " if "`" in name else ""
    return f"{fence}{gap}{name}{gap}{fence}"


def _play(
    game: HostedGame, players: Mapping[str, Any], rounds: int, seed: int
) -> list[Counter[Result]]:
    """Each round's results, as the server's file has them."""
    scheme = Championship(list(players), rounds)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        with ExitStack() as stack:  # the server stops first, which frees every client
            seaters = {name: stack.enter_context(ready(x, game)) for name, x in players.items()}
            threads = stack.enter_context(ThreadPoolExecutor(len(players)))
            server = stack.enter_context(set_up(game, CLOCK, scheme, Path(folder)))
            address = stack.enter_context(in_background(server))
            advance = stack.enter_context(progress(scheme.total or 0))

            def enter(name: str) -> None:
                for outcome in play_on(address, seaters[name], name, "local", None, seed):
                    advance(int(outcome.side == "+"))

            for client in as_completed([threads.submit(enter, name) for name in players]):
                client.result()
        found, met = [Counter[Result]() for _ in range(rounds)], Counter[tuple[str, str]]()
        for line in Path(folder, GAMES).read_bytes().splitlines()[1:]:
            result = Result(*map(json.loads(line).get, Result._fields))
            found[met[result[:2]]][result] += 1
            met[result[:2]] += 1
    return found

"""Does a vote among noisy searchers beat one searcher with the same budget?"""

from collections.abc import Mapping, Sequence
from functools import partial

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from ttt_core.support.arrays import Floats
from ttt_lab.notebook.seeds import over_seeds
from ttt_lab.notebook.verdicts import contrast
from ttt_lab.plots.bands import curve
from ttt_lab.plots.style import in_our_style, new_figure
from ttt_lab.support.estimates import Estimate
from ttt_lab.support.wording import count
from ttt_studies.search.batches import random_positions
from ttt_studies.search.experiments import common
from ttt_studies.search.experiments.common import MMTO, PER, RULES, rate
from ttt_studies.search.mmto import has_wrong_move
from ttt_studies.search.players import blunder_chances, look_ahead, new_seed, uct_player
from ttt_studies.search.settings import SearchStudy
from ttt_studies.search.solver import exact_values
from ttt_studies.search.voting import deepened, noisy_copies, tallies

SIZES = (1, 3, 5, 7, 9, 11, 13, 15)
CORRELATIONS = (0.0, 0.5, 0.9, 1.0)
COMPARISONS = 4  # in the verdict
NOISE, PLAYOUTS = 3.0, 30
DEEPER, UCT_VOTE, ONE_TREE = "one deeper search", "UCT vote", "one larger tree"


class Votes:
    """Committees of noisy alpha-beta searchers, and of small UCT searches."""

    def __init__(self, settings: SearchStudy) -> None:
        self._settings, self._size = common.checked(settings), settings.positions // 6
        weights = common.learned(settings.seed, settings.positions, settings.depth).weights[MMTO]
        runs = over_seeds(
            self._run, {"votes": weights}, common.seeds_of(settings), workers="serial"
        )
        self._rates = {
            name: runs.curve("votes", name) for name in map(str, runs.histories("votes")[0])
        }

    def table(self) -> pd.DataFrame:
        return pd.DataFrame(
            {"Decided by": name}
            | {f"Budget of {n}": rates[SIZES.index(n)].formatted(rate) for n in (1, 5, 15)}
            for name, rates in self._rates.items()
        )

    @in_our_style
    def plot(self) -> Figure:
        figure = new_figure(3.3)
        left, right = figure.subplots(1, 2)
        looks = dict(zip(self._rates, (0, 1, 2, 4, 3, 0, 3), strict=True))
        for name, rates in self._rates.items():
            curve(right if name in (UCT_VOTE, ONE_TREE) else left, SIZES, rates, looks[name], name)
        for axes, title in ((left, "Noisy alpha-beta"), (right, f"UCT, {PLAYOUTS} playouts each")):
            axes.set(title=title, xlabel="Voters, or their budget", xticks=SIZES, ylim=(0, None))
            axes.set_ylabel(f"Blunders in {PER:,} positions")
            columns = 2 if axes is left else 1
            axes.legend(loc="upper center", bbox_to_anchor=(0.5, -0.24), ncols=columns)
        return figure

    def explain(self) -> str:
        return (
            f"The alpha-beta voters look {count(self._settings.depth, 'move')} ahead with MMTO's "
            f"weights, and their errors have a standard deviation of {NOISE:g}. Each UCT voter has "
            f"{PLAYOUTS} playouts. Each of {self._settings.seeds} seeds draws {self._size:,} new "
            "positions from random games."
        )

    def verdict(self) -> str:
        return verdict(self._rates)

    def summary(self) -> str:
        return summary(self._rates)

    def _run(self, weights: Floats, seed: int) -> dict[str, list[float]]:
        rng = common.stream(seed, "voting")
        batch = random_positions(RULES, rng.integers(2, 15, self._size), rng)
        batch = batch[has_wrong_move(exact_values(RULES, batch))]  # the others need no search
        depth, c, places = self._settings.depth, self._settings.exploration, np.array(SIZES) - 1
        decided, errors = {}, new_seed(rng)
        for correlation in CORRELATIONS:
            voters = noisy_copies(weights, NOISE, correlation, SIZES[-1], errors)
            opinions = [look_ahead(RULES, batch, voter, depth).values for voter in voters]
            decided[_label(correlation)] = tallies(opinions, rng)[places]
        decided[DEEPER] = deepened(RULES, batch, voters[0], depth, SIZES)
        opinions = [uct_player(PLAYOUTS, c)(RULES, batch, new_seed(rng)) for _ in range(SIZES[-1])]
        decided[UCT_VOTE] = tallies(opinions, rng)[places]
        larger = [uct_player(n * PLAYOUTS, c)(RULES, batch, new_seed(rng)) for n in SIZES]
        decided[ONE_TREE] = np.array(larger)
        exact = exact_values(RULES, batch)
        return {
            name: [PER * blunder_chances(rated, exact).sum() / self._size for rated in by_size]
            for name, by_size in decided.items()
        }


def verdict(rates: Mapping[str, Sequence[Estimate]]) -> str:
    free, alike = (rates[_label(correlation)] for correlation in (0.0, 0.9))
    beside = partial(contrast, format=rate, comparisons=COMPARISONS)
    return (
        f"We count blunders in {PER:,} positions. Beside that of one alpha-beta voter, the rate of "
        f"{SIZES[-1]} with independent errors is {beside(free[-1], free[0])}. Beside "
        f"theirs, the rate with a correlation of 0.9 is {beside(alike[-1], free[-1])}, "
        "and that of one deeper search on the same budget is "
        f"{beside(rates[DEEPER][-1], free[-1])}. Beside the UCT vote's, the rate of one "
        f"larger tree is {beside(rates[ONE_TREE][-1], rates[UCT_VOTE][-1])}."
    )


def summary(rates: Mapping[str, Sequence[Estimate]]) -> str:
    pairs = ((DEEPER, _label(0)), (ONE_TREE, UCT_VOTE))
    first, second = (_beside(*(rates[name][-1] for name in pair)) for pair in pairs)
    vote = f"a vote among {SIZES[-1]} searchers with independent errors"
    if first == second:
        return f"On the same budget, one searcher {first} {vote}."
    return (
        f"On the same budget, one alpha-beta search {first} {vote}, and one UCT tree "
        f"{second} such a vote."
    )


def _label(correlation: float) -> str:
    return f"vote, ρ = {correlation:g}"


def _beside(alone: Estimate, vote: Estimate) -> str:
    phrases = ("clearly beats", "may beat or lose to", "clearly loses to")
    return alone.versus(vote, *phrases, comparisons=COMPARISONS)

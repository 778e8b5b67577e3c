"""The bluffs that each method arrives at, in both poker games."""

from collections.abc import Mapping
from itertools import product

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle
from matplotlib.ticker import PercentFormatter

from ttt_core.support.arrays import Floats
from ttt_lab.plots.boards import SHADE
from ttt_lab.plots.style import BLUE, INK, ORANGE, in_our_style, new_figure
from ttt_lab.support.wording import listed
from ttt_studies.hidden.catalogue import load
from ttt_studies.hidden.cfr import cfr_plus
from ttt_studies.hidden.experiments.runs import LEARNERS, Job, small, table_of, train_once
from ttt_studies.hidden.judge import best_values, exploitability
from ttt_studies.hidden.poker import RAISE, RANKS
from ttt_studies.hidden.policies import Policy, Table
from ttt_studies.hidden.settings import BluffingSettings, BluffingStudy
from ttt_studies.hidden.walks import set_chances

DQN, NFSP = LEARNERS
SITUATIONS = {  # in Kuhn poker: the betting so far, and the action whose chance is drawn
    "First player\nbets at once": ("", "raise"),
    "Second player\nbets after a check": ("c", "raise"),
    "Second player\ncalls a bet": ("r", "call"),
    "First player\ncalls a bet": ("cr", "call"),
}
HOPELESS = (("J", "Q"), ("J", "K"), ("Q", "J"))  # in Leduc: the own card and the table's


class Bluffs:
    """One run of each learner at full length, beside CFR+."""

    def __init__(self, settings: BluffingSettings, options: BluffingStudy) -> None:
        self._settings = table_of(settings, BluffingSettings, "bluffing")
        iterations = table_of(options, BluffingStudy, "bluffing_study").iterations
        games = {name: load(name) for name in ("leduc", "kuhn")}
        pairs = list(product(games, (NFSP, DQN)))
        trained = train_once([Job(games[name], LEARNERS[label], settings) for name, label in pairs])
        self.policies: dict[str, dict[str, Policy]] = {
            name: {"CFR+": cfr_plus(game, iterations)} for name, game in games.items()
        }
        for (name, label), stages in zip(pairs, trained, strict=True):
            self.policies[name][label] = stages[-1]
        self._reach = set_chances(games["leduc"], self.policies["leduc"]["CFR+"])

    def table(self) -> pd.DataFrame:
        columns = {"Method": list(self.policies["kuhn"])}
        for game, bluffs in zip(("Kuhn", "Leduc"), self._bluffs(), strict=True):
            policies = self.policies[game.lower()]
            grades = [exploitability(policy.game, policy) for policy in policies.values()]
            columns[f"{game}: exploitability"] = list(map(small, grades))
            columns[f"{game}: bluffs"] = list(map(_share, bluffs.values()))
        return pd.DataFrame(columns)

    @in_our_style
    def plot(self) -> Figure:
        """Kuhn poker's policies, whole."""
        figure = new_figure(2.3)
        panels = figure.subplots(1, len(SITUATIONS), sharey=True)
        hatched = {"color": "white", "ec": BLUE, "hatch": "/////"}
        looks = [{"color": INK}, {"color": ORANGE}, hatched]
        for axes, (title, (betting, action)) in zip(panels, SITUATIONS.items(), strict=True):
            if action == "raise":
                axes.axvspan(-0.5, 0.5, color=SHADE, linewidth=0)
                axes.text(0, 1.03, "bluff", ha="center", style="italic", size=9.5)
            for n, (label, policy) in enumerate(self.policies["kuhn"].items()):
                chances = [_kuhn_chance(policy, card, betting, action) for card in RANKS]
                name = label if axes is panels[0] else None
                axes.bar(
                    np.arange(3) + 0.27 * (n - 1), chances, 0.25, lw=0.6, label=name, **looks[n]
                )
            axes.set(title=title, xlim=(-0.5, 2.5), ylim=(0, 1.15), xlabel="Own card")
            axes.set_xticks(range(3), list(RANKS))
        panels[0].set(ylabel="Chance", yticks=[0, 0.5, 1])
        panels[0].yaxis.set_major_formatter(PercentFormatter(1))
        figure.legend(loc="outside lower center", ncols=3)
        return figure

    @in_our_style
    def plot_leduc(self) -> Figure:
        """How often each hand bets in the last round, when it could check."""
        figure = new_figure(2.1)
        panels = figure.subplots(1, 3, sharey=True)
        for axes, (label, policy) in zip(panels, self.policies["leduc"].items(), strict=True):
            bets, chances = _leduc_bets(policy, self._reach)
            for (row, own), (column, table) in product(enumerate(RANKS), repeat=2):
                share = bets[row, column] / chances[row, column]
                tint = Rectangle((column, row), 1, 1, fc=BLUE, alpha=0.55 * share)
                axes.add_patch(tint)
                axes.text(column + 0.5, row + 0.5, _share(share), ha="center", va="center_baseline")
                if (own, table) in HOPELESS:
                    corner = (column + 0.05, row + 0.06)
                    axes.add_patch(Rectangle(corner, 0.9, 0.88, fill=False, linewidth=1.3))
            axes.set(title=label, xlim=(0, 3), ylim=(3, 0), xlabel="Card on the table")
            axes.set_xticks(np.arange(3) + 0.5, list(RANKS))
            axes.set_yticks(np.arange(3) + 0.5, list(RANKS))
            axes.tick_params(length=0)
            axes.spines[:].set_visible(True)
        panels[0].set_ylabel("Own card")
        return figure

    def explain(self) -> str:
        return f"Here each learner gets one run of {self._settings.games:,} hands of each game."

    def verdict(self) -> str:
        return verdict(*self._bluffs())

    def summary(self) -> str:
        kuhn, _ = self._bluffs()
        return (
            f"With the worst card in Kuhn poker, after a check, one run of NFSP bluffs "
            f"{kuhn[NFSP]:.0%} of the time and the solver CFR+ {kuhn['CFR+']:.0%}."
        )

    def _bluffs(self) -> tuple[dict[str, float], dict[str, float]]:
        kuhn = {k: _kuhn_chance(p, "J", "c", "raise") for k, p in self.policies["kuhn"].items()}
        return kuhn, {k: _leduc_bluffs(p, self._reach) for k, p in self.policies["leduc"].items()}


def verdict(kuhn: Mapping[str, float], leduc: Mapping[str, float]) -> str:
    """From each method's chance of a bluff in the two games."""
    shares = listed([f"{_share(share)} for {label}" for label, share in leduc.items()])
    habit = {1.0: "always bluffs there", 0.0: "never bluffs there"}.get(kuhn[DQN])
    return (
        f"Holding the jack after a check, CFR+ bluffs with a chance of {kuhn['CFR+']:.0%}, and "
        f"NFSP with {kuhn[NFSP]:.0%}. Double DQN {habit or 'is still undecided'}. In Leduc poker, "
        f"the share of hopeless hands that bet is {shares}."
    )


def least_pure_exploitability() -> float:
    """Over all policies for Kuhn poker that leave nothing to chance: 64 for each seat."""
    game = load("kuhn")
    legal, owner = game.tree.legal, game.tree.sequences.owner
    rank, gains = legal.cumsum(axis=1) - 1, []
    for picks in product((0, 1), repeat=len(legal) // 2):
        choice = np.empty(len(legal))
        choice[owner == 0] = choice[owner == 1] = picks
        table = (legal & (rank == choice[:, None])).astype(float)
        gains.append(best_values(game, Table(game, table))[:2])
    return float(np.min(gains, axis=0).mean())


def _kuhn_chance(policy: Policy, card: str, betting: str, action: str) -> float:
    return policy.probabilities(f"{card} {betting}".strip())[action]


def _leduc_bets(policy: Policy, reach: Floats) -> Floats:
    """By own card and table's card: the chance of a last-round bet, and that of the choice."""
    game, totals = policy.game, np.zeros((2, 3, 3))
    bets = policy.chances(game.every_set())[:, RAISE]
    for hand, chance, bet in zip(game.tree.examples, reach, bets, strict=True):
        if len(hand.rounds) == 2 and "r" not in hand.rounds[1]:
            own, table = hand.cards[len(hand.rounds[1])], hand.cards[2]
            totals[:, RANKS.index(own[0]), RANKS.index(table[0])] += chance * bet, chance
    return totals


def _leduc_bluffs(policy: Policy, reach: Floats) -> float:
    totals = _leduc_bets(policy, reach)
    bets, chances = np.sum([totals[:, RANKS.index(a), RANKS.index(b)] for a, b in HOPELESS], axis=0)
    return float(bets / chances)


def _share(share: float) -> str:
    return f"{share:.0%}"

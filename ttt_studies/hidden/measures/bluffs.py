"""How often a policy bluffs in the two poker games, as a number and as a figure."""

from collections.abc import Mapping
from itertools import product

import numpy as np
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle
from matplotlib.ticker import PercentFormatter

from ttt_core.support.arrays import Floats
from ttt_core.support.errors import InputError, expect
from ttt_lab.plots.style import BLUE, INK, ORANGE, SHADE, in_our_style, new_figure
from ttt_lab.support.errors import check_labelled
from ttt_studies.hidden.poker import RAISE, RANKS
from ttt_studies.hidden.policies import Policy
from ttt_studies.hidden.walks import set_chances

SITUATIONS = {  # in Kuhn poker: the betting so far, and the action whose chance is drawn
    "First player\nbets at once": ("", "raise"),
    "Second player\nbets after a check": ("c", "raise"),
    "Second player\ncalls a bet": ("r", "call"),
    "First player\ncalls a bet": ("cr", "call"),
}
HOPELESS = (("J", "Q"), ("J", "K"), ("Q", "J"))  # in Leduc: the own card and the table's
BARS = ({"color": INK}, {"color": ORANGE}, {"color": "white", "ec": BLUE, "hatch": "/////"})


def bluffing_rate(policy: Policy, reference: Policy | None = None) -> float:
    """Kuhn: the chance of betting the jack after a check. Leduc: that of betting a hopeless hand.

    Leduc's situations weigh as they arise in the self-play of `reference`, or else of the policy.
    """
    if expect(policy, Policy, "Give a policy for poker").game.name == "kuhn":
        return _kuhn_chance(policy, "J", "c", "raise")
    totals = _leduc_bets(policy, reference or policy)
    hopeless = [totals[:, RANKS.index(own), RANKS.index(table)] for own, table in HOPELESS]
    bets, chances = np.sum(hopeless, axis=0)
    return float(bets / chances)


@in_our_style
def plot_kuhn(policies: Mapping[str, Policy]) -> Figure:
    """Up to three policies for Kuhn poker, whole."""
    check_labelled(policies, Policy)
    if len(policies) > len(BARS):
        raise InputError(f"This figure has room for {len(BARS)} policies, not {len(policies)}.")
    figure = new_figure(2.3)
    panels = figure.subplots(1, len(SITUATIONS), sharey=True)
    for axes, (title, (betting, action)) in zip(panels, SITUATIONS.items(), strict=True):
        if action == "raise":
            axes.axvspan(-0.5, 0.5, color=SHADE, linewidth=0)
            axes.text(0, 1.03, "bluff", ha="center", style="italic", size=9.5)
        for n, (label, policy) in enumerate(policies.items()):
            chances = [_kuhn_chance(policy, card, betting, action) for card in RANKS]
            axes.bar(np.arange(3) + 0.27 * (n - 1), chances, 0.25, lw=0.6, label=label, **BARS[n])
        axes.set(title=title, xlim=(-0.5, 2.5), ylim=(0, 1.15), xlabel="Own card")
        axes.set_xticks(range(3), list(RANKS))
    panels[0].set(ylabel="Chance", yticks=[0, 0.5, 1])
    panels[0].yaxis.set_major_formatter(PercentFormatter(1))
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=3)
    return figure


@in_our_style
def plot_leduc(policies: Mapping[str, Policy], reference: Policy) -> Figure:
    """How often each hand bets in the last round when it could check, weighed as for the rate."""
    check_labelled(policies, Policy)
    figure = new_figure(2.1)
    panels = figure.subplots(1, len(policies), sharey=True, squeeze=False)[0]
    for axes, (label, policy) in zip(panels, policies.items(), strict=True):
        bets, chances = _leduc_bets(policy, reference)
        for (row, own), (column, table) in product(enumerate(RANKS), repeat=2):
            share = bets[row, column] / chances[row, column]
            axes.add_patch(Rectangle((column, row), 1, 1, fc=BLUE, alpha=0.55 * share))
            axes.text(column + 0.5, row + 0.5, f"{share:.0%}", ha="center", va="center_baseline")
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


def _kuhn_chance(policy: Policy, card: str, betting: str, action: str) -> float:
    return policy.probabilities(f"{card} {betting}".strip())[action]


def _leduc_bets(policy: Policy, reference: Policy) -> Floats:
    """[bets or choices, own card, table's card]: the chances of a late bet and of its turn."""
    for each in (policy, expect(reference, Policy, "The reference must be a policy")):
        if each.game.name != "leduc":
            raise InputError(f"This is for Leduc poker, not for {each.game.name!r}.")
    game, totals = policy.game, np.zeros((2, 3, 3))
    reach, bets = set_chances(game, reference), policy.chances(game.every_set())[:, RAISE]
    for hand, chance, bet in zip(game.tree.examples, reach, bets, strict=True):
        if len(hand.rounds) == 2 and "r" not in hand.rounds[1]:
            own, table = hand.cards[len(hand.rounds[1])], hand.cards[2]
            totals[:, RANKS.index(own[0]), RANKS.index(table[0])] += chance * bet, chance
    return totals

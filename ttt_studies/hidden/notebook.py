"""What the study's notebooks call, as `study`. See docs/hidden.md."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from IPython.display import display

from ttt_core.support.ranges import SEED
from ttt_lab.support.errors import check_labelled
from ttt_lab.support.wording import count, listed, signed
from ttt_studies.hidden.cfr import CFRPlus, MonteCarloCFR, cfr_plus
from ttt_studies.hidden.duel.card_file import GUESS_CARDS
from ttt_studies.hidden.duel.cards import MINION
from ttt_studies.hidden.duel.curves import plot_chances, plot_imitation
from ttt_studies.hidden.duel.game import checked_duel
from ttt_studies.hidden.duel.plots import draw_position
from ttt_studies.hidden.duel.results import persons_duels
from ttt_studies.hidden.duel.rule_based import rule_based
from ttt_studies.hidden.duel.series import Series
from ttt_studies.hidden.games import HiddenGame
from ttt_studies.hidden.judge import exploitability, value
from ttt_studies.hidden.measures.bluffs import bluffing_rate, plot_kuhn, plot_leduc
from ttt_studies.hidden.measures.guessing import draw_guess, open_value
from ttt_studies.hidden.measures.pure import least_pure_exploitability
from ttt_studies.hidden.measures.work import plot_work, visits_to_reach, work_curve
from ttt_studies.hidden.policies import Policy, Rule, as_policy, by_name, uniform

__all__ = [
    "GUESS_CARDS", "CFRPlus", "MonteCarloCFR", "bluffing_rate", "card_table", "describe_deck",
    "draw_guess", "draw_position", "game_table", "least_pure_exploitability", "open_value",
    "persons_duels", "play", "plot_chances", "plot_imitation", "plot_kuhn", "plot_leduc",
    "plot_work", "small", "visits_to_reach", "work_curve",
]  # fmt: skip


def play(
    game: HiddenGame, opponents: Mapping[str, Policy | Rule] | None = None, seed: int | None = None
) -> None:
    """Show the duel's table. Without a seed, the deals differ each time."""
    from ttt_studies.hidden.duel.widget import DuelWidget  # a build never needs ipywidgets

    duel = checked_duel(game)
    if opponents is None:
        opponents = {"Rule-based": rule_based(duel), "Random": uniform(duel)}
    named = {name: as_policy(duel, policy) for name, policy in by_name(opponents).items()}
    display(DuelWidget(Series(duel, named, seed and SEED.check("seed", seed))).view)


def game_table(games: Mapping[str, HiddenGame], iterations: int = 1000) -> pd.DataFrame:
    """Each labelled game's size, its value by CFR+, and the exploitability of random play."""
    check_labelled(games, HiddenGame)
    return pd.DataFrame(
        {
            "Game": label,
            "Histories": f"{game.tree.size:,}",
            "Information sets": "{:,} + {:,}".format(
                *np.bincount(game.tree.sequences.owner, minlength=2)
            ),
            "Value": signed(round(value(game, cfr_plus(game, iterations)), 3), "+.3f"),
            "Random play": small(exploitability(game, uniform(game))),
        }
        for label, game in games.items()
    )


def card_table(game: HiddenGame) -> pd.DataFrame:
    """A duel's cards, for print."""
    rows = []
    for card in checked_duel(game).deck.cards:
        minion, other = f"{card.attack}/{card.health} {card.label}", f"{card.label}: {card.text}"
        rows.append((card.name, card.copies, card.cost, minion if card.kind == MINION else other))
    return pd.DataFrame(rows, columns=["Card", "Copies", "Cost", "What it is"])


def describe_deck(game: HiddenGame) -> str:
    """A duel's numbers; completes "The deck has ..."."""
    deck = checked_duel(game).deck
    extra = f" ({deck.hand + deck.extra_cards} for the second player)" if deck.extra_cards else ""
    mana = deck.last_mana
    facts = [
        count(deck.size, "card"),
        f"a starting hand of {deck.hand}{extra}",
        f"heroes with {deck.life} life",
        count(deck.lanes, "lane"),
        f"mana that grows from {deck.mana} to {mana}" if mana > deck.mana else f"{mana} mana",
        f"at most {count(deck.rounds, 'round')}",
    ]
    return listed(facts)


def small(value: float) -> str:
    """An exploitability, to two or three digits and without an exponent."""
    if value < 5e-7:
        return "0" if value < 1e-12 else "<0.000001"
    places = 1 - int(np.floor(np.log10(value)))
    return f"{value:.{min(6, max(2, places))}f}"

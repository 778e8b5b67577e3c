"""What the study's notebooks call, as `study`. See docs/hidden.md."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from IPython.display import display

from ttt_core.support.ranges import SEED
from ttt_lab.support.errors import check_labelled
from ttt_lab.support.wording import count, listed, signed
from ttt_studies.hidden.cfr import cfr_plus
from ttt_studies.hidden.duel.cards import MINION
from ttt_studies.hidden.duel.game import checked_duel
from ttt_studies.hidden.duel.plots import draw_position
from ttt_studies.hidden.duel.rule_based import rule_based
from ttt_studies.hidden.duel.series import Series
from ttt_studies.hidden.experiments.bluffs import Bluffs, least_pure_exploitability
from ttt_studies.hidden.experiments.copying import Copying
from ttt_studies.hidden.experiments.generations import Generations
from ttt_studies.hidden.experiments.guessing import draw_guess, open_value
from ttt_studies.hidden.experiments.league import RANDOM, RULES, League
from ttt_studies.hidden.experiments.methods import Methods
from ttt_studies.hidden.experiments.pocket import Pocket
from ttt_studies.hidden.experiments.rewards import Rewards
from ttt_studies.hidden.experiments.runs import small
from ttt_studies.hidden.games import Game
from ttt_studies.hidden.judge import exploitability, value
from ttt_studies.hidden.policies import Policy, Rule, as_policy, by_name, uniform
from ttt_studies.hidden.presets import preset

__all__ = [
    "Bluffs", "Copying", "Generations", "League", "Methods", "Pocket", "Rewards", "card_table",
    "describe_deck", "draw_guess", "draw_position", "game_table", "least_pure_exploitability",
    "open_value", "play", "preset", "small",
]  # fmt: skip


def play(
    game: Game, opponents: Mapping[str, Policy | Rule] | None = None, seed: int | None = None
) -> None:
    """Show the duel's table. Without a seed, the deals differ each time."""
    from ttt_studies.hidden.duel.widget import DuelWidget  # a build never needs ipywidgets

    duel = checked_duel(game)
    opponents = {RULES: rule_based(duel), RANDOM: uniform(duel)} if opponents is None else opponents
    named = {name: as_policy(duel, policy) for name, policy in by_name(opponents).items()}
    display(DuelWidget(Series(duel, named, seed and SEED.check("seed", seed))).view)


def game_table(games: Mapping[str, Game], iterations: int = 1000) -> pd.DataFrame:
    """Each labelled game's size, its value by CFR+, and the exploitability of random play."""
    check_labelled(games, Game)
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


def card_table(game: Game) -> pd.DataFrame:
    """A duel's cards, for print."""
    rows = []
    for card in checked_duel(game).deck.cards:
        minion, other = f"{card.attack}/{card.health} {card.label}", f"{card.label}: {card.text}"
        rows.append((card.name, card.copies, card.cost, minion if card.kind == MINION else other))
    return pd.DataFrame(rows, columns=["Card", "Copies", "Cost", "What it is"])


def describe_deck(game: Game) -> str:
    """A duel's numbers; completes "The deck has ..."."""
    deck = checked_duel(game).deck
    extra = f" ({deck.hand + deck.extra_cards} for the second player)" * bool(deck.extra_cards)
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

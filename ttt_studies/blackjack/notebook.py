"""What the study's notebook calls, as `study`. See docs/blackjack.md."""

import math
from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from IPython.display import display

from ttt_core.support.errors import expect
from ttt_core.support.ranges import SEED
from ttt_lab.support.errors import check_labelled
from ttt_lab.support.wording import count, decimals, roughly, signed
from ttt_studies.blackjack import plots
from ttt_studies.blackjack.exact import best_q, mistake_costs, reach_chances
from ttt_studies.blackjack.judge import Grade, Player, described, hit_chances
from ttt_studies.blackjack.measures import MEASURES, history
from ttt_studies.blackjack.plots import (
    draw_strategies,
    plot_dealers,
    plot_learning,
    plot_shortfalls,
)
from ttt_studies.blackjack.policy import Strategy
from ttt_studies.blackjack.rules import place_of, rules_of, situations
from ttt_studies.blackjack.sample_size import hands_needed, share_told_apart
from ttt_studies.blackjack.settings import BlackjackSettings
from ttt_studies.blackjack.table import BlackjackTable
from ttt_studies.blackjack.training import checked, train

if TYPE_CHECKING:
    from ttt_studies.blackjack.widgets.learn import LearnWidget

__all__ = [
    "MEASURES", "draw_strategies", "explain_mistakes", "grades", "history", "learn", "play",
    "plot_dealers", "plot_learning", "plot_shortfalls", "telling_apart",
]  # fmt: skip

_shown: list["LearnWidget"] = []


def learn(settings: BlackjackSettings) -> None:
    """Show the widget that trains a strategy before your eyes, starting from these settings."""
    from ttt_studies.blackjack.widgets.learn import LearnWidget  # a build never needs ipywidgets

    for earlier in _shown:  # running its cell again has taken its Stop button away
        earlier.buttons["Suspend"].click()
    _shown.append(widget := LearnWidget(checked(settings)))
    display(widget.view)


def play(settings: BlackjackSettings, policy: Strategy | None = None) -> None:
    """Show the table, under these rules. Its learned strategy is trained now, unless given."""
    from ttt_studies.blackjack.widgets.play import PlayWidget

    rules = rules_of(checked(settings).dealer_stands, settings.natural_wins)
    policy = train(settings).policy if policy is None else policy
    expect(policy, Strategy, "Give a strategy, such as run.policy")
    display(PlayWidget(BlackjackTable(rules, policy)).view)


def grades(players: Mapping[str, Grade]) -> pd.DataFrame:
    """A table of labelled grades, for print."""
    check_labelled(players, Grade)
    return pd.DataFrame(
        {"Player": name, "Wins": f"{g.win:.2%}", "Pushes": f"{g.push:.2%}"}
        | {"Losses": f"{g.loss:.2%}", "Return": decimals(g.expected_return, 5)}
        for name, g in players.items()
    )


def explain_mistakes(policy: Player, settings: BlackjackSettings) -> str:
    """Where a strategy is not optimal, and what that costs; completes "The strategy ..."."""
    rules = rules_of(checked(settings).dealer_stands, settings.natural_wins)
    hits = hit_chances(policy)
    costs = plots.PER * mistake_costs(rules, hits)
    wrong = [each for each in situations() if costs[place_of(*each)] > plots.NEGLIGIBLE]
    if not wrong:
        return "makes the optimal choice in every situation that it can get into."
    worst = max(wrong, key=lambda each: costs[place_of(*each)])
    place = place_of(*worst)
    stand, hit = best_q(rules)[place]
    should, does = ("hit", "stand on") if hit > stand else ("stand", "hit")
    return (
        f"chooses wrongly in {len(wrong)} of the {len(situations())} situations, for a shortfall "
        f"of {plots.cost(costs.sum())}. {'Worst of all, it' if len(wrong) > 1 else 'It'} "
        f"{'will' if hits[place] in (0, 1) else 'may'} {does} {described(*worst)}, where it should "
        f"{should}. That comes up once in "
        f"{count(round(1 / reach_chances(rules, hits)[place]), 'hand')}, and the two choices "
        f"differ by {abs(hit - stand):.4f} of a stake."
    )


def telling_apart(reference: Grade, others: Mapping[str, Grade], seed: int = 0) -> pd.DataFrame:
    """For each of the others, the hands needed to tell it from the reference, and a check."""
    check_labelled(others, Grade)
    expect(reference, Grade, "The reference must be a grade")
    rng, rows = np.random.default_rng(SEED.check("seed", seed)), []
    for name, other in others.items():
        hands, found = "no number", "–"
        if math.isfinite(needed := hands_needed(reference, other)):
            rough = roughly(needed)
            hands = f"{rough:,}" if rough < 10**9 else f"{rough / 10**9:,g} billion"
            found = f"{share_told_apart(reference, other, int(needed), rng):.0%}"
        gap = signed(other.expected_return - reference.expected_return, ".6f")
        rows.append((name, gap, hands, found))
    return pd.DataFrame(rows, columns=["Player", "Difference", "Hands each", "Told apart"])

"""The report's account of where a network's values are wrong."""

from typing import Any

import pandas as pd

from ttt_core.game.solver import exact_q
from ttt_core.game.squares import boards
from ttt_core.learning.network_settings import NetworkSettings
from ttt_core.learning.training import Run
from ttt_core.support.errors import InputError
from ttt_lab.grading.value_errors import AVOIDED, KINDS, PASSED, PLAYED, value_errors
from ttt_lab.notebook.display import figure, say
from ttt_lab.plots.boards import draw_errors
from ttt_lab.plots.networks import check_network, plot_errors
from ttt_lab.support.wording import count, listed, signed

TITLES = {
    PLAYED: "A move that it plays",
    PASSED: "A move that it rejects",
    AVOIDED: "A board that it avoids",
}


def network_errors(run: Run[NetworkSettings]) -> str:
    """Show where the network's values are wrong, and return a sentence that sums it up."""
    if check_network(run).settings.learner:
        raise InputError("This account of errors is written for the built-in network only.")
    errors = value_errors(run)
    groups = {kind: errors[errors["kind"] == kind] for kind in KINDS}
    groups = {kind: rows for kind, rows in groups.items() if len(rows)}
    say(_sizes(errors, groups))
    figure(
        plot_errors(errors),
        "part3-errors",
        "The network's values against the exact ones. Left: a point per move; a perfect network "
        "would put all of them on the line. Right: the mean error as the board fills up.",
    )
    played = groups[PLAYED]
    wrong = played[played["regret"] > 0]
    worst = {TITLES[kind]: rows.iloc[rows["error"].argmax()] for kind, rows in groups.items()}
    if len(wrong):
        worst["Its costliest choice"] = _costliest(wrong)
    say(_choices(played, wrong))
    figure(
        draw_errors(
            run.agent,
            exact_q(run.agent.game, run.settings.rewards, run.settings.discount),
            {title: (boards()[row["position"]], row["move"]) for title, row in worst.items()},
        ),
        "part3-worst",
        "The largest error of each kind"
        + (", and the choice that costs most" if len(wrong) else "")
        + ". Each square has the network's value above the exact one, in brackets. The move in "
        "question is framed, and the network's choice is shaded.",
    )
    return (
        f"Its values are off by {played['error'].mean():.2f} on average for the moves that it "
        f"plays, and by {errors['error'].mean():.2f} over all moves."
    )


def _costliest(moves: pd.DataFrame) -> "pd.Series[Any]":
    return moves.iloc[(moves["regret"] * moves["chance"]).argmax()]


def _sizes(errors: pd.DataFrame, groups: dict[str, pd.DataFrame]) -> str:
    clauses = {
        PLAYED: "the {} that the final network plays",
        PASSED: "the other {} in the same positions",
        AVOIDED: "the {} in positions that its own play avoids",
    }
    means = [
        f"{rows['error'].mean():.3f} for {clauses[kind].format(count(len(rows), 'move'))}"
        for kind, rows in groups.items()
    ]
    return (
        f"[The next figure](#part3-errors 'Figure') compares all {len(errors):,} exact values, "
        "which lie between "
        f"{signed(errors['exact'].min(), '.3g')} and {signed(errors['exact'].max(), '.3g')}, with "
        f"the network's. The mean error is {listed(means)}."
    )


def _choices(played: pd.DataFrame, wrong: pd.DataFrame) -> str:
    text = "An error matters only if it changes which move comes first. "
    if wrong.empty:
        text += "That never happens in the network's own games: each of its moves is a best one."
    else:
        worst, alone = _costliest(wrong), len(wrong) == 1
        text += (
            f"Of the {len(played):,} moves that the network plays, {len(wrong):,} "
            f"{'is' if alone else 'are'} not the best by the exact values. "
            f"{'It' if alone else 'The one that costs most overall'} comes up in "
            f"{100 * worst['chance']:.2g}% of its games, and is worth {worst['regret']:.2g} less "
            "than the best move. With a discount, a win that merely comes later is worth less too."
        )
    return (
        f"{text} [The figure below](#part3-worst 'Figure') shows the worst cases on their boards."
    )

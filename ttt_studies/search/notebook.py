"""What the study's notebooks call, as `study`. See docs/search.md."""

from collections.abc import Mapping, Sequence

import pandas as pd
from matplotlib.figure import Figure

from ttt_lab.notebook import listing, plot_estimates
from ttt_lab.plots.style import in_our_style
from ttt_lab.support.estimates import Estimate
from ttt_studies.search.correlation import rank_correlation
from ttt_studies.search.costs import proof_cost
from ttt_studies.search.experiments.common import blunder_axis, quiet_position, rate
from ttt_studies.search.experiments.evaluations import Evaluations
from ttt_studies.search.experiments.exams import exam_3x3, exam_4x4, match_4x4
from ttt_studies.search.experiments.league import League
from ttt_studies.search.experiments.proofs import Proofs
from ttt_studies.search.experiments.strength import Strength
from ttt_studies.search.experiments.teams import simulated_proof, split_match
from ttt_studies.search.experiments.votes import Votes
from ttt_studies.search.experiments.weights import Weights
from ttt_studies.search.plots.boards import draw_move_values, draw_normalised, draw_replies
from ttt_studies.search.plots.tree import draw_tree
from ttt_studies.search.q_table import QTable
from ttt_studies.search.symmetry import count_positions, count_tree
from ttt_studies.search.uct import grow

__all__ = [
    "Evaluations", "League", "Proofs", "QTable", "Strength", "Votes", "Weights", "count_plies",
    "draw_move_values", "draw_normalised", "draw_replies", "draw_tree", "exam_3x3", "exam_4x4",
    "match_4x4", "plot_blunders", "proof_cost", "quiet_position", "rank_correlation", "rate",
    "show_uct", "simulated_proof", "split_match",
]  # fmt: skip


def count_plies() -> pd.DataFrame:
    """Tic-tac-toe's nodes and positions at each ply, without and with symmetry."""
    counts = {
        "Nodes": count_tree(False),
        "Nodes, merged": count_tree(True),
        "Positions": count_positions(False),
        "Positions, merged": count_positions(True),
    }
    return pd.DataFrame(counts).rename_axis("Ply")


@in_our_style
def plot_blunders(
    places: Sequence[float], lines: Mapping[str, Sequence[Estimate]], x: str
) -> Figure:
    """As `nb.plot_estimates`, on a logarithmic axis whose lower edge marks each rate of 0."""
    figure = plot_estimates(places, lines, x, "")
    blunder_axis(figure.axes[0])
    return figure


def show_uct(name: str, caption: str) -> None:
    """Show the real source of UCT's loop, as a listing."""
    listing(grow, name, caption)

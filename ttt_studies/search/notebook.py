"""What the study's notebooks call, as `study`. See docs/search.md."""

from collections.abc import Mapping

import pandas as pd
from IPython.display import display

from ttt_lab.notebook import listing
from ttt_lab.support.project import project_or_here
from ttt_studies.search.correlation import rank_correlation
from ttt_studies.search.costs import proof_cost
from ttt_studies.search.measures.deciders import (
    alpha_beta_vote,
    deeper_search,
    larger_tree,
    uct_vote,
)
from ttt_studies.search.measures.exams import exam_3x3, exam_4x4, match_4x4
from ttt_studies.search.measures.faults import EvaluationCurve
from ttt_studies.search.measures.round_robin import elo, round_robin
from ttt_studies.search.measures.search_curves import SearchCurves
from ttt_studies.search.measures.teams import simulated_proof, split_match
from ttt_studies.search.measures.testbed import (
    FEATURES,
    alpha_beta_player,
    learn_weights,
    quiet_position,
    random_sample,
    rate,
    stream,
    uct_player,
)
from ttt_studies.search.players import perfect_player, random_player
from ttt_studies.search.plots.boards import draw_move_values, draw_normalised, draw_replies
from ttt_studies.search.plots.league import (
    plot_evaluation_curves,
    plot_ratings,
    plot_search_curves,
    plot_votes,
)
from ttt_studies.search.plots.lines import plot_lines, plot_speed_ups
from ttt_studies.search.plots.tree import draw_tree
from ttt_studies.search.plots.weights import plot_blunders, plot_weights
from ttt_studies.search.q_table import QTable
from ttt_studies.search.searcher import Searcher
from ttt_studies.search.symmetry import count_positions, count_tree
from ttt_studies.search.uct import grow

__all__ = [
    "FEATURES", "EvaluationCurve", "QTable", "SearchCurves", "alpha_beta_player", "alpha_beta_vote",
    "count_plies", "deeper_search", "draw_move_values", "draw_normalised", "draw_replies",
    "draw_tree", "elo", "exam_3x3", "exam_4x4", "larger_tree", "learn_weights", "match_4x4",
    "perfect_player", "play", "plot_blunders", "plot_evaluation_curves", "plot_lines",
    "plot_ratings", "plot_search_curves", "plot_speed_ups", "plot_votes", "plot_weights",
    "proof_cost", "quiet_position", "random_player", "random_sample", "rank_correlation", "rate",
    "round_robin", "show_uct", "simulated_proof", "split_match", "stream", "uct_player", "uct_vote",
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


def show_uct(name: str, caption: str) -> None:
    """Show the real source of UCT's loop, as a listing."""
    listing(grow, name, caption)


def play(searchers: Mapping[str, Searcher], *, first: str) -> None:
    """Show the click-to-play board, on which these searchers keep their trees between moves."""
    from ttt_lab.play.board_widget import BoardWidget  # a build never needs ipywidgets
    from ttt_studies.search.kept_tree import KeptTreeMatch

    display(BoardWidget(KeptTreeMatch(project_or_here(), searchers, first)).view)

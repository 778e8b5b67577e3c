"""What notebooks call: `from ttt_core import notebook as nb`. See docs/api.md."""

from ttt_core.learning.update import update
from ttt_lab.notebook import setups
from ttt_lab.notebook.account import method
from ttt_lab.notebook.comparison import compare, plot_curves, plot_measures
from ttt_lab.notebook.display import figure, listing, map_row, say, table
from ttt_lab.notebook.explain import (
    explain_agent,
    explain_loss,
    explain_luck,
    explain_progress,
    explain_schedule,
    explain_test_games,
    explain_verdict,
    fingerprint,
)
from ttt_lab.notebook.facts import counts, parameters, yardsticks
from ttt_lab.notebook.measures import MEASURES
from ttt_lab.notebook.network import network_errors
from ttt_lab.notebook.playing import against_scripts, lab, play, step_through, ten_games
from ttt_lab.notebook.runs import load_file, part1, part3, train
from ttt_lab.notebook.seeds import over_seeds
from ttt_lab.notebook.verdicts import Measure, contrast
from ttt_lab.notebook.worked import explain_update
from ttt_lab.plots.boards import draw_boards, draw_game, draw_q_values
from ttt_lab.plots.curves import plot_exact, plot_scores
from ttt_lab.plots.estimates import plot_estimates
from ttt_lab.plots.networks import draw_network, plot_training
from ttt_lab.plots.style import use_style
from ttt_lab.support.wording import count, listed

__all__ = [
    "MEASURES", "Measure", "against_scripts", "compare", "contrast", "count", "counts",
    "draw_boards", "draw_game", "draw_network", "draw_q_values", "explain_agent", "explain_loss",
    "explain_luck", "explain_progress", "explain_schedule", "explain_test_games", "explain_update",
    "explain_verdict", "figure", "fingerprint", "lab", "listed", "listing", "load_file", "map_row",
    "method", "network_errors", "over_seeds", "parameters", "part1", "part3", "play", "plot_curves",
    "plot_estimates", "plot_exact", "plot_measures", "plot_scores", "plot_training", "say",
    "setups", "step_through", "table", "ten_games", "train", "update", "yardsticks",
]  # fmt: skip

use_style()

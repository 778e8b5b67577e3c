"""What notebooks call: `from ttt_core import notebook as nb`. See docs/api.md."""

from ttt_core.learning.update import update
from ttt_lab.notebook import setups
from ttt_lab.notebook.account import method
from ttt_lab.notebook.comparison import compare, plot_curves, plot_measures
from ttt_lab.notebook.display import figure, listing, map_row, measured, say, table
from ttt_lab.notebook.exercise import (
    explain_check,
    list_code,
    once_written,
    show_simulator,
    who_wrote_what,
    yours,
)
from ttt_lab.notebook.explain import (
    explain_agent,
    explain_aim,
    explain_loss,
    explain_luck,
    explain_opponent,
    explain_progress,
    explain_schedule,
    explain_test_games,
    explain_verdict,
    fingerprint,
)
from ttt_lab.notebook.facts import parameters
from ttt_lab.notebook.game_facts import (
    counts,
    example_boards,
    explain_rules,
    explain_size,
    explain_value,
    explain_yardsticks,
    like_boards,
    list_rules,
    openings,
    title,
    yardsticks,
)
from ttt_lab.notebook.game_facts import game_or_projects as game
from ttt_lab.notebook.network import network_errors
from ttt_lab.notebook.playing import against_scripts, lab, play, step_through, ten_games
from ttt_lab.notebook.ready_measures import MEASURES, goal, measures
from ttt_lab.notebook.runs import load_file, part1, part3, train
from ttt_lab.notebook.seeds import over_seeds
from ttt_lab.notebook.verdicts import Measure, contrast
from ttt_lab.notebook.worked import explain_update
from ttt_lab.plots.boards import draw_boards, draw_game, draw_q_values
from ttt_lab.plots.curves import plot_exact, plot_scores
from ttt_lab.plots.estimates import plot_estimates
from ttt_lab.plots.networks import draw_network, plot_training
from ttt_lab.plots.style import use_style
from ttt_lab.support.wording import count, listed, score_text

__all__ = [
    "MEASURES", "Measure", "against_scripts", "compare", "contrast", "count", "counts",
    "draw_boards", "draw_game", "draw_network", "draw_q_values", "example_boards", "explain_agent",
    "explain_aim", "explain_check", "explain_loss", "explain_luck", "explain_opponent",
    "explain_progress", "explain_rules", "explain_schedule", "explain_size", "explain_test_games",
    "explain_update", "explain_value", "explain_verdict", "explain_yardsticks", "figure",
    "fingerprint", "game", "goal", "lab", "like_boards", "list_code", "list_rules", "listed",
    "listing", "load_file", "map_row", "measured", "measures", "method", "network_errors",
    "once_written", "openings", "over_seeds", "parameters", "part1", "part3", "play", "plot_curves",
    "plot_estimates", "plot_exact", "plot_measures", "plot_scores", "plot_training", "say",
    "score_text", "setups", "show_simulator", "step_through", "table", "ten_games", "title",
    "train", "update", "who_wrote_what", "yardsticks", "yours",
]  # fmt: skip

use_style()

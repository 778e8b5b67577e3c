import numpy as np
import pytest

import ttt_core as ttt
from ttt_core import notebook as nb
from ttt_lab.plots.style import render


def test_the_briefs_plot_shows_the_test_scores_alone(run):
    (axes,) = nb.plot_scores({"a": run}).axes
    assert (axes.get_xlabel(), axes.get_ylabel()) == ("Epoch", "Total score / 10")
    (line,) = axes.lines
    assert np.array_equal(line.get_xydata(), run.history[["epoch", "test_score"]])


def test_the_exact_plot_has_the_floor_and_the_ceiling(run):
    lines = {line.get_label(): line.get_ydata() for line in nb.plot_exact(run).axes[0].lines}
    assert np.array_equal(lines["Exact score"], run.history.expected_score)
    assert (lines["Floor"][0], lines["Ceiling"][0]) == pytest.approx((0.5, 0.977798), abs=1e-6)


def test_q_values_stand_on_their_own_squares(run):
    board = ttt.Board.parse("XO./.../...")
    texts = nb.draw_q_values(run.agent, [board]).axes[0].texts
    drawn = {int(t.get_position()[0]) + 3 * int(t.get_position()[1]): t.get_text() for t in texts}
    values = run.agent.q_values(board)
    assert drawn == {m: f"{values[m]:.2f}".replace("-", "−") for m in board.legal_moves}


def test_a_figure_renders_to_the_same_bytes_each_time():
    assert render(nb.draw_game((0, 3, 1, 4, 2))) == render(nb.draw_game((0, 3, 1, 4, 2)))


def test_a_figures_name_stays_inside_the_figures_folder():
    with pytest.raises(ttt.InputError, match="letters"):
        nb.figure(nb.draw_game((0,)), "../mine", "A caption.")


def test_a_table_keeps_an_index_that_means_something(run, capsys):
    nb.table(run.history.expected_score.iloc[::125], "a", "b")
    assert "<th>250</th>" in capsys.readouterr().out


@pytest.mark.parametrize(
    "mistake",
    [
        lambda run: nb.plot_scores(run),
        lambda run: nb.draw_boards(ttt.Board()),
        lambda run: nb.draw_q_values(run.agent, ttt.Board()),
        lambda run: nb.compare({"a": run}, 6),
        lambda run: nb.compare({0.1: ttt.Settings(epochs=0)}, 6).value("typo", "score"),
        lambda run: nb.explain_loss((0, 1, 2)),
        lambda run: nb.say("$\theta$"),
    ],
)
def test_likely_mistakes_are_input_errors(mistake, run):
    with pytest.raises(ttt.InputError):
        mistake(run)

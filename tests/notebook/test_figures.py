import io
from dataclasses import replace
from itertools import pairwise

import matplotlib.style
import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from PIL import Image

import ttt_core as ttt
from ttt_core import notebook as nb
from ttt_lab.plots.style import render


def test_the_assignments_plot_shows_the_test_scores_alone(run):
    whole, _ = nb.plot_scores({"a": run}).axes
    assert whole.get_xlabel() == "Epoch" and whole.get_ylabel() == "Total score / 10"
    (line,) = whole.lines
    assert np.array_equal(line.get_xydata(), run.history[["epoch", "test_score"]])


def climbing(run, epochs, climb):
    """A run that rises evenly for `climb` epochs and then stays level; with 0 it never rises."""
    epoch = np.arange(epochs + 1)
    score = 0.5 + 0.45 * np.minimum(epoch / climb, 1) if climb else np.full(len(epoch), 0.5)
    history = pd.DataFrame({"epoch": epoch, "test_score": score, "expected_score": score})
    return replace(run, settings=replace(run.settings, epochs=epochs), history=history)


@pytest.mark.parametrize(
    ("runs", "first"),
    [
        ([(250, 12)], 15),
        ([(250, 12), (100, 28), (250, 0), (0, 0)], 30),
        ([(250, 12), (250, 200)], 15),
        ([(5000, 90)], 100),
        ([(250, 120)], 25),
        ([(20, 3)], 10),
        ([(1, 1)], 1),
        ([(0, 0)], 0),
    ],
)
def test_a_second_panel_holds_every_squeezed_climb(run, runs, first):
    figure = nb.plot_scores({str(n): climbing(run, *shape) for n, shape in enumerate(runs)})
    for (epochs, _), whole, early in zip(runs, figure.axes[::2], figure.axes[1::2], strict=True):
        points = whole.lines[0].get_xydata()
        assert len(points) == epochs + 1 and early.get_title().startswith(f"The first {first} ")
        assert np.array_equal(early.lines[0].get_xydata(), points[: first + 1])


@pytest.mark.parametrize("count", [1, 2, 4, 5, 6, 8])
def test_all_runs_fit_a_page(run, count):
    figure = nb.plot_scores({f"η = {n}": run for n in range(count)})
    figure.draw_without_rendering()
    assert figure.get_figheight() <= 7.5
    assert all(axes.get_position().width > 0.55 for axes in figure.axes[::2])
    labels = [axes.yaxis.label.get_window_extent() for axes in figure.axes[::2]]
    ticks = [label.get_window_extent() for label in figure.axes[-1].get_xticklabels()]
    assert not any(a.overlaps(b) for boxes in (labels, ticks) for a, b in pairwise(boxes))


@pytest.fixture(scope="module")
def drawings(run, network_run):
    """A call of each function that `nb` has for drawing, and of a comparison's `plot`."""
    board = ttt.Board.parse("XO./.../...")
    networks = nb.compare({"a": ttt.NetworkSettings(epochs=0)}, 6)
    study = nb.over_seeds(lambda _, seed: {"x": [seed, 1]}, {"a": 0}, 6, workers="serial")
    return {
        "draw_boards": lambda: nb.draw_boards([board], numbers=True),
        "draw_game": lambda: nb.draw_game((0, 3, 1, 4, 2)),
        "draw_network": lambda: nb.draw_network(network_run, board),
        "draw_q_values": lambda: nb.draw_q_values(run.agent, [board]),
        "plot_estimates": lambda: nb.plot_estimates([1, 2], {"a": study.curve("a", "x")}, "x", "y"),
        "plot_exact": lambda: nb.plot_exact(run),
        "plot_measures": lambda: nb.plot_measures({"a": networks}),
        "plot_scores": lambda: nb.plot_scores({"a": run}),
        "plot_training": lambda: nb.plot_training(network_run),
        "plot_curves": lambda: nb.plot_curves(networks),
        "overestimates": lambda: nb.plot_curves(networks, "overestimate"),
        "any column": lambda: study.plot("x"),
    }


STUDENTS_STYLE = [
    "dark_background",
    {"font.size": 20, "font.family": "monospace", "axes.grid": True, "xtick.major.size": 9},
    {"savefig.bbox": "tight", "svg.fonttype": "none", "svg.hashsalt": None, "figure.dpi": 50},
]
OFFERED = [name for name in nb.__all__ if name.startswith(("draw_", "plot_"))]


@pytest.mark.parametrize("name", [*OFFERED, "overestimates", "any column"])
def test_our_figures_ignore_a_students_style_and_have_no_bent_axis(name, drawings):
    usual = render(figure := drawings[name]())
    scales = {scale for axes in figure.axes for scale in (axes.get_xscale(), axes.get_yscale())}
    assert scales <= {"linear", "log"}
    with matplotlib.style.context(STUDENTS_STYLE):
        assert render(drawings[name]()) == usual
        assert matplotlib.rcParams["font.size"] == 20


def test_the_figures_of_a_networks_errors_ignore_a_students_style(network_run, capsys):
    shown = []
    for style in ({}, STUDENTS_STYLE):
        with matplotlib.style.context(style):
            nb.network_errors(network_run)
        shown.append(capsys.readouterr().out)
    assert "image/png" in shown[0] and len(set(shown)) == 1


def test_a_students_own_figure_keeps_their_style():
    with matplotlib.style.context(STUDENTS_STYLE):
        (figure := Figure()).subplots().set_title("Mine")
        png, svg = render(figure)
    assert Image.open(io.BytesIO(png)).getpixel((0, 0))[:3] == (0, 0, 0) and ">Mine</text>" in svg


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


@pytest.fixture(scope="module")
def network_run():
    return ttt.train_network(ttt.NetworkSettings(epochs=0))


DRAWINGS = {
    "plot_exact": (nb.plot_exact, "Give a run"),
    "plot_scores": (nb.plot_scores, "dictionary of one or more runs"),
    "plot_scores of it": (lambda x: nb.plot_scores({"a": x}), "dictionary of one or more runs"),
    "plot_training": (nb.plot_training, "train_network"),
    "draw_network": (lambda x: nb.draw_network(x, ttt.Board()), "train_network"),
    "draw_q_values": (lambda x: nb.draw_q_values(x, [ttt.Board()]), "Give a trained agent"),
    "draw_game": (nb.draw_game, "Give a list of .*moves"),
    "draw_boards": (nb.draw_boards, "list of one or more boards"),
}


@pytest.mark.parametrize("name", DRAWINGS)
def test_a_wrong_thing_to_draw_is_told_what_to_pass(name, run):
    draw, advice = DRAWINGS[name]
    wrong = [run.history, run.history.test_score, run.settings, ttt.Board(), None, "048", [], {}]
    wrong += [] if name in ("plot_exact", "plot_scores of it") else [run]
    wrong += [] if name == "draw_q_values" else [run.agent]
    for thing in [*wrong, [run], ttt.grade(run.agent)]:
        with pytest.raises(ttt.InputError, match=advice):
            draw(thing)


def test_the_advice_fits_the_mistake(run, network_run):
    for mistake, advice in [
        (lambda: nb.plot_exact(run.history), "instead of run.history"),
        (lambda: nb.plot_exact(ttt.sweep(ttt.Settings(epochs=0))), "nb.compare"),
        (lambda: nb.plot_exact(run.agent), "instead of run.agent"),
        (lambda: nb.plot_exact(network_run.settings), r"ttt.train_network\(settings\)"),
        (lambda: nb.draw_q_values(run, [ttt.Board()]), "Pass run.agent"),
        (lambda: nb.draw_network(network_run, "X../.../..."), "Board.parse"),
        (lambda: nb.draw_network(network_run, [ttt.Board()]), "one board"),
        (lambda: nb.draw_boards([ttt.Board()], "Title"), "list of titles"),
    ]:
        with pytest.raises(ttt.InputError, match=advice):
            mistake()

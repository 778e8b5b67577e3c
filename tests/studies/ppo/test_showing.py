"""The figures and the widget."""

import nbformat
import pytest
from playwright.sync_api import expect

from ttt_core import InputError
from ttt_core import notebook as nb
from ttt_lab.support.estimates import Estimate
from ttt_studies import ppo
from ttt_studies.ppo import notebook as study
from ttt_studies.ppo.widget import EpisodeWidget

CELL = """
from ttt_studies import ppo
from ttt_studies.ppo import notebook as study

task = ppo.load("ledges")
policies = {
    "leaps": lambda _: ([0, 0, 1], [0, 0, 0.3], [0, 0, 0]),
    "random": None,
    "dawdles": lambda _: ([1, 0, 0], [-1, 0, 0], [0, 0, 0]),
}
study.step_through(task, policies)
"""


@pytest.fixture
def notebook(project):
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    made = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(CELL)], metadata=kernel)
    nbformat.write(made, project / "notebooks/steps.ipynb")
    return "steps"


def test_stepping_in_jupyterlab(page):
    panel = page.locator(".ttt")
    status = panel.get_by_role("status")
    expect(status).to_contain_text("Step 0 of 1")
    expect(panel.get_by_role("row", name="leap")).to_contain_text("100% ◀ next")
    assert panel.locator("img").first.evaluate("picture => picture.naturalWidth") > 500
    panel.get_by_role("button", name="Next step").click()
    expect(status).to_contain_text("Over after 1 step")
    panel.get_by_label("Policy").select_option("random")
    expect(panel.get_by_role("row", name="leap")).to_contain_text("33%")
    panel.get_by_label("Policy").select_option("dawdles")
    expect(status).to_contain_text("Step 0 of 40")
    panel.get_by_role("button", name="Next step").dblclick()  # quick clicks all count
    expect(status).to_contain_text("Step 2 of 40")
    panel.get_by_role("slider").press("End")  # the first episode was shorter
    expect(status).to_contain_text("Out of time after 40 steps")
    expect(page.locator(".ttt-error")).to_have_count(0)


@pytest.mark.parametrize("name", ["doorkey-5x5", "dungeons", "pounce"])
def test_the_widget_goes_both_ways_and_stops_at_the_ends(name):
    task = ppo.load(name)
    widget = EpisodeWidget(task, {"first": lambda _: [1] + [0] * (len(task.actions) - 1)}, 2)
    start = bytes(widget.image.value)
    widget.back.click()
    assert f"Step 0 of {task.limit}" in widget.status.value
    widget.forward.click()
    assert "Step 1 of" in widget.status.value and bytes(widget.image.value) != start
    assert widget.chances.value.count("100% ◀ next") == task.agents
    widget.at.value = task.limit
    widget.forward.click()
    assert f"Out of time after {task.limit} steps" in widget.status.value
    widget.another.click()
    assert "Step 0 of" in widget.status.value and not widget.errors.value


def test_each_panel_says_how_its_episode_went():
    def waits(_):
        return [0, 0, 0, 0, 1, 0]

    figure = study.draw_episodes({"$1 or $2": (ppo.load("pounce"), waits)})
    assert figure.axes[0].get_title() == "$1 or $2\nout of time"
    leaps = (ppo.load("ledges"), lambda _: ([0, 0, 1], [0, 0, 0.3], [0, 0, 0]))
    assert study.draw_episodes({"Leap": leaps}).axes[0].get_title() == "Leap: 1 step"


@pytest.mark.parametrize(
    ("name", "symbol"),
    [("doorkey-5x5", "key"), ("dungeons", "stairs"), ("pounce", "prey"), ("ledges", "fall")],
)
def test_a_picture_has_a_key_with_each_symbol_once(name, symbol):
    (key,) = study.draw_episodes(dict.fromkeys("ab", (ppo.load(name), None))).legends
    assert [text.get_text() for text in key.get_texts()].count(symbol) == 1


def test_every_run_is_drawn_with_their_mean():
    def run(top, seed):
        return {"steps": [0, 10], "share_of_optimum": [0, top * (seed % 2)]}

    runs = nb.over_seeds(run, {"a": 1, "b": 0.5}, 6, workers="serial")
    panels = study.plot_runs({"task": runs}).axes
    assert [axes.get_title() for axes in panels] == ["a", "b"]
    assert [line.get_ydata()[-1] for line in panels[1].lines] == [0, 0.5] * 3 + [0.25]


def test_counts_far_apart_get_a_logarithmic_axis():
    lines = {"a": [Estimate(1, 0, 2)] * 2}
    figures = (nb.plot_estimates(places, lines, "x", "y") for places in ([10, 2560], [0, 0.3]))
    assert [figure.axes[0].get_xscale() for figure in figures] == ["log", "linear"]


def test_a_gain_is_taken_seed_by_seed():
    runs = nb.over_seeds(lambda x, seed: {"y": seed + x}, {"a": 0, "b": 0.1}, 6, workers="serial")
    assert study.gains(runs, "y", "a", ["b"])["b"] == pytest.approx((0.1, 0.1, 0.1))
    assert study.lead(runs, "y", "a", "b") == pytest.approx((-0.1, -0.1, -0.1))
    assert study.signed(Estimate(0.001, -0.1, 0.2)) == "0.00 (−0.10 to +0.20)"


def test_a_verdict_follows_the_widened_interval():
    runs = nb.over_seeds(lambda x, seed: {"y": x * seed}, {"a": 0, "b": 1}, 6, workers="serial")
    alone, among_many = (study.lead(runs, "y", "b", "a", n) for n in (1, 10))
    assert alone.low > 0 > among_many.low
    assert (alone.side(0), among_many.side(0)) == (1, 0)


def test_misfits_are_refused_at_once():
    task = ppo.load("ledges")
    for misuse, message in [
        (lambda: study.step_through(task, None), "as a dictionary"),
        (lambda: study.step_through(task, {"a": None, "b": len}), "3 chances"),
        (lambda: nb.plot_estimates([1, 2], {"a": [0.1, 0.2]}, "x", "y"), "an estimate for each"),
        (lambda: study.draw_episodes({"a": task}), "from 1 to 12 panels"),
    ]:
        with pytest.raises(InputError, match=message):
            misuse()

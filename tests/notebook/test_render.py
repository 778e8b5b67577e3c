import matplotlib
import pytest
from matplotlib.figure import Figure

from ttt_lab.plots.style import render


def test_the_last_digits_of_a_layout_do_not_reach_the_svg():
    def drawn(left):
        figure = Figure((1, 1))
        figure.add_axes((left, 0.2, 0.5, 0.5)).plot([0, 1])
        return render(figure)[1]

    assert "clip-path" in drawn(0.2)
    assert drawn(0.2) == drawn(0.2 + 1e-14)


@pytest.mark.parametrize("setting", ["figure.autolayout", "figure.constrained_layout.use"])
@pytest.mark.parametrize("layout", ["tight", "constrained"])
def test_a_figure_keeps_its_own_layout_whatever_the_usual_one(layout, setting):
    def drawn():
        figure = Figure((2, 1.5), layout=layout)
        figure.colorbar(figure.subplots().imshow([[0, 1]]))
        engine, rendered = figure.get_layout_engine(), render(figure)
        assert figure.get_layout_engine() is engine and figure.dpi == 100
        return rendered

    usual = drawn()
    with matplotlib.rc_context({setting: True}):
        assert drawn() == usual

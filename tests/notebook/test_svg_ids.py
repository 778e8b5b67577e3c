from matplotlib.figure import Figure

from ttt_lab.plots.style import render


def test_the_last_digits_of_a_layout_do_not_reach_the_svg():
    def drawn(left):
        figure = Figure((1, 1))
        figure.add_axes((left, 0.2, 0.5, 0.5)).plot([0, 1])
        return render(figure)[1]

    assert "clip-path" in drawn(0.2)
    assert drawn(0.2) == drawn(0.2 + 1e-14)

"""One position, drawn in four ways, for our games and for users' pages."""

import subprocess
import sys
from xml.etree import ElementTree

import numpy as np
import pages
import pytest

import ttt_core as ttt
from ttt_core.game.rules import SHAPES, Appearance
from ttt_lab.plots.boards import draw_boards, draw_game, draw_q_values
from ttt_lab.plots.style import WIDTH
from ttt_lab.views.buttons import BoardButtons
from ttt_lab.views.drawing import board_pixels
from ttt_lab.views.scene import Scene, latest_steps
from ttt_lab.views.shapes import cell_parts
from ttt_lab.views.text import scene_text

GAMES = ["nim", "hexapawn", "dots-and-boxes", *pages.PAGES]


def scene_after(rules, *moves):
    game = ttt.load_game(rules)
    return Scene.of(game.line(moves)[-1], latest_steps(game, moves))


def test_every_shape_and_every_kind_of_piece_looks_different():
    drawn = [cell_parts(Appearance("", looks={"a": shape}), "a", (0, 0)) for shape in SHAPES]
    assert len({tuple(parts) for parts in drawn}) == len(SHAPES)
    twins = Appearance("", looks={"B": "disc", "W": "disc"})
    assert cell_parts(twins, "B", (0, 0)) != cell_parts(twins, "W", (0, 0))


def test_discs_differ_in_greyscale_and_lie_on_their_cells():
    board = ttt.load_game("connect-four(width=3, height=2, connect=3)").line([3, 5])[-1]
    grey = board_pixels(board).mean(axis=2)
    assert grey.shape == (128, 192)
    x, empty, o = (grey[80:112, left + 16 : left + 48].mean() for left in (0, 64, 128))
    assert x + 50 < o < empty == 255


@pytest.mark.parametrize("rules", GAMES)
def test_any_game_is_drawn_within_the_page(rules):
    game = ttt.load_game(rules)
    moves = pages.random_game(game, 2)
    boards, agent = game.line(moves), ttt.train(ttt.Settings(game=game, epochs=1)).agent
    figures = draw_boards(boards[:2], numbers=True), draw_q_values(agent, boards[:1])
    for figure in (*figures, draw_game(moves[:6], game)):
        figure.draw_without_rendering()
        assert figure.get_figwidth() <= WIDTH
        boxes = [text.get_window_extent() for axes in figure.axes for text in axes.texts]
        assert not any(one.overlaps(other) for n, one in enumerate(boxes) for other in boxes[:n])
    written = [text.get_text().rpartition(" ")[2] for text in figures[1].axes[0].texts]
    values = [agent.q_values(game.start)[move] for move in game.start.legal_moves]
    shown = [float(text.replace("−", "-")) for text in written if "." in text]
    assert sorted(shown) == pytest.approx(sorted(values), abs=0.051)
    first, last = board_pixels(boards[0]), board_pixels(boards[-1])
    assert first.shape == last.shape and first.dtype == np.uint8 and (first != last).any()


def test_a_drawn_game_says_who_moved_unless_the_marks_do():
    def titles(figure):
        return [axes.get_title() for axes in figure.axes]

    assert titles(draw_game([4, 0])) == ["Move 1", "Move 2"]
    again = titles(draw_game([1, 5, 7, 11, 3], "dots-and-boxes"))
    assert again[-2:] == ["Move 4: O", "Move 5: O"]
    with pytest.raises(ttt.InputError, match="legal moves are"):
        draw_game([4], "hexapawn")


def test_a_users_text_stays_text_in_svg():
    svg = ElementTree.fromstring(ttt.load_game(pages.Sprint()).start._repr_svg_())
    assert [node.text for node in svg if node.tag.endswith("text")] == ["<b>", "$"]


def test_svg_needs_neither_matplotlib_nor_numba():
    code = "import sys, ttt_core; ttt_core.load_game('nim').start._repr_svg_(); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout
    assert {"ttt_lab.views.svg", "matplotlib", "numba"} & set(loaded.split()) == {
        "ttt_lab.views.svg"
    }


def test_text_numbers_the_moves():
    assert scene_text(scene_after("tic-tac-toe", 4)).splitlines()[::2] == [
        "   0 | 1 | 2 ",
        "   3 |[X]| 5 ",
        "   6 | 7 | 8 ",
    ]
    rows = scene_text(scene_after("nim(heaps=[1, 3])", 5)).splitlines()
    assert [row.split() for row in rows] == [["|", ".", ".", "0"], ["|", "|", "[.]", "3", "4"]]
    assert "\x1b" not in scene_text(Scene(Appearance("", width=1), ("\x1b[2J",)))


def test_cells_are_described_for_a_screen_reader():
    assert scene_after("nim").describe(8) == "Match 8: match, a click clears 8 and 9"
    edges = scene_after("dots-and-boxes", 1)
    assert [edges.describe(0), edges.describe(1)] == ["Cell 0: dot", "Edge 1: line, last move"]
    assert scene_after("misere", 0, 3, 1, 4, 2).describe(0) == "Square 0: X, ends the game"


def test_a_move_of_two_clicks_can_be_changed_or_given_up():
    scene, played = scene_after("hexapawn", (6, 3), (2, 5)), []
    buttons = BoardButtons(lambda action: (action(), buttons.show(scene)), played.append)
    buttons.show(scene)

    def targets_after(*cells):
        for cell in cells:
            buttons.squares[cell].click()
        return [n for n, each in enumerate(buttons.squares) if "ttt-target" in each._dom_classes]

    assert targets_after(3) == [1] and "selected" in buttons.squares[3].description
    assert targets_after(7) == [4, 5]
    assert targets_after(7) == [] == targets_after(4) == targets_after(7, 0) == played
    assert targets_after(7, 5) == [] and played == [(7, 5)]

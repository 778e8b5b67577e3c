"""One look for every figure: sized for the page, colour-blind safe, and clear in greyscale."""

import hashlib
import io
import re
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import wraps
from typing import Any, ParamSpec
from weakref import WeakSet

import matplotlib.style
from cycler import cycler
from matplotlib.figure import Figure

from ttt_lab.views import shapes

WIDTH = 6.25  # inches: the report's text width, so that type prints at its stated size
BLUE, ORANGE, INK, GREY, SHADE = (shapes.COLOURS[n] for n in ("x", "o", "ink", "grey", "shade"))
GREEN, PURPLE = "#009e73", "#cc79a7"
COLOURS = (BLUE, ORANGE, GREEN, INK, PURPLE, "#e69f00", "#56b4e9", GREY)
DASHES: tuple[Any, ...] = ("-", "--", "-.", ":", (0, (6, 1, 1, 1, 1, 1)), (0, (8, 2)))
MARKERS = ("o", "s", "^", "D")
STYLE: dict[str, Any] = {
    "font.family": ["STIXGeneral", "DejaVu Sans"],  # both come with Matplotlib
    "mathtext.fontset": "stix",
    "font.size": 10.5,
    "axes.titlesize": 10.5,
    "axes.prop_cycle": cycler(color=COLOURS),
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.linewidth": 0.6,
    "axes.formatter.useoffset": False,
    "lines.linewidth": 1.3,
    "xtick.labelsize": 9.5,
    "ytick.labelsize": 9.5,
    "legend.frameon": False,
    "legend.fontsize": 10,
    "figure.figsize": (WIDTH, 2.8),
    "figure.constrained_layout.hspace": 0.06,
    "figure.constrained_layout.wspace": 0.04,
    "svg.hashsalt": "ttt",  # or else each SVG gets random ids
}
# Our own figures have nothing above their axes, so a title need not look for room at each drawing.
OUR_STYLE: list[Any] = ["default", STYLE, {"axes.titley": 1.0}]
WHILE_SAVING: dict[Any, Any] = {
    "svg.hashsalt": STYLE["svg.hashsalt"],
    "figure.autolayout": False,  # or a figure that we have laid out would get a layout engine again
    "figure.constrained_layout.use": False,
}
PNG_DPI = 200
Arguments = ParamSpec("Arguments")
_ours = WeakSet[Figure]()  # the figures that `in_our_style` has seen drawn


def use_style() -> None:
    """Set Matplotlib's defaults, so that an author's own plots match the others."""
    matplotlib.style.use(["default", STYLE])


def in_our_style(draw: Callable[Arguments, Figure]) -> Callable[Arguments, Figure]:
    """Make a function's figure look the same whatever Matplotlib's settings are at the time.

    Matplotlib reads some settings only when it saves a figure, so `render` does its part too.
    """

    @wraps(draw)
    def styled(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Figure:
        with matplotlib.style.context(OUR_STYLE):
            figure = draw(*args, **kwargs)
        _ours.add(figure)
        return figure

    return styled


def new_figure(height: float, width: float = WIDTH) -> Figure:
    return Figure(figsize=(width, height), layout="constrained")


def render(figure: Figure) -> tuple[bytes, str]:
    """A figure as PNG and as SVG, with no date or version in either."""
    png, svg = io.BytesIO(), io.StringIO()
    # A figure with no layout engine may have labels beyond its edge.
    box = None if figure.get_layout_engine() else "tight"
    with _style_of(figure), matplotlib.rc_context(WHILE_SAVING), _laid_out(figure):
        figure.savefig(png, format="png", dpi=PNG_DPI, bbox_inches=box, metadata={"Software": None})
        figure.savefig(svg, format="svg", bbox_inches=box, metadata={"Date": None, "Creator": None})
    return png.getvalue(), _with_steady_ids(svg.getvalue())


def _with_steady_ids(svg: str) -> str:
    """Name each clipping path by its rounded shape, since a layout's last digits vary by run."""
    for old, shape in re.findall(r'(?s)<clipPath id="(\w+)">(.*?)</clipPath>', svg):
        svg = svg.replace(old, f"p{hashlib.sha256(shape.encode()).hexdigest()[:10]}")
    return svg


@contextmanager
def _laid_out(figure: Figure) -> Iterator[None]:
    """Fit the margins once. Each saving would fit them again, and draw an extra time to do so."""
    engine, dpi = figure.get_layout_engine(), figure.dpi
    try:
        if engine and figure.axes:
            figure.dpi = PNG_DPI
            engine.execute(figure)
            figure.set_layout_engine(None)
        yield
    finally:
        figure.dpi = dpi
        figure.set_layout_engine(engine)


def quick_png(figure: Figure, **margins: float) -> bytes:
    """For a widget. Fitting the margins would take half the time, and make the axes jump."""
    image = io.BytesIO()
    figure.set_layout_engine(None)
    figure.subplots_adjust(**margins)
    with _style_of(figure):
        figure.savefig(image, format="png", dpi=130, pil_kwargs={"compress_level": 1})
    return image.getvalue()


def _style_of(figure: Figure) -> AbstractContextManager[None]:
    """An author's own figure keeps the author's settings."""
    return matplotlib.style.context(OUR_STYLE) if figure in _ours else nullcontext()

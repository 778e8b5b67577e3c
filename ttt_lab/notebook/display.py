"""What a notebook shows: generated text, and captioned figures, tables and listings.

Each is an ordinary output that JupyterLab shows, in the Markdown that authors can also type.
"""

import inspect
import re
import sys
from base64 import b64encode
from collections.abc import Callable
from textwrap import dedent

import pandas as pd
from IPython.display import display
from matplotlib.figure import Figure

from ttt_core.learning.learner_source import class_source
from ttt_core.support.errors import InputError, expect
from ttt_lab.plots.style import render
from ttt_lab.support.errors import MANGLED_TEX
from ttt_lab.typeset.volume_map import one_row


def say(text: str, *, into: str | None = None, topic: str | None = None) -> None:
    """Show Markdown. With into="summary" or "conclusions", the report moves it there.

    Conclusions on a topic go before the cell that is tagged `gather-<topic>`.
    """
    if into not in (None, "summary", "conclusions"):
        raise InputError(f'into must be "summary" or "conclusions", not {into!r}.')
    if topic is not None:
        if into != "conclusions":
            raise InputError('Only text with into="conclusions" has a topic.')
        into = f"{into}/{_named('topic', topic)}"
    text = dedent(_intact(text)).strip()
    bundle = {"text/markdown": text, "text/plain": text}
    display(bundle, metadata={"ttt": {"into": into}}, raw=True)


def measured(text: str) -> None:
    """Show a paragraph in a box, which sets the tool's words apart from the author's."""
    say(boxed(text) if text else "")


def boxed(text: str) -> str:
    return f'<div class="alert alert-info">\n\n{" ".join(text.split())}\n\n</div>'


def map_row(*, question: str, method: str, judge: str, answer: str) -> None:
    """Show a study in one row of Markdown. The volume joins the rows into its opening map."""
    say(one_row(map(_intact, (question, method, judge, answer))), into="summary")


def figure(plot: Figure, name: str, caption: str) -> None:
    """Show a Matplotlib figure. The report numbers it and saves it as figures/<name>.png, .svg."""
    expect(plot, Figure, "figure takes a Figure, such as plt.gcf()")
    label = _caption("Figure", name, caption)
    png, svg = render(plot)
    bundle = {"image/png": b64encode(png).decode(), "image/svg+xml": svg, "text/plain": name}
    size = {"width": round(plot.get_figwidth() * 96)}
    display(bundle, metadata={"ttt": {"figure": name}, "image/png": size}, raw=True)
    say(label)
    if pyplot := sys.modules.get("matplotlib.pyplot"):
        pyplot.close(plot)  # or the notebook would show it again when the cell ends


def table(frame: pd.DataFrame, name: str, caption: str) -> None:
    """Show every row of a DataFrame, and its index unless that just counts rows."""
    frame = pd.DataFrame(frame)
    counts_rows = frame.index.equals(pd.RangeIndex(len(frame))) and frame.index.name is None
    say(_caption("Table", name, caption))
    with pd.option_context("display.max_colwidth", None):
        html = frame.to_html(index=not counts_rows, border=0)
    display({"text/html": html, "text/plain": frame.to_string(index=not counts_rows)}, raw=True)


def listing(function: Callable[..., object], name: str, caption: str) -> None:
    """Show the real source of a function or a class."""
    found = class_source(function) if isinstance(function, type) else ""
    code(found or inspect.getsource(getattr(function, "py_func", function)), name, caption)


def code(source: str, name: str, caption: str) -> None:
    source = dedent(source).strip("\n") + "\n"
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", source))])
    say(f"{_caption('Listing', name, caption)}\n\n{fence}python\n{source}{fence}")


def _intact(text: str) -> str:
    expect(text, str, "Give text")
    if MANGLED_TEX.search(text):
        raise InputError('Python has turned a TeX backslash into a control code. Write rf"...".')
    return text


def _named(kind: str, name: str) -> str:
    if not isinstance(name, str) or not re.fullmatch(r"[A-Za-z0-9][\w-]{0,99}", name):
        raise InputError(f"A {kind}'s name has only letters, digits, - and _, not {name!r}.")
    return name


def _caption(kind: str, name: str, caption: str) -> str:
    name = _named(kind.lower(), name)
    return f'{kind}: {" ".join(_intact(caption).split())} <a id="{name}"></a>'

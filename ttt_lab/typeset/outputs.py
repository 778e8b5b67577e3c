"""Which of a code cell's outputs are printed, and how its streams and errors are."""

import re
from collections.abc import Iterator
from itertools import accumulate, groupby
from typing import Any

from ttt_lab.typeset import terminal, widgets
from ttt_lab.typeset.embeds import Context
from ttt_lab.typeset.forms import IMAGES, PLAIN, Piece, piece_of, richest
from ttt_lab.typeset.limits import KEPT, Limits
from ttt_lab.typeset.remarks import Remarks, excerpt

Output = dict[str, Any]
# What Jupyter prints when a plotting call happens to be a cell's last line.
PLOT_ECHO = re.compile(r"<(matplotlib|Axes|seaborn|BarContainer|Errorbar|Figure)|^\[?Text\(")
SETS_LIMITS = re.compile(r"([xy]lim|axis)\([^;\n]*\)\s*(#.*)?\s*\Z")


def pieces(outputs: list[Output], source: str, context: Context) -> Iterator[Piece]:
    outputs = list(_joined([each for x in outputs for each in _unpacked(x, context)]))
    plots = any(kind in output.get("data", ()) for output in outputs for kind in IMAGES)
    hidden = _middle(outputs, context.limits)
    for n, output in enumerate(outputs):
        if n in hidden:
            if n == hidden.start:
                yield piece_of(context.limits.cut(len(hidden), "output", context.remarks))
        elif plots and _is_echo(output, source):
            context.remarks.note("what the last plotting call returned is left out.")
        elif "data" in output:
            yield richest(output["data"], output.get("metadata", {}), context)
        else:
            yield _text(output, context)


def _middle(outputs: list[Output], limits: Limits) -> range:
    """Those to leave out if there are too many, or if they have too many lines between them."""
    lines = [min(output.get("text", "").count("\n"), limits.lines) for output in outputs]
    if len(outputs) <= limits.rows and sum(lines) <= 10 * limits.lines:
        return range(0)
    ends = (accumulate(each[:KEPT]) for each in (lines, lines[::-1]))
    head, tail = (sum(total <= limits.lines for total in end) for end in ends)
    return range(head, len(outputs) - tail)


def _unpacked(output: Output, context: Context) -> list[Output]:
    if output.get("metadata", {}).get("ttt", {}).get("screen_only"):  # a widget's advice, a bar
        return []
    data = output.get("data", {})
    for name in ("stdout", "stderr"):
        if text := data.get(f"application/vnd.jupyter.{name}"):
            return [{"output_type": "stream", "name": name, "text": text}]
    if widgets.VIEW not in data or any(kind in data for kind in IMAGES):
        return [output]
    if found := widgets.outputs_of(data[widgets.VIEW], context.widgets):
        context.remarks.note("a widget is printed as it was saved, without its controls.")
    return found or [output]


def _joined(outputs: list[Output]) -> Iterator[Output]:
    """A carriage return reaches back into earlier outputs of its stream."""
    for name, run in groupby(outputs, lambda x: x["output_type"] == "stream" and x["name"]):
        if name:
            yield {"output_type": "stream", "name": name, "text": "".join(x["text"] for x in run)}
        else:
            yield from run


def _is_echo(output: Output, source: str) -> bool:
    if output["output_type"] != "execute_result" or set(output["data"]) != {PLAIN}:
        return False
    text = output["data"][PLAIN]
    return bool(PLOT_ECHO.search(text) or (text.startswith("(") and SETS_LIMITS.search(source)))


def _text(output: Output, context: Context) -> Piece:
    limits, remarks = context.limits, context.remarks
    if output["output_type"] == "error":
        cause = f"{output['ename']}: {output['evalue']}"
        remarks.fault(excerpt(terminal.plain(cause[:2000])), is_loss=False)
        text = "\n".join(map(str, output["traceback"])) or cause
        return piece_of(terminal.printed(text, limits, remarks, "error"))
    if output["name"] != "stderr":
        return piece_of(terminal.printed(output["text"], limits, remarks))
    if context.alone:
        return piece_of(terminal.printed(output["text"], limits, remarks, "error"))
    if text := terminal.printed(output["text"], limits, Remarks()).get_text().strip():
        remarks.note(f"a warning is left out of the report: {excerpt(text, 500)}")
    return piece_of()

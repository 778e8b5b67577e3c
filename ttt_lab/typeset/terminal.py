"""Printed text as a terminal would leave it: overwritten, coloured, and cut if it is long.

An emulator such as pyte keeps a screen of fixed size and takes minutes over what a cell can print.
"""

import re
from dataclasses import dataclass, field
from itertools import accumulate, groupby
from typing import NamedTuple

from bs4 import Tag

from ttt_lab.typeset.elements import Content, element
from ttt_lab.typeset.limits import KEPT, LINE, Limits
from ttt_lab.typeset.remarks import Remarks
from ttt_lab.typeset.styles import is_dark

CONTROL = re.compile(
    r"(\x08+|\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\a\x1b\n]*(?:\a|\x1b\\)|\x1b[()]?[0-~]"
    r"|[\x00-\x1f\x7f])"
)
# JupyterLab's sixteen colours, the bright ones second.
PALETTE = (
    "3e424d", "e75c58", "00a250", "ddb62b", "208ffb", "d160c4", "60c6c8", "c5c1b4",
    "282c36", "b22b31", "007427", "b27d12", "0065ca", "a03196", "258f8f", "a1a6b2",
)  # fmt: skip
LONGEST_REPLAYED = 5_000_000  # characters of a text that rewrites itself, read from end to end
SWITCHES = {1: "bold", 4: "underlined", 7: "inverse"}


class Pen(NamedTuple):
    colour: str | None = None
    fill: str | None = None
    bold: bool = False
    underlined: bool = False
    inverse: bool = False


@dataclass
class Line:
    text: str = ""
    pens: list[Pen] = field(default_factory=list)  # one for each character

    def replace(self, start: int, end: int, text: str, pen: Pen) -> None:
        if (gap := start - len(self.text)) > 0:
            self.replace(start - gap, start, " " * gap, Pen())
        self.text = self.text[:start] + text + self.text[end:]
        self.pens[start:end] = [pen] * len(text)


class Screen:
    def __init__(self, text: str) -> None:
        self.lines, self._row, self._column, self._pen = [Line()], 0, 0, Pen()
        for n, part in enumerate(CONTROL.split(text)):
            if n % 2:
                self._obey(part)
            elif part:
                start, self._column = self._column, self._column + len(part)
                self.lines[self._row].replace(start, self._column, part, self._pen)

    def _obey(self, code: str) -> None:
        line, at = self.lines[self._row], self._column
        if code == "\n":
            self._row, self._column = self._row + 1, 0
            if self._row == len(self.lines):
                self.lines.append(Line())
        elif code == "\r":
            self._column = 0
        elif code == "\t":
            self._column += 8 - at % 8
        elif code[0] == "\b":  # in JupyterLab it erases as it goes
            self._column = max(0, at - len(code))
            line.replace(self._column, at, "", Pen())
        elif code.startswith("\x1b["):
            self._command(code[-1], [int(x[:3] or 0) for x in re.findall(r"[\[;:](\d*)", code)])

    def _command(self, letter: str, numbers: list[int]) -> None:
        line, steps = self.lines[self._row], max(numbers[0], 1)
        if letter == "m":
            self._pen = _changed(self._pen, numbers)
        elif letter == "K":
            start = 0 if numbers[0] else self._column
            end = self._column if numbers[0] == 1 else len(line.text)
            line.replace(start, end, " " * end if numbers[0] == 1 else "", Pen())
        elif letter in "AFBE":
            row = self._row + (-steps if letter in "AF" else steps)
            self._row = min(max(row, 0), len(self.lines) - 1)
            if letter in "EF":
                self._column = 0
        elif letter in "CDG":
            moved = {"C": self._column + steps, "D": self._column - steps, "G": steps - 1}
            self._column = max(0, moved[letter])


def plain(text: str) -> str:
    """A short text, such as an error's, without its codes."""
    return "\n".join(line.text.rstrip() for line in Screen(text).lines)


def printed(text: str, limits: Limits, remarks: Remarks, kind: str = "output") -> Tag:
    """A <pre>. Of a very long text only the ends are read, so that size costs next to no time."""
    text, reach = text.rstrip("\n"), 2 * limits.lines
    goes_back = len(text) < LONGEST_REPLAYED and re.search(r"\x1b\[\d*[AF]", text)
    if goes_back:  # JupyterLab can't, and shows every state
        remarks.note("lines that a progress bar has overwritten are left out.")
    if not goes_back and (unread := text.count("\n") + 1 - 2 * reach) > 0:
        parts = [text.split("\n", reach)[:-1], text.rsplit("\n", reach)[1:]]
    else:
        unread, parts = 0, [text.split("\n")]
    screens = [Screen("\n".join(_clipped(x, limits, remarks) for x in part)) for part in parts]
    lines = [line for screen in screens for line in screen.lines]
    while len(lines) > 1 and not lines[-1].text:
        lines.pop()
    heights = [max(1, -(-len(line.text) // LINE)) for line in lines]
    content = _content(lines) if not unread and sum(heights) <= limits.lines else None
    if content is None:
        head, tail = (_within_kept(each) for each in (heights, heights[::-1]))
        head = min(head, len(screens[0].lines))
        tail = min(tail, len(lines) - head)
        if (left_out := unread + len(lines) - head - tail) > 0:
            gap = limits.cut(left_out, "line", remarks)
            content = [
                *_content(lines[:head]),
                "\n",
                gap,
                "\n",
                *_content(lines[len(lines) - tail :]),
            ]
    return element("pre", content or _content(lines), kind=kind)


def _within_kept(heights: list[int]) -> int:
    return max(1, sum(total <= KEPT for total in accumulate(heights[:KEPT])))


def _clipped(line: str, limits: Limits, remarks: Remarks) -> str:
    """A line of bearable length: a progress bar's last updates, or else the two ends."""
    longest, end = limits.lines * LINE, KEPT * LINE // 2
    if len(line) > 2 * end and (start := line.find("\r", -end, -LINE)) > 0:
        return line[start:]
    if longest < len(line) < LONGEST_REPLAYED and line.count("\b") > len(line) // 4:
        line = plain(line)
    if len(line) <= longest:
        return line
    gap = limits.cut(len(line) - 2 * end, "character", remarks)
    return f"{line[:end]} {gap.text} {plain(line[-end:])}"


def _content(lines: list[Line]) -> Content:
    pens = [pen for line in lines for pen in (*line.pens, Pen())][:-1]
    text, at, content = "\n".join(line.text for line in lines), 0, Content()
    for pen, run in groupby(pens):
        start, at = at, at + len(list(run))
        content.append(_written(text[start:at], pen))
    return content


def _written(text: str, pen: Pen) -> Tag | str:
    colour, fill = pen.colour, pen.fill
    if pen.inverse:
        colour, fill = fill or "ffffff", colour or "000000"
    if colour and not fill and not is_dark(colour, below=0.85):
        colour = None  # it was meant for a dark screen
    node = element("span", [text], colour=colour, fill=fill) if colour or fill else text
    for name, holds in (("strong", pen.bold), ("u", pen.underlined)):
        node = element(name, [node]) if holds else node
    return node


def _changed(pen: Pen, numbers: list[int]) -> Pen:
    state, rest = pen._asdict(), iter(numbers)
    for n in rest:
        which, digit = "colour" if n // 10 in (3, 9) else "fill", n % 10
        if n == 0:
            state = Pen()._asdict()
        elif n in SWITCHES:
            state[SWITCHES[n]] = True
        elif n in (22, 24, 27):
            state[SWITCHES.get(digit, "bold")] = False
        elif n in (38, 48) and next(rest, 0) == 5:
            state[which] = _of_256(next(rest, 0) % 256)
        elif n in (38, 48):
            state[which] = bytes(next(rest, 0) % 256 for _ in "rgb").hex()
        elif n // 10 in (3, 4, 9, 10):
            state[which] = PALETTE[digit + 8 if n > 50 else digit] if digit < 8 else None
    return Pen(**state)


def _of_256(n: int) -> str:
    if n < 16:
        return PALETTE[n]
    steps = [(n - 16) // size % 6 for size in (36, 6, 1)]
    return bytes([10 * n - 2312] * 3 if n > 231 else [x and 55 + 40 * x for x in steps]).hex()

"""How much of an output is printed. docs/exporting.md states these limits."""

from dataclasses import dataclass

from bs4 import Tag

from ttt_lab.support.wording import count
from ttt_lab.typeset.elements import placeholder
from ttt_lab.typeset.remarks import Remarks

WHOLE_TAG = "whole-output"
LINE = 100  # characters; a longer line counts as several
KEPT = 50  # lines, rows or outputs at each end of what is too long
DEEPEST = 100  # elements, one inside the other
LARGEST_MARKUP = 20_000_000  # characters of HTML or Markdown in one output, with its pictures


@dataclass(frozen=True)
class Limits:
    lines: int
    rows: int  # or paragraphs, or the outputs of a cell
    elements: int  # of HTML that is left to print after the cuts

    def cut(self, number: int, noun: str, remarks: Remarks) -> Tag:
        """Tell that so many are left out of the middle, and return what stands for them."""
        left_out = f"{count(number, noun)} left out"
        if self == USUAL:
            remarks.note(f"a long output has {left_out}. The tag {WHOLE_TAG} prints it whole.")
        else:
            remarks.fault(
                f"An output has {left_out}: even whole, it may have at most {self.lines:,} lines "
                f"of {LINE} characters, or {self.rows:,} rows."
            )
        return placeholder(f"… {left_out} …")


USUAL = Limits(lines=200, rows=500, elements=20_000)
WHOLE = Limits(lines=20_000, rows=10_000, elements=200_000)

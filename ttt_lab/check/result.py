"""What `check` returns, for a matrix and a network alike."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from ttt_core.learning.learner_source import LearnerError
from ttt_core.support.user_source import UNWRITTEN


@dataclass(frozen=True, repr=False)
class Check:
    topics: Mapping[str, list[str]]  # "failure", "randomness", "choice" and "update"
    is_q_learning: bool = False  # if perhaps with a step size, discount or rewards of its own
    remarks: list[str] = field(default_factory=list)  # worth knowing, but no faults
    is_open: bool = False  # some probes could not tell either way

    @property
    def findings(self) -> list[str]:
        return [finding for found in self.topics.values() for finding in found]

    @property
    def ok(self) -> bool:
        return not self.findings

    def __bool__(self) -> bool:
        return self.ok

    def _repr_markdown_(self) -> str:
        paragraphs = repr(self).replace(":\n", ":\n\n", 1).replace("\nNote:", "\n\nNote:")
        return paragraphs.replace("_", r"\_")

    def __repr__(self) -> str:
        return "\n".join([self._verdict(), *(f"Note: {remark}" for remark in self.remarks)])

    def _verdict(self) -> str:
        if self.ok and self.is_open:
            return "The probes found no fault, but not all of them could tell."
        if self.ok:
            return "It follows the assignment's rule in every probe."
        verdict = "It differs from the assignment's rule"
        if UNWRITTEN in self.findings[0]:
            verdict = "It is not finished yet"
        elif self.topics.get("failure"):
            verdict = "It stops with an error"
        return "\n- ".join([f"{verdict}:", *self.findings])


def failure(error: LearnerError) -> str:
    """The error as a finding: on one line, and without the quoted line of code."""
    without_code = re.sub(r"\n    .*", "", str(error))
    return re.sub(r"\.?\n  ?", ". ", without_code)

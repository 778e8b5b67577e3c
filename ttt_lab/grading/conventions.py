"""Signs that a table means something other than what we read, though each row of it is in order."""

import numpy as np

from ttt_core.game.judge import grade_policy, references
from ttt_core.game.positions import O, entries
from ttt_core.support.arrays import Flags, Floats

TELLING = 30  # so many positions would include two forms of one board, were that not on purpose


def doubts(policy: Floats, covered: Flags, *, has_values: bool) -> list[str]:
    found = []
    classes = entries(True)[covered, 0] // 9
    if len(classes) >= TELLING and len(np.unique(classes)) == len(classes):
        found.append(
            "No board is a turned or mirrored copy of another. If one stands for all its forms, "
            "give each form a row: they are not filled in."
        )
    floor = references()["random"].as_o or 0
    if has_values and grade_policy(policy, (O,)).expected_score < floor - 0.1:
        found.append(
            "As O it does far worse than chance. Values must be the mover's; if O's are from X's "
            "view, negate them."
        )
    return found

"""Our messages as a student gets them, without the flags that only the instructor can give."""

import re
from collections.abc import Iterable

from ttt_lab.grading.foreign.choices import parse
from ttt_lab.grading.foreign.rows import FLAG
from ttt_lab.support.wording import capitalised

ANY_FLAG = re.compile(r"(?<![\w-])--(read|game|students|together|deadline|verify|program)\b")
OFFER = re.compile(rf"\s*{FLAG}\S+\s+if (.*)")  # a flag, and when it is the right one
ASKS_FOR_A_FLAG = "Look at its program, and give one of these:"
HABITS = {
    ("ties", "first"): "takes the first of tied moves",
    ("ties", "last"): "takes the last of tied moves",
    ("ties", "shared"): "picks among tied moves at random",
    ("missing", "random"): "plays at random on a board that it lacks",
    ("missing", "tied"): "takes all moves as tied on a board that it lacks",
    ("absent", "never"): "never plays a move that has no value",
}


def without_flags(lines: Iterable[str]) -> list[str]:
    found = []
    for line in lines:
        if offer := OFFER.fullmatch(line):
            line = capitalised(offer[1])
        line = line.replace(ASKS_FOR_A_FLAG, "Tell your instructor which of these holds:")
        sentences = re.split(r"(?<=[.;]) ", line)
        found.append(" ".join(each for each in sentences if not ANY_FLAG.search(each)))
    return [line for line in found if line.strip()]


def habits_told(flag: str) -> str:
    """Completes "If your program ..."."""
    habits = []
    for key, value in parse(flag.removeprefix(FLAG)).items():
        if (key, value) in HABITS:
            habits.append(HABITS[key, value])
        elif key == "absent":
            habits.append(f"counts a move that has no value as {value}")
    return "; ".join(habits)

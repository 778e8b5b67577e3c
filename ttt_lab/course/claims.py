"""What a hand-in's PDF says of its agents, held against the agents that retraining gives."""

import io
import logging
import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from itertools import pairwise

from ttt_core.game.judge import Grade
from ttt_core.game.players import grade
from ttt_core.learning.agent import Agent
from ttt_lab.grading.fingerprints import fingerprint_of
from ttt_lab.grading.soundness import verdict
from ttt_lab.support.wording import listed, score_text

# As `explain_verdict` words them, without spaces and hyphens, which the typesetting may change.
SCORES = "exactscoreis{}asXand{}asO,or{}onaverage"
VERDICT = "or{}onaverage.It{}"
VERDICT_IN_VERSION_1 = "ofitsmoves,is{}.It{}"
ANY_FINGERPRINT = re.compile(r"fingerprintis(v1[0-9a-f]{12})")
ANY_SCORES = re.compile(SCORES.format(*[r"(\d\.\d+)"] * 3))


def pages_of(pdf: bytes | None) -> list[str]:
    """Each page's text without its number; none if it is no PDF."""
    from pypdf import PdfReader

    logging.getLogger("pypdf").setLevel(logging.CRITICAL)
    with suppress(Exception):  # pypdf fails in many ways
        pages = PdfReader(io.BytesIO(pdf or b"")).pages[:300]
        return [re.sub(r"\s\d+\s*$", "", page.extract_text()) for page in pages]
    return []


def claim_about(
    what: str, agent: Agent, pages: Sequence[str], *, is_first: bool
) -> tuple[bool, str]:
    """`is_first` says that the PDF's first sentence on an exact score is about this agent."""
    if not pages:
        return False, f"It has no PDF that can be read, so its claims on {what} were not compared."
    result, own = grade(agent), fingerprint_of(agent)
    scores, claim = scores_of(result), verdict(agent.game, result.sound)
    told = "{} as X, {} as O and {} on average"

    pages = list(map(_squeezed, pages))
    rightly_on = _page_of(SCORES.format(*scores), pages)
    first = ANY_SCORES.search("".join(pages if rightly_on is None else pages[: rightly_on + 1]))
    if is_first and first and first.groups() != scores:
        return False, (
            f"The PDF gives {told.format(*first.groups())}. Retraining gives {what} "
            f"{told.format(*scores)}."
        )
    if rightly_on is None:
        return False, (
            f"The PDF lacks our sentence with the exact scores of {what}, {told.format(*scores)}. "
            "So what it says of that was not compared."
        )
    sentences = VERDICT.format(scores[-1], claim), VERDICT_IN_VERSION_1.format(own, claim)
    if all(_page_of(_squeezed(sentence), pages) is None for sentence in sentences):
        return False, f"The PDF doesn't say that {what} is {own}, and that it {claim}."
    stated = ANY_FINGERPRINT.findall("".join(pages))
    if stated and _squeezed(own) not in stated:
        return False, f"The PDF gives another fingerprint for {what}, which is {own}."
    return True, (
        f"The PDF rightly gives {what} {told.format(*scores)}, and says that it {claim}. "
        f"Its fingerprint is {own}."
    )


def scores_of(result: Grade) -> tuple[str, ...]:
    """As X, as O and on average, as the report prints them."""
    return tuple(score_text(x or 0) for x in (result.as_x, result.as_o, result.expected_score))


def is_about_several(pages: Sequence[str]) -> bool:
    """Whether it gives the exact score of more than one agent."""
    return len(ANY_SCORES.findall(_squeezed("".join(pages)))) > 1


def same_numbers(handed: Sequence[str], rebuilt: Sequence[str]) -> tuple[bool, str]:
    """Only decimals and shares: other fonts move page numbers and break long words elsewhere."""
    theirs, ours = (Counter(re.findall(r"\d+\.\d+|\d+%", " ".join(x))) for x in (handed, rebuilt))
    if not theirs:
        return False, "The PDF has no decimals or shares to compare with the rebuilt report."
    if extra := theirs - ours:
        return False, (
            f"The rebuilt report lacks {extra.total():,} of the PDF's {theirs.total():,} decimals "
            f"and shares, such as {listed(list(extra)[:5])}. A network's may differ on another "
            "processor, and a printed time on any run."
        )
    return True, f"The rebuilt report has all {theirs.total():,} of the PDF's decimals and shares."


def _squeezed(text: str) -> str:
    return re.sub(r"[\s\xad‐-]", "", text)


def _page_of(words: str, pages: Sequence[str]) -> int | None:
    """The first page on which they start. A figure may lie between their two halves."""
    for number, (page, following) in enumerate(pairwise([*pages, ""])):
        if words in page:
            return number
        for cut in range(1, len(words)):
            start, end = words[:cut], words[cut:]
            if (page.endswith(start) and end in following) or (
                following.startswith(end) and start in page
            ):
                return number
    return None

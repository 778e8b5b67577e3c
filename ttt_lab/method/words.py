"""Sentences on what ran and on where it comes from, for the summary and the closing note."""

import re

from ttt_core.learning.learner_source import name_of
from ttt_core.learning.network_settings import AnySettings
from ttt_core.learning.settings import Settings
from ttt_lab.method.traits import Profile
from ttt_lab.support.wording import as_markdown, listed

OWN_METHOD = "the author's own method"


def method_name(settings: AnySettings, found: Profile) -> str:
    """A method is named after its target. Its numbers and its exploration may be any."""
    if not isinstance(settings, Settings):
        return OWN_METHOD if found.is_unknown or settings.learner else "Q-learning"
    if "one-step" not in found.traits and "own-numbers" not in found.traits:
        return OWN_METHOD
    return "SARSA" if settings.algorithm == "sarsa" and not settings.learner else "Q-learning"


def caveat(settings: AnySettings, found: Profile) -> str:
    if found.is_unknown:
        return (
            "**The learning code has been changed**, so it may depart from the assignment's rule."
        )
    if not isinstance(settings, Settings) and settings.learner:
        who = f"The network, `{name_of(settings.learner)}`,"
        return f"{who} **does not pass our probes**." if found.findings else ""
    if not isinstance(settings, Settings):
        return (
            "**Its choice of moves is the author's own.**" if "own-method" in found.traits else ""
        )
    who = f"The learner, `{name_of(settings.learner)}`," if settings.learner else "The code"
    if found.findings:
        return f"{who} **departs from the assignment's rule** in {_ways(found)}."
    if settings.learner:
        return f"{who} follows the assignment's rule in our probes."
    changes = []
    if settings.algorithm == "sarsa":
        changes.append("SARSA's target")
    if settings.learning_rate_decay:
        changes.append("the shrinking step")
    if settings.opponent == "self":
        changes.append("the change of sign in self-play")
    return f"This departs from the assignment's rule by {listed(changes)}." if changes else ""


def credit(settings: AnySettings, found: Profile) -> str:
    text = "This report builds on the code and the standard text of the `ttt-core` project."
    if settings.learner and not isinstance(settings, Settings):
        return f"{text} Its network is `{name_of(settings.learner)}`, which is listed in Part 3."
    if settings.learner:
        text += f" Its learner is `{name_of(settings.learner)}`, which is listed with the method."
    if "stock-code" not in found.traits:
        text += " The project's own learning code has been changed."
    return text


def literal(text: str) -> str:
    """As Markdown, with its boards and names in typewriter type. A board is a word with a slash."""
    pieces = re.split(r"([^\s`]+/[^\s`]*[^\s`,:;]|\brng\b|\b(?:batch_)?q_values\b)", text)
    return "".join(f"`{x}`" if n % 2 else _escaped(x) for n, x in enumerate(pieces))


def _escaped(text: str) -> str:
    return re.sub(r"\S+", lambda word: as_markdown(word[0]), text)


def _ways(found: Profile) -> str:
    ways = []
    if "epsilon-greedy" not in found.traits:
        ways.append("how it chooses moves")
    if "own-numbers" in found.traits:
        ways.append("its step size, discount or rewards")
    elif "one-step" not in found.traits:
        ways.append("how it updates values")
    return listed(ways) or "its use of chance"

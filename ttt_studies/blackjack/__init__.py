"""Blackjack by SARSA, graded exactly. The public names are described in docs/blackjack.md."""

from typing import TYPE_CHECKING

from ttt_core.support.lazy_imports import lazy_imports

if TYPE_CHECKING:
    from ttt_studies.blackjack.judge import grade as grade
    from ttt_studies.blackjack.judge import solve as solve
    from ttt_studies.blackjack.policy import load_policy as load_policy
    from ttt_studies.blackjack.settings import BlackjackSettings as Settings  # noqa: F401
    from ttt_studies.blackjack.training import train as train

_NAMES = {
    "Settings": "ttt_studies.blackjack.settings:BlackjackSettings",
    "grade": "ttt_studies.blackjack.judge:grade",
    "load_policy": "ttt_studies.blackjack.policy:load_policy",
    "solve": "ttt_studies.blackjack.judge:solve",
    "train": "ttt_studies.blackjack.training:train",
}
__all__ = list(_NAMES)
__getattr__, __dir__ = lazy_imports(__name__, _NAMES)

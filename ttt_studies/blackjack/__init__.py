"""Blackjack by SARSA, graded exactly. The public names are described in docs/blackjack.md."""

from typing import TYPE_CHECKING

from ttt_core.support.doors import on_first_use

if TYPE_CHECKING:
    from ttt_studies.blackjack.judge import grade, solve
    from ttt_studies.blackjack.policy import load_policy
    from ttt_studies.blackjack.settings import BlackjackSettings as Settings
    from ttt_studies.blackjack.training import train

__all__ = ["Settings", "grade", "load_policy", "solve", "train"]
__getattr__, __dir__ = on_first_use(__name__)

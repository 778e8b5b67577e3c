"""Blackjack by SARSA, graded exactly. The public names are described in docs/studies.md."""

from ttt_core.learning.study_settings import BlackjackSettings as Settings
from ttt_studies.blackjack.judge import grade, solve
from ttt_studies.blackjack.policy import load_policy
from ttt_studies.blackjack.training import train

__all__ = ["Settings", "grade", "load_policy", "solve", "train"]

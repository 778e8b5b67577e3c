"""Refusing a wrong thing to draw, with a word on how to get the right one from it."""

from typing import Any, TypeVar

import pandas as pd

from ttt_core.learning.agent import Agent
from ttt_core.learning.network_settings import NetworkSettings
from ttt_core.learning.settings import Settings
from ttt_core.learning.training import Run
from ttt_core.support.errors import InputError

Value = TypeVar("Value")
A_RUN = "Give a run, as train or train_network returns it"
A_BOARD = 'Board.parse("X../.O./...")'


def check(given: Value, kind: Any, wanted: str) -> Value:
    if not isinstance(given, kind):
        raise refusal(given, wanted)
    return given


def check_run(given: Value, wanted: str = A_RUN) -> Value:
    if not isinstance(given, Run):
        raise refusal(given, wanted, _way_to_a_run(given))
    return given


def refusal(given: object, wanted: str, advice: str = "") -> InputError:
    """`wanted` starts the sentence, as in "Give a run"."""
    name = "None" if given is None else type(given).__name__
    return InputError(f"{wanted}, not {name}. {advice}".strip())


def _way_to_a_run(given: object) -> str:
    if isinstance(given, pd.DataFrame) and "seed" in given:
        return (
            "A sweep holds many runs: train one of them, "
            "or draw set-ups over many seeds with nb.plot_curves(nb.compare(...))."
        )
    if isinstance(given, pd.DataFrame | pd.Series):
        return "Pass the run itself instead of run.history."
    if isinstance(given, Agent):
        return "An agent keeps no history: pass the run itself instead of run.agent."
    if isinstance(given, NetworkSettings):
        return "Train first: run = ttt.train_network(settings)."
    return "Train first: run = ttt.train(settings)." if isinstance(given, Settings) else ""

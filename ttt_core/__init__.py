"""Q-learning on tic-tac-toe, graded exactly. The public names are described in docs/api.md."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ttt_core.game.board import Board
    from ttt_core.game.judge import grade
    from ttt_core.learning.agent import load_agent
    from ttt_core.learning.network_settings import NetworkSettings
    from ttt_core.learning.q_network import train_network
    from ttt_core.learning.settings import Settings
    from ttt_core.learning.sweeps import sweep
    from ttt_core.learning.training import train
    from ttt_core.support.errors import InputError

__all__ = [
    "Board",
    "InputError",
    "NetworkSettings",
    "Settings",
    "grade",
    "load_agent",
    "sweep",
    "train",
    "train_network",
]

# Loaded on first use, so that `ttt --help` waits for neither Numba nor pandas.
_HOMES = {
    "Board": "game.board",
    "InputError": "support.errors",
    "NetworkSettings": "learning.network_settings",
    "Settings": "learning.settings",
    "grade": "game.judge",
    "load_agent": "learning.agent",
    "sweep": "learning.sweeps",
    "train": "learning.training",
    "train_network": "learning.q_network",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    globals()[name] = value = getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
    return value


def __dir__() -> list[str]:
    return __all__

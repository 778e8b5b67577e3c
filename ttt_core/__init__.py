"""Q-learning on small games, graded exactly. The public names are described in docs/api.md."""

from typing import TYPE_CHECKING

from ttt_core.support.lazy_imports import lazy_imports

if TYPE_CHECKING:
    from ttt_core.game.board import Board as Board
    from ttt_core.game.export import export as export
    from ttt_core.game.functions import greedy as greedy
    from ttt_core.game.loading import load_game as load_game
    from ttt_core.game.players import grade as grade
    from ttt_core.game.rules import Move as Move
    from ttt_core.games import Again as Again
    from ttt_core.learning.agent import load_agent as load_agent
    from ttt_core.learning.network_settings import NetworkSettings as NetworkSettings
    from ttt_core.learning.q_network import train_network as train_network
    from ttt_core.learning.settings import Settings as Settings
    from ttt_core.learning.sweeps import sweep as sweep
    from ttt_core.learning.training import train as train
    from ttt_core.support.errors import InputError as InputError
    from ttt_lab.check.own_work import check as check

_NAMES = {
    "Again": "ttt_core.games:Again",
    "Board": "ttt_core.game.board:Board",
    "InputError": "ttt_core.support.errors:InputError",
    "Move": "ttt_core.game.rules:Move",
    "NetworkSettings": "ttt_core.learning.network_settings:NetworkSettings",
    "Settings": "ttt_core.learning.settings:Settings",
    "check": "ttt_lab.check.own_work:check",
    "export": "ttt_core.game.export:export",
    "grade": "ttt_core.game.players:grade",
    "greedy": "ttt_core.game.functions:greedy",
    "load_agent": "ttt_core.learning.agent:load_agent",
    "load_game": "ttt_core.game.loading:load_game",
    "sweep": "ttt_core.learning.sweeps:sweep",
    "train": "ttt_core.learning.training:train",
    "train_network": "ttt_core.learning.q_network:train_network",
}
__all__ = list(_NAMES)
__getattr__, __dir__ = lazy_imports(__name__, _NAMES)

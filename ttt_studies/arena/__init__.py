"""A server where programs meet, and its clients. The public names are in docs/arena.md."""

from typing import TYPE_CHECKING

from ttt_core.support.lazy_imports import lazy_imports

if TYPE_CHECKING:
    from ttt_studies.arena.entrant import join as join

_NAMES = {
    "join": "ttt_studies.arena.entrant:join",
}
__all__ = list(_NAMES)
__getattr__, __dir__ = lazy_imports(__name__, _NAMES)

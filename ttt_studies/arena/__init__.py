"""A server where programs meet, and its clients. The public names are in docs/arena.md.

Read referee.py, server.py and pairing.py first; then client.py and entrant.py.

- The server never waits for a client. A game is a small machine that a line or a timer moves on.
  Hashing, the fit and the page run in threads. At most two passwords are hashed at a time, which
  takes 32 MB.
- A game is written before its result is sent, and synced to the disk within about a second.
- Pairings follow from the records, so there is no other state to save.
- A game that one side declines is a forfeit, and not called off. A client that has agreed then
  always gets a start and a result.
"""

from typing import TYPE_CHECKING

from ttt_core.support.lazy_imports import lazy_imports

if TYPE_CHECKING:
    from ttt_studies.arena.entrant import join as join

_NAMES = {
    "join": "ttt_studies.arena.entrant:join",
}
__all__ = list(_NAMES)
__getattr__, __dir__ = lazy_imports(__name__, _NAMES)

"""A strategy, and its file. docs/files.md describes the format."""

import json
from dataclasses import asdict
from os import PathLike

import numpy as np

from ttt_core.support.arrays import Floats
from ttt_core.support.errors import InputError
from ttt_studies.archives import read_archive, write_archive
from ttt_studies.blackjack.rules import CARDS, HANDS, HIT, PLAYABLE, STAND, place_of, situations
from ttt_studies.blackjack.settings import BlackjackSettings

KIND = "blackjack"


class Strategy:
    """Plays greedily from its values, `q[hand, dealer's card − 1, STAND or HIT]`."""

    def __init__(
        self, q: Floats, settings: BlackjackSettings | None = None, hands: int = 0
    ) -> None:
        self.settings = settings  # None unless it was learned
        self.hands = hands  # that it learned from; fewer than the settings' if it was stopped
        self._q = np.array(q)

    def hits(self, total: int, dealer_card: int, soft: bool) -> bool:
        """Whether it values a card above standing. An ace is 1; `soft` if one counts as 11."""
        stand, hit = self.q_values(total, dealer_card, soft)
        return hit > stand

    def q_values(self, total: int, dealer_card: int, soft: bool) -> tuple[float, float]:
        """The values of standing and of hitting."""
        values = self._q[place_of(total, dealer_card, soft)]
        return float(values[STAND]), float(values[HIT])

    def save(self, path: str | PathLike[str]) -> None:
        """Write the values and the settings. If that fails, an older file stays as it was."""
        settings = json.dumps(self.settings and asdict(self.settings))
        q = self._q[list(PLAYABLE)].reshape(-1, 2)
        write_archive(
            path, KIND, settings=settings, hands=self.hands, situations=np.array(situations()), q=q
        )

    def __repr__(self) -> str:
        learned = f", learned in {self.hands:,} hands" if self.settings else ""
        return f"<blackjack strategy{learned}>"


def load_policy(path: str | PathLike[str]) -> Strategy:
    """Read a strategy that `policy.save` wrote."""
    return read_archive(path, "strategy", [KIND], _from_arrays)


def _from_arrays(stored: np.lib.npyio.NpzFile) -> Strategy:
    rows, values = stored["situations"], stored["q"].astype(np.float64, casting="same_kind")
    wanted = situations()
    if values.shape != (len(wanted), 2) or sorted(map(tuple, rows.tolist())) != sorted(wanted):
        raise InputError("it doesn't have one pair of values for each situation.")
    if not np.isfinite(values).all():
        raise InputError("some of its Q-values are not finite numbers.")
    q = np.zeros((HANDS, CARDS, 2))
    for situation, pair in zip(rows.tolist(), values, strict=True):
        q[place_of(*situation)] = pair
    settings = json.loads(str(stored["settings"]))
    return Strategy(
        q, None if settings is None else BlackjackSettings(**settings), int(stored["hands"])
    )

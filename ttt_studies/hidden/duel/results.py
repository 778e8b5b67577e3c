"""A person's results, from the games that were saved at the duel's table."""

from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from ttt_core.support.errors import InputError
from ttt_core.support.project import find_project
from ttt_studies.hidden.duel.game import checked_duel
from ttt_studies.hidden.duel.records import Recording, load_recording
from ttt_studies.hidden.duel.series import PERSON
from ttt_studies.hidden.games import HiddenGame

SAVED_DUELS = "notebooks/studies/duels*.npz"
COLUMNS = ["Opponent", "Games", "Won", "Drawn", "Lost", "Score"]


class PersonsDuels(NamedTuple):
    table: pd.DataFrame  # a row for each opponent
    left_out: dict[str, str]  # by the name of a file, why it could not be used


class _Played(NamedTuple):
    opponent: str
    payoff: float  # the person's
    fingerprint: bytes


def persons_duels(game: HiddenGame, files: Iterable[str | Path] | None = None) -> PersonsDuels:
    """Count a person's games with this deck. The default is the files that the study reads."""
    duel = checked_duel(game)
    played: Counter[_Played] = Counter()
    left_out = {}
    for path in sorted(find_project().glob(SAVED_DUELS)) if files is None else map(Path, files):
        try:
            # A union and not a sum, since one sitting may have been saved under two names.
            played |= Counter(_played_in(load_recording(path, duel)))
        except InputError as error:
            left_out[path.name] = str(error).replace(str(path), path.name)
    rows = []
    for opponent in sorted({each.opponent for each in played}):
        payoffs = [each.payoff for each in played.elements() if each.opponent == opponent]
        won, drawn, lost = (payoffs.count(payoff) for payoff in (1, 0, -1))
        score = (won + drawn / 2) / len(payoffs)
        rows.append((opponent, len(payoffs), won, drawn, lost, f"{score:.0%}"))
    return PersonsDuels(pd.DataFrame(rows, columns=COLUMNS), left_out)


def _played_in(recording: Recording) -> list[_Played]:
    """Games between two agents are not among them."""
    played = []
    for number, payoff in enumerate(recording.payoffs):
        first, second = map(str, recording.players[number])
        if first == PERSON:
            played.append(_Played(second, payoff, recording.fingerprint(number)))
        elif second == PERSON:
            played.append(_Played(first, -payoff, recording.fingerprint(number)))
    return played

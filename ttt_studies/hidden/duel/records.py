"""Recorded games: both piles and every choice, from which all the rest is replayed."""

from collections.abc import Iterator
from os import PathLike

import numpy as np

from ttt_core.support.arrays import Array, Floats
from ttt_core.support.errors import InputError
from ttt_core.support.ranges import SEED
from ttt_core.support.rules import whole
from ttt_core.support.threads import one_blas_thread
from ttt_lab.support.wording import count
from ttt_studies.archives import read_archive, write_archive
from ttt_studies.hidden.duel.batches import NOTHING, plays
from ttt_studies.hidden.duel.game import Duel, checked_duel
from ttt_studies.hidden.duel.sitting import DuelSitting
from ttt_studies.hidden.games import HiddenGame, Seen
from ttt_studies.hidden.playing import play
from ttt_studies.hidden.policies import Policy, Rule, as_policy
from ttt_studies.hidden.settings import RECORDED_GAMES

KIND = "duel-games"
PURPOSE = 2  # keeps these deals apart from those of a match or a training run


class Recording:
    """`actions[game, step]` is by real lanes, and leaves out turns that could only be ended."""

    def __init__(self, game: Duel, piles: Array, actions: Array, players: Array) -> None:
        self.game, self._piles, self._actions = game, piles, actions
        self.players = players  # [game, seat]: a name

    def __len__(self) -> int:
        return len(self._piles)

    def __repr__(self) -> str:
        return f"<{count(len(self), 'recorded game')} of {self.game.name!r}>"

    @property
    def payoffs(self) -> Floats:
        """[game]: +1, 0 or −1 for the first player."""
        states = self.game.begin(self._piles)
        for _ in self._steps(states):
            pass
        return self.game.payoffs(states)

    def replay(self, number: int) -> str:
        """One game in words, with every card named. They count from 0."""
        *_, sitting = self.positions(number)
        return "\n".join(" ".join(turn) for turn in sitting.story)

    def fingerprint(self, number: int) -> bytes:
        """The same for the same piles and choices, in whichever recording they stand."""
        actions = self._actions[number]
        return bytes(self._piles[number].tobytes() + actions[actions != NOTHING].tobytes())

    def positions(self, number: int) -> Iterator[DuelSitting]:
        """One sitting, again and again as the game goes on."""
        number = whole(0, len(self) - 1).check("the game's number", number)
        sitting, choices = DuelSitting(self.game, self._piles[number]), iter(self._actions[number])
        while not sitting.is_over:
            yield sitting
            play = int(next(choices)) if sitting.has_choice else 0
            sitting.act(sitting.plays[divmod(play - 1, self.game.deck.lanes)] if play else 0)

    def decisions(self) -> Iterator[tuple[Array, Seen, Array]]:
        """Step by step: the games still going, what their movers saw, and what they did."""
        return self._steps(self.game.begin(self._piles))

    def save(self, path: str | PathLike[str]) -> None:
        """If this fails, an older file stays as it was."""
        about = self.game.stamp | {"players": self.players}
        write_archive(path, KIND, **about, piles=self._piles, actions=self._actions)

    def _steps(self, states: Array) -> Iterator[tuple[Array, Seen, Array]]:
        """Play the games in `states` to their ends, and refuse any that break the rules."""
        for actions in (*self._actions.T, np.full(len(self), NOTHING)):
            _refuse((actions == NOTHING) != states["over"], "does not end when the rules say so")
            live = np.flatnonzero(actions != NOTHING)
            seen = self.game.look(states.take(live))
            taken = (plays(self.game.deck, seen.views) == actions[live, None]).argmax(axis=1)
            illegal = np.zeros(len(self), bool)
            illegal[live] = ~seen.legal[np.arange(len(live)), taken]
            _refuse(illegal, "has an illegal move")
            yield live, seen, taken
            states.put(live, self.game.act(states.take(live), taken))


def record(
    game: HiddenGame, first: Policy | Rule, second: Policy | Rule, games: int = 1, seed: int = 0
) -> Recording:
    """Let two policies play, each always in the same seat."""
    duel, players = checked_duel(game), [as_policy(game, first), as_policy(game, second)]
    rng = np.random.default_rng([SEED.check("seed", seed), PURPOSE])
    piles = duel.shuffle(RECORDED_GAMES.check("games", games), rng)
    with one_blas_thread():
        trace = play(duel, duel.begin(piles), players, np.tile([0, 1], (len(piles), 1)), rng)
    lengths = np.bincount(trace.game, minlength=len(piles))
    made = plays(duel.deck, trace.seen.views)[np.arange(len(trace.action)), trace.action]
    actions = padded(made[np.argsort(trace.game, kind="stable")], lengths)
    return Recording(duel, piles, actions, np.tile([p.kind for p in players], (len(piles), 1)))


def padded(actions: Array, lengths: Array) -> Array:
    """[game, step], from all the games' actions laid end to end."""
    table = np.full((len(lengths), lengths.max()), NOTHING, np.int8)
    table[np.arange(lengths.max()) < lengths[:, None]] = actions
    return table


def load_recording(path: str | PathLike[str], game: HiddenGame) -> Recording:
    """Read games that `recording.save` wrote for this deck. Every move is checked."""
    duel = checked_duel(game)

    def parse(stored: np.lib.npyio.NpzFile) -> Recording:
        duel.check_stamp(stored, "it")
        piles, actions = (stored[key].astype(np.int8, casting="no") for key in ("piles", "actions"))
        players, shape = stored["players"].astype(str), (len(actions), 2)
        if actions.ndim != 2 or players.shape != shape or piles.shape != (*shape, duel.deck.size):
            raise InputError("its arrays don't fit each other.")
        _refuse((np.sort(piles) != duel.deck.unshuffled).any(axis=(1, 2)), "has other cards")
        unknown = (actions < NOTHING) | (actions >= len(duel.actions))
        _refuse(unknown.any(axis=1), "has an illegal move")
        recording = Recording(duel, piles, actions, players)
        for _ in recording.decisions():
            pass
        return recording

    return read_archive(path, "recording", [KIND], parse)


def _refuse(faulty: Array | np.bool_, reason: str) -> None:
    if faulty.any():
        raise InputError(f"game {faulty.argmax()} {reason}.")

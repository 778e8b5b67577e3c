"""A person's games against a policy. The widget is shown nothing that the person may not know."""

from collections import Counter
from collections.abc import Callable, Mapping

import numpy as np

from ttt_core.support.errors import InputError, expect
from ttt_studies.hidden.geister.game import Geister
from ttt_studies.hidden.geister.policy import BeliefPolicy
from ttt_studies.hidden.geister.rules import ACTIONS, STEPS, GeisterHistory
from ttt_studies.hidden.policies import Policy, Rule, as_policy, distribution
from ttt_studies.hidden.rules import OVER

GOOD, EVIL, HIDDEN = "good", "evil", "hidden"


class GeisterSitting:
    """The person goes first, and changes seats after each finished game."""

    def __init__(
        self, game: Geister, opponents: Mapping[str, Policy | Rule], seed: int | None
    ) -> None:
        for policy in opponents.values():
            expect(policy, Policy | Callable, "Give a policy or a function")
            if isinstance(policy, Policy):
                as_policy(game, policy)
        self.game, self.opponents, self._rng = game, opponents, np.random.default_rng(seed)
        self._results = Counter[tuple[str, float]]()
        self.begin(next(iter(opponents)))

    def begin(self, opponent: str) -> None:
        self._go_on(self.game.rules.deal(self._rng), opponent, self._results.total() % 2)

    @property
    def is_over(self) -> bool:
        return self.game.rules.turn(self._history) == OVER

    @property
    def steps(self) -> list[tuple[int, int]]:
        """The moves so far."""
        return [STEPS[move] for move in self._history.moves]

    def targets(self, start: int | None) -> dict[int, int]:
        """The squares to which the person's ghost there can go, with the moves."""
        legal = [] if self.is_over else self._history.legal()
        return {STEPS[move][1]: move for move in legal if STEPS[move][0] == start}

    def ghosts(self) -> dict[int, tuple[bool, str]]:
        """By square: whether it is the person's, and its kind. The end of a game shows all."""
        shown, history = {}, self._history
        for player in (history.mover, 1 - history.mover):  # a captor covers what it has taken
            for square, kind in zip(history.ghosts[player], (GOOD, EVIL), strict=True):
                is_own = player == self.seat
                shown[square] = is_own, kind if is_own or self.is_over else HIDDEN
        return shown

    def suspicions(self) -> dict[int, float]:
        """The opponent's belief that each of the person's ghosts is the good one, if it has any."""
        policy, history = self.opponents[self.opponent], self._history
        if self.is_over or not isinstance(policy, BeliefPolicy) or policy.levels == 1:
            return {}
        beliefs = policy.beliefs_after(history)
        return {square: beliefs[square] for square in history.ghosts[self.seat]}

    def move(self, move: int) -> None:
        if self.is_over or move not in self._history.legal():
            raise InputError("That move is not legal now.")
        self._go_on(self._history.after(move), self.opponent, self.seat)

    def ending(self) -> str:
        history = self._history
        if not history.result:
            return f"A draw: all {self.game.plies} plies have been played."
        (good, evil), others = history.ghosts[history.mover], history.ghosts[1 - history.mover]
        is_own = history.mover == self.seat
        captor, whose = ("It took", "your") if is_own else ("You took", "its")
        how = f"{captor} {whose} {GOOD if good in others else EVIL} ghost"
        if good not in others and evil not in others:
            how = f"{whose.capitalize()} good ghost escaped"
        return f"You {'win' if (history.result > 0) == is_own else 'lose'}. {how}."

    def tally(self) -> list[int]:
        """The person's wins, draws and losses against this opponent."""
        return [self._results[self.opponent, payoff] for payoff in (1, 0, -1)]

    def _go_on(self, history: GeisterHistory, opponent: str, seat: int) -> None:
        """If the opponent fails to answer, the game stays as it was."""
        rules = self.game.rules
        if rules.turn(history) == 1 - seat:
            chances = self._chances(self.opponents[opponent], history)
            history = history.after(self._rng.choice(history.legal(), p=chances))
        self._history, self.opponent, self.seat = history, opponent, seat
        if self.is_over:
            self._results[opponent, rules.payoff(history) * (1 - 2 * seat)] += 1

    def _chances(self, policy: Policy | Rule, history: GeisterHistory) -> np.ndarray:
        known = self.game.rules.knowledge(history)
        actions = tuple(ACTIONS[move] for move in history.legal())
        answer = (
            policy.probabilities(known) if isinstance(policy, Policy) else policy(known, actions)
        )
        return distribution(answer, known.partition(" ")[2], actions)  # an error keeps its secret

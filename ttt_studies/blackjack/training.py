"""A training run. It can go on in pieces of any size, which changes nothing that is learned."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from ttt_core.game.listing import LOSS, WIN
from ttt_core.learning.history import step_schedule
from ttt_core.learning.q_learning import Learner
from ttt_core.learning.training import check_finite
from ttt_core.support.arrays import Floats
from ttt_core.support.compiled import compiled
from ttt_core.support.errors import expect
from ttt_core.support.parallel import progress
from ttt_core.support.streams import Stream, streams
from ttt_studies.blackjack.exact import greedy, result_chances
from ttt_studies.blackjack.policy import Strategy
from ttt_studies.blackjack.rules import CARDS, HANDS, BlackjackRules, rules_of
from ttt_studies.blackjack.sarsa import BOTH, Explorer, play_hand
from ttt_studies.blackjack.settings import BlackjackSettings

HANDS_AT_ONCE = 500_000  # between two chances for Ctrl-C
EPOCHS_AT_ONCE = 500  # the judge takes their Q-values in one batch


@dataclass(frozen=True, eq=False)
class BlackjackRun:
    settings: BlackjackSettings
    policy: Strategy = field(repr=False)  # as it stands after the last epoch
    history: pd.DataFrame = field(repr=False)  # a row per epoch; epoch 0 is the untrained agent


def train(settings: BlackjackSettings | None = None) -> BlackjackRun:
    """Learn a strategy. The same settings, seed included, always give the same run."""
    training = BlackjackTraining(checked(BlackjackSettings() if settings is None else settings))
    with progress(training.settings.games, "hands") as advance:
        while not training.is_over:
            advance(training.advance(HANDS_AT_ONCE))
    return training.run()


def checked(settings: BlackjackSettings) -> BlackjackSettings:
    return expect(settings, BlackjackSettings, "Give a blackjack.Settings")


class BlackjackTraining:
    def __init__(self, settings: BlackjackSettings) -> None:
        s, size = settings, HANDS * CARDS * 2
        self.settings, self.hands = settings, 0
        self._rules = rules_of(s.dealer_stands, s.natural_wins)
        self._agent = Learner(
            q=np.zeros(size),
            entry=np.arange(size, dtype=np.uint32),
            visits=np.zeros(size),
            rewards=np.array([s.reward_loss, 0.0, s.reward_win]),
            eta=s.learning_rate,
            decay=s.learning_rate_decay,
            gamma=s.discount,
            sarsa=s.algorithm == "sarsa",
            self_play=False,
        )
        softmax = s.choice == "softmax"
        self._epsilons = step_schedule(
            0 if softmax else s.epsilon, s.epsilon_step, s.epsilon_every, s.epochs
        )
        self._temperatures = step_schedule(
            s.temperature if softmax else 0, s.temperature_step, s.epsilon_every, s.epochs
        )
        self._training, self._testing = streams(s.seed)
        # [epoch, LOSS, DRAW or WIN]
        self._trained, self._tested, self._exact = np.zeros((3, s.epochs + 1, 3))
        self._record([self._end_epoch(0)], 0)

    @property
    def is_over(self) -> bool:
        return self.hands == self.settings.games

    @property
    def share_won(self) -> float:
        """Of all the training hands so far."""
        return float(self._trained[:, WIN].sum() / max(1, self.hands))

    def advance(self, hands: int) -> int:
        """Play up to this many hands, a short while at most, and return how many that was."""
        length, start = self.settings.episodes_per_epoch, self.hands
        epochs = min(EPOCHS_AT_ONCE, HANDS_AT_ONCE // self.settings.test_games)
        stop = min(self.settings.games, start + min(hands, HANDS_AT_ONCE, epochs * length))
        ended = []
        while self.hands < stop:
            epoch = self.hands // length + 1
            count = min(stop, epoch * length) - self.hands
            how = (self._epsilons[epoch], self._temperatures[epoch])
            self._play(how, count, True, self._training, self._trained[epoch])
            self.hands += count
            if self.hands % length == 0:
                ended.append(self._end_epoch(epoch))
        check_finite(bool(np.isfinite(self._agent.q).all()), f"hand {self.hands:,}")
        self._record(ended, start // length + 1)
        return self.hands - start

    def run(self) -> BlackjackRun:
        """The strategy as it stands, and the epochs that are over."""
        settings = self.settings
        epoch = np.arange(self.hands // settings.episodes_per_epoch + 1)
        trained = self._trained[epoch] / settings.episodes_per_epoch
        trained[0] = np.nan
        columns = {
            "epoch": epoch,
            "games": epoch * settings.episodes_per_epoch,
            "current_epsilon": self._epsilons[epoch],
            "current_temperature": self._temperatures[epoch],
        }
        tested = self._tested[epoch] / settings.test_games
        results = {"training": trained, "test": tested, "expected": self._exact[epoch]}
        for kind, shares in results.items():
            columns[f"{kind}_wins"] = shares[:, WIN]
            columns[f"{kind}_return"] = shares[:, WIN] - shares[:, LOSS]
        return BlackjackRun(
            settings, Strategy(self._q(), settings, self.hands), pd.DataFrame(columns)
        )

    def _end_epoch(self, epoch: int) -> Floats:
        """Test hands have a random stream of their own, and teach nothing."""
        self._play((0.0, 0.0), self.settings.test_games, False, self._testing, self._tested[epoch])
        return greedy(self._q())

    def _record(self, strategies: list[Floats], first: int) -> None:
        if strategies:
            chances = result_chances(self._rules, np.array(strategies))
            self._exact[first : first + len(strategies)] = chances

    def _play(
        self, how: tuple[float, float], hands: int, learning: bool, rng: Stream, results: Floats
    ) -> None:
        explorer = Explorer(BOTH, *map(float, how))
        _play(self._agent, self._rules, explorer, hands, learning, rng, results)

    def _q(self) -> Floats:
        return self._agent.q.reshape(HANDS, CARDS, 2)


@compiled
def _play(
    agent: Learner,
    rules: BlackjackRules,
    how: Explorer,
    hands: int,
    learning: bool,
    rng: Stream,
    results: Floats,
) -> None:
    for _ in range(hands):
        results[play_hand(agent, rules, how, learning, rng)] += 1

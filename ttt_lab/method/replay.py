"""Whether training goes as the report says. `ttt.check` sees single steps, and this sees the loop.

A short run is played again here, with the same steps and the same random numbers. If anything
else happens in real training, the two runs end with different values.
"""

from collections.abc import Iterator
from copy import deepcopy
from dataclasses import replace
from itertools import product
from random import Random
from typing import NamedTuple

import numpy as np

from ttt_core.game.board import Board
from ttt_core.game.positions import START, Choices, O, boards, game, is_legal
from ttt_core.learning import q_learning
from ttt_core.learning.history import epsilon_schedule
from ttt_core.learning.network_settings import AnySettings
from ttt_core.learning.settings import Settings
from ttt_core.learning.training import new_learner, opponent_moves, train, train_compiled
from ttt_core.support.arrays import Floats, Indices
from ttt_core.support.streams import Stream, streams

MOST_EPOCHS, GAMES = 250, 5000  # in a replay of the report's own settings
TEST_GAMES = 20_000
LIVELY = Settings(epochs=3, episodes_per_epoch=50, epsilon=0.6, epsilon_step=0.3, epsilon_every=1)
VARIATIONS = (  # which the report's comparisons and appendices describe too
    replace(LIVELY, algorithm="sarsa", learning_rate_decay=0.5, symmetry=False),
    replace(LIVELY, opponent="self", learning_rate=1, initial_q=0),
    replace(LIVELY, opponent="minimax", learning_rate=0.7, reward_draw=0.5),
)


class Move(NamedTuple):
    state: int
    action: int
    reward: float
    next_state: int
    next_action: int | None  # None once the game is over


def matrix_is_as_described(settings: Settings, by_the_rule: bool) -> bool:
    """Unless `by_the_rule`, any update will do, and only the loop around it is judged."""
    epochs = min(settings.epochs, MOST_EPOCHS)
    short = replace(settings, epochs=epochs, episodes_per_epoch=GAMES // max(1, epochs))
    starts = all(_replays(each, by_the_rule) for each in (short, *VARIATIONS))
    return starts and _replays_at_the_end(settings, by_the_rule)


def update_is_the_rule() -> bool:
    """On numbers of all sizes, as a short run meets only some of those that a long one does."""
    rng, sizes = Random(0), (0, 1e-6, 1e-3, 1, 30, 1000)
    for q_size, reward_size, next_size in product(sizes, repeat=3):
        for eta, gamma in [(0, 0), (1, 1), *((rng.random(), rng.random()) for _ in range(8))]:
            q, reward, next_q = (x * rng.uniform(-1, 1) for x in (q_size, reward_size, next_size))
            given = q_learning.update(q, reward, next_q, float(eta), float(gamma))  # type: ignore[attr-defined]
            if not _close(given, q + eta * (reward + gamma * next_q - q)):
                return False
    return True


def epochs_are_as_described(settings: AnySettings) -> bool:
    """ε follows the schedule, and test games are greedy play against a random opponent."""
    history = train(replace(LIVELY, test_games=TEST_GAMES)).history
    luck = 2.5 / TEST_GAMES**0.5  # five standard errors, at least
    is_sampled = np.allclose(history["test_score"], history["expected_score"], atol=luck)
    schedules = (settings, Settings(epsilon=0.9, epsilon_every=2))
    return is_sampled and all(np.allclose(epsilon_schedule(x)[1:], scheduled(x)) for x in schedules)


def sessions_are_as_described() -> bool:
    """Whether a learner of one's own is told what the report says that it is told."""
    told: list[tuple[float, Board, int, float, Board]] = []

    class Listener:
        def __init__(self, _settings: Settings, rng: Random) -> None:
            self.rng = rng

        def q_values(self, board: Board) -> list[float]:
            return [0.0] * 9

        def choose(self, board: Board, epsilon: float) -> int:
            self.epsilon = epsilon
            return self.rng.choice(board.legal_moves)

        def learn(self, board: Board, move: int, reward: float, next_board: Board) -> None:
            told.append((self.epsilon, board, move, reward, next_board))

    train(replace(LIVELY, learner=Listener))
    for _, board, move, reward, next_board in told:
        moved = board.play(move)
        replies = [moved.play(square) for square in moved.legal_moves] or [moved]
        if next_board not in replies or reward != _reward(LIVELY, board, next_board):
            return False
    epsilons = [epsilon for epsilon, *_, next_board in told if next_board.is_over]
    return bool(np.allclose(epsilons, np.repeat(scheduled(LIVELY), LIVELY.episodes_per_epoch)))


def scheduled(settings: AnySettings) -> list[float]:
    """ε in each epoch, from the first."""
    falls = (epoch // settings.epsilon_every for epoch in range(settings.epochs))
    return [round(max(0.0, settings.epsilon - settings.epsilon_step * n), 12) for n in falls]


def moves_of_a_game(
    settings: AnySettings,
    values: tuple[Floats, Indices],
    opponent: Choices | None,
    number: int,
    epsilon: float,
    rng: Stream,
) -> Iterator[Move]:
    """The agent's moves, with X and O in turn. With no opponent, it plays both sides."""
    rules = game()

    def after_the_reply(state: int) -> int:
        if opponent is None or boards()[state].is_over:
            return state
        return int(rules.after[state, q_learning.pick(opponent, state, rng)])

    def chosen(state: int) -> int | None:
        if boards()[state].is_over:
            return None
        return q_learning.epsilon_greedy(*values, rules.legal, state, epsilon, rng)

    state = after_the_reply(START) if number % 2 == O else START
    action = chosen(state)
    while action is not None:
        next_state = after_the_reply(int(rules.after[state, action]))
        next_action = chosen(next_state)
        reward = _reward(settings, boards()[state], boards()[next_state])
        yield Move(state, action, reward, next_state, next_action)
        state, action = next_state, next_action


def _replays(settings: Settings, by_the_rule: bool) -> bool:
    agent, rng = new_learner(settings), streams(settings.seed)[0]
    epsilons = np.repeat(scheduled(settings), settings.episodes_per_epoch)
    is_by_the_rule = _learn_as_described(agent, settings, epsilons, rng)
    real = train(settings).agent._q
    is_alike = np.array_equal(real[is_legal()], agent.q[agent.entry][is_legal()])
    return is_alike and (is_by_the_rule or not by_the_rule)


def _replays_at_the_end(settings: Settings, by_the_rule: bool) -> bool:
    """Some more games after the whole run, for an edit that acts only on well-tried moves."""
    real = train_compiled(settings)[0]
    agent, epsilons = deepcopy(real), np.full(GAMES // 10, 0.3)
    is_by_the_rule = _learn_as_described(agent, settings, epsilons, streams(0)[0])
    opponent, rng = opponent_moves(settings), streams(0)[0]
    for number, epsilon in enumerate(epsilons):
        q_learning.learn_from_game(real, game(), opponent, number % 2, epsilon, rng)
    return np.array_equal(real.q, agent.q) and (is_by_the_rule or not by_the_rule)


def _learn_as_described(
    agent: q_learning.Learner, settings: Settings, epsilons: Floats, rng: Stream
) -> bool:
    """Play a game with each ε. Return whether every step gave what the report's equation gives."""
    q, entry, visits = agent.q, agent.entry, agent.visits.copy()
    opponent = None if settings.opponent == "self" else opponent_moves(settings)
    agrees = True
    for number, epsilon in enumerate(epsilons):
        for move in moves_of_a_game(settings, (q, entry), opponent, number, epsilon, rng):
            next_q = _next_value(settings, q[entry[move.next_state]], move)
            pair = entry[move.state, move.action]
            visits[pair] += 1
            eta = settings.learning_rate / visits[pair] ** settings.learning_rate_decay
            due = q[pair] + eta * (move.reward + settings.discount * next_q - q[pair])
            # The real step does the sum, since another rounding could settle a tie differently.
            q_learning.learn_from_move(agent, move.state, move.action, move.reward, next_q)
            agrees = agrees and _close(q[pair], due)
    return agrees


def _next_value(settings: Settings, row: Floats, move: Move) -> float:
    if move.next_action is None:
        return 0.0
    if settings.algorithm == "sarsa":
        value = row[move.next_action]
    else:
        value = max(row[square] for square in boards()[move.next_state].legal_moves)
    return float(-value if settings.opponent == "self" else value)


def _reward(settings: AnySettings, board: Board, next_board: Board) -> float:
    loss, draw, win = settings.rewards
    if not next_board.is_over:
        return 0.0
    return {board.to_move: win, None: draw}.get(next_board.winner, loss)


def _close(one: float, other: float) -> bool:
    return abs(one - other) <= 1e-11 + 1e-11 * abs(other)

"""Whether training goes as the report says. `ttt.check` sees single steps, and this sees the loop.

A short run is played again here, with the same steps and the same random numbers. If anything
else happens in real training, the two runs end with different values.
"""

from collections.abc import Iterator
from copy import deepcopy
from dataclasses import replace
from itertools import product
from random import Random
from typing import Any, NamedTuple

import numpy as np

from ttt_core.game.board import Board
from ttt_core.game.listing import START
from ttt_core.game.rules import Move
from ttt_core.learning import q_learning
from ttt_core.learning.history import epsilon_schedule
from ttt_core.learning.network_settings import AnySettings
from ttt_core.learning.opponents import opponent_of
from ttt_core.learning.settings import Settings, game_of
from ttt_core.learning.training import new_learner, train, train_compiled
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


class Step(NamedTuple):
    state: int
    action: int  # an edge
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
    told: list[tuple[float, Board, Move, float, Board]] = []

    class Listener:
        def __init__(self, _settings: Settings, rng: Random) -> None:
            self.rng = rng

        def q_values(self, board: Board) -> list[float]:
            return [0.0] * 9

        def choose(self, board: Board, epsilon: float) -> Any:
            self.epsilon = epsilon
            return self.rng.choice(board.legal_moves)

        def learn(self, board: Board, move: Move, reward: float, next_board: Board) -> None:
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


def steps_of_a_game(
    settings: AnySettings,
    values: tuple[Floats, Indices],
    opponent: q_learning.Opponent | None,
    number: int,
    epsilon: float,
    rng: Stream,
) -> Iterator[Step]:
    """The agent's moves, with X and O in turn. With no opponent, it plays both sides."""
    game = game_of(settings)

    def after_the_replies(state: int) -> int:
        while opponent and game.unfinished[state] and game.graph.mover[state] != number % 2:
            if opponent.is_even:
                state = int(opponent.child[q_learning.pick(opponent.first, state, rng)])
            else:
                state = int(opponent.child[q_learning.weighted_pick(opponent, state, rng)])
        return state

    def chosen(state: int) -> int | None:
        if not game.unfinished[state]:
            return None
        return q_learning.epsilon_greedy(*values, game.graph.first, state, epsilon, rng)[0]

    state = after_the_replies(START)
    action = chosen(state)
    while action is not None:
        next_state = after_the_replies(int(game.graph.child[action]))
        next_action = chosen(next_state)
        reward = _reward(settings, game.boards[state], game.boards[next_state])
        yield Step(state, action, reward, next_state, next_action)
        state, action = next_state, next_action


def _replays(settings: Settings, by_the_rule: bool) -> bool:
    agent, rng = new_learner(settings), streams(settings.seed)[0]
    epsilons = np.repeat(scheduled(settings), settings.episodes_per_epoch)
    is_by_the_rule = _learn_as_described(agent, settings, epsilons, rng)
    is_alike = np.array_equal(train(settings).agent._q, agent.q[agent.entry])
    return is_alike and (is_by_the_rule or not by_the_rule)


def _replays_at_the_end(settings: Settings, by_the_rule: bool) -> bool:
    """Some more games after the whole run, for an edit that acts only on well-tried moves."""
    real = train_compiled(settings)[0]
    agent, epsilons = deepcopy(real), np.full(GAMES // 10, 0.3)
    is_by_the_rule = _learn_as_described(agent, settings, epsilons, streams(0)[0])
    graph, opponent, rng = game_of(settings).graph, opponent_of(settings), streams(0)[0]
    for number, epsilon in enumerate(epsilons):
        q_learning.learn_from_game(real, graph, opponent, number % 2, epsilon, rng)
    return np.array_equal(real.q, agent.q) and (is_by_the_rule or not by_the_rule)


def _learn_as_described(
    agent: q_learning.Learner, settings: Settings, epsilons: Floats, rng: Stream
) -> bool:
    """Play a game with each ε. Return whether every step gave what the report's equation gives."""
    q, entry, visits = agent.q, agent.entry, agent.visits.copy()
    game, opponent = game_of(settings), opponent_of(settings)
    rival, agrees = None if settings.opponent == "self" else opponent, True
    for number, epsilon in enumerate(epsilons):
        for step in steps_of_a_game(settings, (q, entry), rival, number, epsilon, rng):
            next_q = _next_value(settings, agent, step, game.boards)
            pair = entry[step.action]
            visits[pair] += 1
            eta = settings.learning_rate / visits[pair] ** settings.learning_rate_decay
            due = q[pair] + eta * (step.reward + settings.discount * next_q - q[pair])
            # The real step does the sum, since another rounding could settle a tie differently.
            q_learning.learn_from_move(agent, step.action, step.reward, next_q)
            agrees = agrees and _close(q[pair], due)
    return agrees


def _next_value(
    settings: Settings, agent: q_learning.Learner, step: Step, boards: dict[int, Board]
) -> float:
    if step.next_action is None:
        return 0.0
    reached = boards[step.next_state]
    if settings.algorithm == "sarsa":
        value = agent.q[agent.entry[step.next_action]]
    else:
        value = agent.q[agent.entry[reached.edges]].max()
    return float(value if reached.to_move == boards[step.state].to_move else -value)


def _reward(settings: AnySettings, board: Board, next_board: Board) -> float:
    loss, draw, win = settings.rewards
    if not next_board.is_over:
        return 0.0
    return {board.to_move: win, None: draw}.get(next_board.winner, loss)


def _close(one: float, other: float) -> bool:
    return abs(one - other) <= 1e-11 + 1e-11 * abs(other)

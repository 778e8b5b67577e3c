"""`explain_update`: one real update, worked through with its numbers."""

from dataclasses import replace
from functools import partial
from types import SimpleNamespace
from typing import Any, NamedTuple

import numpy as np

from ttt_core.game.board import Board
from ttt_core.game.positions import START, boards, game
from ttt_core.learning.history import epsilon_schedule
from ttt_core.learning.q_learning import pick
from ttt_core.learning.settings import Settings
from ttt_core.learning.training import opponent_moves, train_compiled
from ttt_core.learning.update import update
from ttt_core.learning.user_learner import TrainingSession
from ttt_lab.method.profile import profile
from ttt_lab.support.wording import count, signed


class Example(NamedTuple):
    board: Board
    move: int
    next_board: Board
    old: float
    next_q: float  # from the mover's view
    eta: float
    new: float  # as the code has it


def explain_update(settings: Settings) -> tuple[list[Board], str]:
    """One update on a real Q-matrix: the boards s, s after the move and s′, and the text."""
    early, gamma = replace(settings, epochs=min(settings.epochs, 10)), settings.discount
    examples = _of_own(early) if settings.learner else _of_compiled(early)
    # The largest step is the easiest to follow, and the numbers are rounded so that the sum checks.
    board, move, next_board, *values = max(examples, key=lambda x: abs(gamma * x.next_q - x.old))
    (old, next_q), eta = (round(value, 3) for value in values[:2]), float(f"{values[2]:.3g}")
    moved, flips = board.play(move), next_board.to_move != board.to_move

    reply = "In self-play $s'$ is the board right after that move."
    if not flips:
        (square,) = set(moved.legal_moves) - set(next_board.legal_moves)
        reply = f"The opponent answers on square {square}."
    remarks = " to the other side" if flips else ""
    if settings.algorithm == "sarsa" and not settings.learner:
        remarks += " (SARSA uses that value too, if its next move is greedy)"
    text = (
        f'[The figure below](#worked-update "Figure") shows one step, with the Q-matrix as it '
        f"stands after {count(early.epochs, 'epoch')}. The agent, as {board.to_move}, "
        f"plays square {move}, whose value is {signed(old, '.3f')}. {reply} The game goes on, so "
        f"$r = 0$, and the best move in $s'$ is worth {signed(-next_q if flips else next_q, '.3f')}"
        f"{remarks}. The update is\n\n$$Q(s,a) \\leftarrow {old:.3f} + {eta:.3g} \\times (0 + "
        f"{gamma:g} \\times {_term(next_q)} - {_term(old)}) = "
        f"{old + eta * (gamma * next_q - old):.3f}.$$"
    )
    if "one-step" not in profile(settings).traits:
        text += (
            "\n\n**The code that runs has been changed from this rule.** Here it gives "
            f"{signed(values[3], '.3f')}, and all the results in this report come from that code."
        )
    return [board, moved, next_board], text


def _of_compiled(settings: Settings) -> list[Example]:
    """Second steps of games: they can't end one, so they always show the whole rule at work."""
    agent, opponent, rules = train_compiled(settings)[0], opponent_moves(settings), game()
    rng, examples = np.array([settings.seed % 2**64], np.uint64), []
    for _ in range(20):
        next_state = START
        for _ in range(2):
            state, row = next_state, agent.q[agent.entry[next_state]]
            moves = list(boards()[state].legal_moves)
            action = moves[int(row[moves].argmax())]
            next_state = int(rules.after[state, action])
            if not agent.self_play:
                next_state = int(rules.after[next_state, pick(opponent, next_state, rng)])
        best = agent.q[agent.entry[next_state, list(boards()[next_state].legal_moves)]].max()
        old, next_q = row[action], -best if agent.self_play else best
        eta = agent.eta / (agent.visits[agent.entry[state, action]] + 1) ** agent.decay
        new = update(old, 0.0, next_q, eta, agent.gamma)
        examples.append(
            Example(boards()[state], action, boards()[next_state], old, next_q, eta, new)
        )
    return examples


def _of_own(settings: Settings) -> list[Example]:
    session, examples = TrainingSession(settings, opponent_moves(settings)), []
    for epsilon in epsilon_schedule(settings)[1:].tolist():
        session.play(settings.episodes_per_epoch, epsilon)

    def learn(learner: Any, board: Board, move: int, reward: float, next_board: Board) -> None:
        if len(board.legal_moves) < 7:  # such a step may end the game
            learner.learn(board, move, reward, next_board)
            return
        best = max(learner.q_values(next_board)[each] for each in next_board.legal_moves)
        old = learner.q_values(board)[move]
        learner.learn(board, move, reward, next_board)
        values = old, best, settings.learning_rate, learner.q_values(board)[move]
        examples.append(Example(board, move, next_board, *map(float, values)))

    session.learners = [
        SimpleNamespace(choose=x.choose, learn=partial(learn, x)) for x in session.learners
    ]
    session.play(10, 0.0)
    return examples


def _term(value: float) -> str:
    return f"({value:.3f})" if value < 0 else f"{abs(value):.3f}"

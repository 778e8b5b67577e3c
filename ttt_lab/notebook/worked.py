"""`explain_update`: one real update, worked through with its numbers."""

from dataclasses import replace
from functools import partial
from types import SimpleNamespace
from typing import Any, NamedTuple

from ttt_core.game.board import Board
from ttt_core.game.rules import Move
from ttt_core.learning.history import epsilon_schedule
from ttt_core.learning.opponents import opponent_of
from ttt_core.learning.settings import Settings, game_of
from ttt_core.learning.training import train_compiled
from ttt_core.learning.update import update
from ttt_core.learning.user_learner import TrainingSession
from ttt_core.support.streams import streams
from ttt_lab.method.profile import profile
from ttt_lab.method.replay import steps_of_a_game
from ttt_lab.support.wording import as_markdown, count, listed, signed


class Example(NamedTuple):
    board: Board
    move: Move
    next_board: Board
    reward: float
    old: float
    next_q: float  # from the mover's view
    eta: float
    new: float  # as the code has it


def explain_update(settings: Settings) -> tuple[list[Board], str]:
    """One update on a real Q-matrix: the boards s, s after the move and s′, and the text."""
    early, gamma = replace(settings, epochs=min(settings.epochs, 10)), settings.discount
    examples = _of_own(early) if settings.learner else _of_compiled(early)
    example = max(examples, key=partial(_how_telling, gamma=gamma))
    board, move, next_board, reward = example[:4]
    # The numbers are rounded first, so that the sum checks.
    old, next_q, eta = round(example.old, 3), round(example.next_q, 3), float(f"{example.eta:.3g}")
    name = as_markdown(board.game.appearance.move_name(move))
    text = (
        f'[The figure below](#worked-update "Figure") shows one step, with the Q-matrix as it '
        f"stands after {count(early.epochs, 'epoch')}. The agent, as {board.to_move}, plays "
        f"{name}, whose value is {signed(old, '.3f')}. "
        f"{_what_follows(example)} {_next_value(example, settings)} The update is\n\n"
        f"$$Q(s,a) \\leftarrow {old:.3f} + {eta:.3g} \\times ({reward:g} + "
        f"{gamma:g} \\times {_term(next_q)} - {_term(old)}) = "
        f"{old + eta * (reward + gamma * next_q - old):.3f}.$$"
    )
    if "one-step" not in profile(settings).traits:
        text += (
            "\n\n**The code that runs has been changed from this rule.** Here it gives "
            f"{signed(example.new, '.3f')}, and all the results in this report come from that code."
        )
    return [board, board.play(move), next_board], text


def _how_telling(example: Example, gamma: float) -> tuple[bool, bool, float]:
    """A step with a next value shows the whole rule at work, and a large one shows it best."""
    size = abs(gamma * example.next_q - example.old)
    return not example.next_board.is_over, example.next_q != 0, size


def _what_follows(example: Example) -> str:
    moved, reached = example.board.play(example.move), example.next_board
    if moved.is_over:
        return "That move ends the game."
    if moved.to_move == example.board.to_move:
        return "That move keeps the turn, so $s'$ is the board right after it."
    if moved == reached:
        return "In self-play $s'$ is the board right after that move."
    names = [moved.game.appearance.move_name(move) for move in _replies(moved, reached)]
    return f"The opponent answers with {as_markdown(listed(names))}."


def _replies(moved: Board, reached: Board) -> list[Move]:
    """A shortest run of the opponent's moves that leads from one board to the other."""
    ways = {moved: list[Move]()}
    for board in (boards := [moved]):  # the list grows on the way
        for move in board.legal_moves if board.to_move == moved.to_move else ():
            if (after := board.play(move)) not in ways:
                ways[after] = [*ways[board], move]
                boards.append(after)
    return ways[reached]


def _next_value(example: Example, settings: Settings) -> str:
    if example.next_board.is_over:
        return f"The reward is $r = {example.reward:g}$, and there is no move in $s'$."
    best, remarks = round(example.next_q, 3), ""
    if example.next_board.to_move != example.board.to_move:
        best, remarks = -best, " to the other side"
    if settings.algorithm == "sarsa" and not settings.learner:
        remarks += " (SARSA uses that value too, if its next move is greedy)"
    return (
        "The game goes on, so $r = 0$, and the best move in $s'$ is worth "
        f"{signed(best, '.3f')}{remarks}."
    )


def _of_compiled(settings: Settings) -> list[Example]:
    """The steps of some greedy games."""
    agent, game, examples = train_compiled(settings)[0], game_of(settings), []
    opponent = None if agent.self_play else opponent_of(settings)
    values, rng = (agent.q, agent.entry), streams(settings.seed)[1]
    for number in range(40):
        for step in steps_of_a_game(settings, values, opponent, number, 0.0, rng):
            board, reached = game.boards[step.state], game.boards[step.next_state]
            best = max(agent.q[agent.entry[reached.edges]], default=0.0)
            next_q = best if reached.is_over or reached.to_move == board.to_move else -best
            pair, move = agent.entry[step.action], game.moves[game.label[step.action]]
            old, eta = agent.q[pair], agent.eta / (agent.visits[pair] + 1) ** agent.decay
            new = update(old, step.reward, next_q, eta, agent.gamma)
            examples.append(Example(board, move, reached, step.reward, old, next_q, eta, new))
    return examples


def _of_own(settings: Settings) -> list[Example]:
    session, examples = TrainingSession(settings), []
    for epsilon in epsilon_schedule(settings)[1:].tolist():
        session.play(settings.episodes_per_epoch, epsilon)

    def learn(learner: Any, board: Board, move: Move, reward: float, next_board: Board) -> None:
        ahead = (learner.q_values(next_board)[each] for each in next_board.legal_moves)
        best, old = max(ahead, default=0.0), learner.q_values(board)[move]
        learner.learn(board, move, reward, next_board)
        values = reward, old, best, settings.learning_rate, learner.q_values(board)[move]
        examples.append(Example(board, move, next_board, *map(float, values)))

    session.learners = [
        SimpleNamespace(choose=x.choose, learn=partial(learn, x)) for x in session.learners
    ]
    session.play(10, 0.0)
    return examples


def _term(value: float) -> str:
    return f"({value:.3f})" if value < 0 else f"{abs(value):.3f}"

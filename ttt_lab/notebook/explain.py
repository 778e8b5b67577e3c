"""Passages whose wording, and not only whose numbers, depends on how a run turned out."""

from dataclasses import replace
from itertools import accumulate, product

import numpy as np

from ttt_core.game.board import Board
from ttt_core.game.judge import grade, references
from ttt_core.game.positions import START, X, boards, game, index
from ttt_core.game.solver import best_safe_scores, losing_turn, scores_against_random
from ttt_core.learning.history import epsilon_schedule
from ttt_core.learning.measures import GOAL
from ttt_core.learning.network_settings import AnySettings
from ttt_core.learning.q_learning import epsilon_greedy, max_q, pick
from ttt_core.learning.settings import Settings
from ttt_core.learning.training import Run, learn, opponent_moves
from ttt_core.learning.update import update
from ttt_core.support.errors import InputError
from ttt_core.support.wording import count, signed


def explain_schedule(settings: AnySettings) -> str:
    """What ε does in the course of training."""
    epsilons = epsilon_schedule(settings)
    if epsilons[-1] == epsilons[0]:
        return f"Here $\\varepsilon$ stays at {epsilons[0]:g} throughout."
    end = f"is still {epsilons[-1]:g} in the last epoch"
    if epsilons[-1] == 0:
        end = f"is 0 from epoch {np.argmin(epsilons):,} onwards"
    return (
        f"Here $\\varepsilon$ starts at {settings.epsilon:g}, falls by {settings.epsilon_step:g} "
        f"every {count(settings.epsilon_every, 'epoch')} and {end}."
    )


def explain_progress(run: Run[AnySettings]) -> str:
    """How the exact score developed, and when the agent was unbeatable."""
    score, safe = run.history["expected_score"].to_numpy(), run.history["unbeatable"].to_numpy()
    if np.ptp(score) < 1e-9:
        return (
            f"The exact score never moves from {score[0]:.4f}: the agent's play does not improve."
        )
    text = f"The exact score starts at {score[0]:.4f}, never reaches {GOAL} and"
    if score.max() >= GOAL:
        epoch = int(np.argmax(score >= GOAL))
        games = count(epoch * run.settings.episodes_per_epoch, "game")
        text = (
            f"The exact score starts at {score[0]:.4f}, first reaches {GOAL} "
            f"in epoch {epoch:,} (after {games}) and"
        )
    text += f" ends at {score[-1]:.4f}. "
    if not safe.any():
        return text + "The agent can be beaten after every epoch."
    first = int(np.argmax(safe))
    text += f"The agent is first unbeatable after epoch {first:,}"
    if lapses := int((~safe[first:]).sum()):
        last = int(np.flatnonzero(~safe)[-1])
        return (
            f"{text}. It can be beaten at the end of {lapses:,} of the later epochs, "
            f"the last of them epoch {last:,}."
        )
    return text + (" and stays so." if first < len(safe) - 1 else ", the last one.")


def explain_verdict(run: Run[AnySettings]) -> str:
    """The final agent's exact grade, and whether it can be beaten."""
    result, ceiling = grade(run.agent), references()["safe"].expected_score
    gap = ceiling - result.expected_score
    standing = (
        "equal to" if abs(gap) < 1e-9 else f"{abs(gap):.4f} {'below' if gap > 0 else 'above'}"
    )
    text = (
        f"The final agent's exact score is {result.as_x:.4f} as X and {result.as_o:.4f} as O, "
        f"or {result.expected_score:.4f} on average, which is "
        f"{standing.replace('0.0000', 'just')} the ceiling of {ceiling:.4f}. "
    )
    if result.losing_line is None:
        return text + (
            "**It cannot be beaten.** The judge followed every reply to every move that it might "
            "make, in both seats, and found no game that it loses."
        )
    return text + f"**It can be beaten.** {explain_loss(result.losing_line)}"


def explain_loss(moves: tuple[int, ...]) -> str:
    """Where a lost game was lost, and what that move is worth against a random opponent."""
    played = [
        index()[board.cells] for board in accumulate(moves or (), Board.play, initial=Board())
    ]
    if boards()[played[-1]].winner is None:
        raise InputError(f"Nobody has lost after the moves {moves}.")
    turn = losing_turn(moves)
    position, move = played[turn], moves[turn]
    risky = scores_against_random(safe=False)[position, move]
    safe = best_safe_scores()[position]
    return (
        f"Playing {boards()[position].to_move}, it can lose in {len(moves)} moves. "
        f"The mistake is move {turn + 1}, on square {move}, after which the opponent can force a "
        f"win. Against a random opponent that move is worth up to {risky:.3f}, and the best safe "
        f"one {safe:.3f}."
    )


def explain_update(settings: Settings) -> tuple[list[Board], str]:
    """One update on a real Q-matrix: the boards s, s after the move and s′, and the text."""
    early = replace(settings, epochs=min(settings.epochs, 10))
    agent, opponent, rules = learn(early)[0], opponent_moves(settings), game()
    rng = np.array([settings.seed % 2**64], np.uint64)

    def second_move() -> tuple[int, int, int, float, float]:
        """A game's second step can't end it, so it always shows the whole rule at work."""
        next_state = START
        for _ in range(2):
            state = next_state
            action = epsilon_greedy(agent.q, agent.entry, rules.legal, state, 0.0, rng)
            next_state = int(rules.after[state, action])
            if not agent.self_play:
                next_state = int(rules.after[next_state, pick(opponent, next_state, rng)])
        best = max_q(agent.q, agent.entry, rules.legal, next_state)
        old, next_q = agent.q[agent.entry[state, action]], -best if agent.self_play else best
        return state, action, next_state, round(old, 3), round(next_q, 3)  # so that the sum checks

    steps = [second_move() for _ in range(20)]  # of which the largest is the easiest to follow
    state, action, next_state, old, next_q = max(
        steps, key=lambda step: abs(agent.gamma * step[4] - step[3])
    )
    moved, best = int(rules.after[state, action]), -next_q if agent.self_play else next_q
    eta = float(f"{agent.eta / (agent.visits[agent.entry[state, action]] + 1) ** agent.decay:.3g}")
    new, textbook = (rule(old, 0.0, next_q, eta, agent.gamma) for rule in (update, _as_written))

    reply = "In self-play $s'$ is the board right after that move."
    if not agent.self_play:
        reply = f"The opponent answers on square {rules.after[moved].tolist().index(next_state)}."
    text = (
        f"[Figure](#worked-update) shows one step, with the Q-matrix as it stands after "
        f"{count(early.epochs, 'epoch')}. The agent, as {'X' if rules.mover[state] == X else 'O'}, "
        f"plays square {action}, whose value is {signed(old, '.3f')}. {reply} The game goes on, so "
        f"$r = 0$, and the best move in $s'$ is worth {signed(best, '.3f')}"
        + (" to the other side" if agent.self_play else "")
        + (" (SARSA uses that value too, if its next move is greedy)" if agent.sarsa else "")
        + f". The update is\n\n$$Q(s,a) \\leftarrow {old:.3f} + {eta:.3g} \\times (0 + "
        f"{agent.gamma:g} \\times {_term(next_q)} - {_term(old)}) = {textbook:.3f}.$$"
    )
    if _rule_is_edited():
        text += (
            "\n\n**The code in [Listing](#update-code) has been changed from this rule.** Here it "
            f"gives {signed(new, '.3f')}, and all the results in this report come from that code."
        )
    return [boards()[position] for position in (state, moved, next_state)], text


def _as_written(q: float, reward: float, next_q: float, eta: float, gamma: float) -> float:
    """The equation that the report prints, to hold the code against."""
    return q + eta * (reward + gamma * next_q - q)


def _rule_is_edited() -> bool:
    cases = product((-12.0, 0.3), (-10.0, 0.0, 1.0), (-2.0, 0.0, 0.8), (0.2, 1.0), (0.9, 1.0))
    return not all(np.isclose(update(*case), _as_written(*case)) for case in cases)


def _term(value: float) -> str:
    return f"({value:.3f})" if value < 0 else f"{abs(value):.3f}"

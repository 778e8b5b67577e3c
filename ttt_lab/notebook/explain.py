"""Passages whose wording, and not only whose numbers, depends on how a run turned out."""

from collections.abc import Mapping, Sequence
from itertools import accumulate

import numpy as np
import pandas as pd

from ttt_core.game.board import Board
from ttt_core.game.by_square_tables import (
    best_safe_scores,
    boards,
    grade,
    index,
    losing_turn,
    references,
    scores_against_random,
)
from ttt_core.learning.agent import Agent
from ttt_core.learning.history import epsilon_schedule
from ttt_core.learning.network_settings import AnySettings
from ttt_core.learning.training import Run
from ttt_core.support.errors import InputError
from ttt_lab.grading import fingerprints
from ttt_lab.notebook.account import method
from ttt_lab.notebook.measures import GOAL
from ttt_lab.support.wording import count, listed


def explain_schedule(settings: AnySettings) -> str:
    """What ε does in the course of training."""
    epsilons = epsilon_schedule(settings)
    if epsilons[-1] == epsilons[0]:
        return f"Here $\\varepsilon$ stays at {epsilons[0]:g} throughout."
    end = f"is still {epsilons[-1]:g} in the last epoch"
    if epsilons[-1] == 0:
        end = f"is 0 from epoch {np.argmin(epsilons):,} onwards"
    interval = "epoch" if settings.epsilon_every == 1 else count(settings.epsilon_every, "epoch")
    return (
        f"Here $\\varepsilon$ starts at {settings.epsilon:g}, falls by {settings.epsilon_step:g} "
        f"every {interval} and {end}."
    )


def explain_test_games(runs: Mapping[str, Run[AnySettings]]) -> str:
    """What the test games of these labelled runs say, and how little that is."""
    first = next(iter(runs.values()))
    late, games = max(1, first.settings.epochs // 5), first.settings.test_games
    averages = [
        f"{run.history['test_score'].tail(late).mean():.3f} ({label})"
        for label, run in runs.items()
    ]
    return (
        f"The untrained agent happens to score {first.history['test_score'].iloc[0]:.2f}. Over the "
        f"last {f'{late:,} epochs' if late > 1 else 'epoch'}, the average is {listed(averages)}. "
        "Such numbers are a rough guide at best. Each point rests on only "
        f"{count(games, 'game')}, so one draw in place of a win moves it by {0.5 / games:.2g}, "
        "whether or not the agent has changed."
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
    # `ttt verify` finds the agent's numbers and its verdict in a PDF by these words.
    text = (
        f"Beside a ceiling of {ceiling:.4f}, the final agent's exact score is {result.as_x:.4f} as "
        f"X and {result.as_o:.4f} as O, or {result.expected_score:.4f} on average. "
    )
    if result.losing_line is None:
        text += (
            "**It cannot be beaten.** The judge followed every reply to every move that it might "
            "make, in both seats, and found no game that it loses."
        )
    else:
        text += f"**It can be beaten.** {explain_loss(result.losing_line)}"
    # No reader sees this comment. It tells `ttt handin` which agent the report is about.
    return f"{text}<!-- {fingerprint(run.agent)} -->"


def explain_agent(run: Run[AnySettings]) -> str:
    """One sentence on how the agent was trained, and how well it plays."""
    result, opponent = grade(run.agent), getattr(run.settings, "opponent", "random")
    rival = "by self-play" if opponent == "self" else f"against a {opponent} opponent"
    return (
        f"After {count(run.settings.games, 'training game')} of {method(run.settings).name} "
        f"{rival}, the agent's exact score is {result.expected_score:.4f}, and it "
        f"**{'cannot' if result.unbeatable else 'can'} be beaten**."
    )


def explain_luck(run: Run[AnySettings], histories: Sequence[pd.DataFrame]) -> str:
    """Where a run stands among those of its set-up, whose histories include its own."""
    score = grade(run.agent).expected_score
    as_good = sum(history["expected_score"].iloc[-1] >= score - 1e-9 for history in histories)
    standing = f"{as_good} of {len(histories)} seeds, counting its own, did as well or better"
    if as_good <= len(histories) / 3:
        return f"This run is a lucky one: only {standing}."
    return f"This run is not an unusually good one: {standing}."


def fingerprint(agent: Agent) -> str:
    """A short name for an agent's moves, by which `ttt verify` knows it."""
    return fingerprints.fingerprint_of(agent)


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

"""Passages whose wording, and not only whose numbers, depends on how a run turned out."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from ttt_core.game.mistakes import mistake_in
from ttt_core.game.players import SCRIPTED, grade
from ttt_core.game.rules import Move
from ttt_core.game.solver import best_safe_scores, scores_against_random
from ttt_core.learning.agent import Agent
from ttt_core.learning.aim import aim_of
from ttt_core.learning.history import epsilon_schedule
from ttt_core.learning.network_settings import AnySettings
from ttt_core.learning.settings import Settings, game_of
from ttt_core.learning.training import Run
from ttt_lab.grading import fingerprints
from ttt_lab.grading.soundness import consequence, how_it_ends, verdict, what_sound_means
from ttt_lab.notebook import game_facts, ready_measures
from ttt_lab.notebook.account import method
from ttt_lab.support.wording import as_markdown, count, listed, score_text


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
    """How the exact score developed, and when the agent was sound."""
    score, sound = run.history["expected_score"].to_numpy(), run.history["sound"].to_numpy()
    first, last = score_text(score[0]), score_text(score[-1])
    goal = ready_measures.goal(run.agent.game)
    if np.ptp(score) < 1e-9:
        return f"The exact score never moves from {first}: the agent's play does not improve."
    text = f"The exact score starts at {first}, never reaches {goal} and"
    if score.max() >= goal:
        epoch = int(np.argmax(score >= goal))
        games = count(epoch * run.settings.episodes_per_epoch, "game")
        text = (
            f"The exact score starts at {first}, first reaches {goal} "
            f"in epoch {epoch:,} (after {games}) and"
        )
    text += f" ends at {last}. "
    if not sound.any():
        return text + "The agent is not sound after any epoch."
    epoch = int(np.argmax(sound))
    text += f"The agent is first sound after epoch {epoch:,}"
    if lapses := int((~sound[epoch:]).sum()):
        return (
            f"{text}. It is not sound at the end of {lapses:,} of the later epochs, "
            f"the last of them epoch {np.flatnonzero(~sound)[-1]:,}."
        )
    return text + (" and stays so." if epoch < len(sound) - 1 else ", the last one.")


def explain_verdict(run: Run[AnySettings], *, brief: bool = False) -> str:
    """The final agent's exact grade, whether it is sound, and unless `brief`, why."""
    result, game = grade(run.agent), run.agent.game
    scores = (result.as_x, result.as_o, result.expected_score)
    ceiling = score_text(game.ceiling.expected_score)
    # `ttt verify` finds the agent's numbers and its verdict in a PDF by these words.
    text = "The" if brief else f"Beside a ceiling of {ceiling}, the"
    text += " final agent's exact score is {} as X and {} as O, or {} on average. ".format(
        *(score_text(score or 0) for score in scores)
    )
    text += f"**It {verdict(game, result.sound)}"
    if game.value == 0.5:
        text += ", so it is sound" if result.sound else ", so it is not sound"
    if brief:
        text += f".** The ceiling is {ceiling}."
    elif result.losing_line is None:
        text += (
            ".** The judge followed every reply to every move that it might make, and found that "
            f"it {what_sound_means(game)}."
        )
    else:
        text += f".** {explain_loss(result.losing_line, game)}"
    # No reader sees this comment. It tells `ttt handin` which agent the report is about.
    return f"{text}<!-- {fingerprint(run.agent)} -->"


def explain_agent(run: Run[AnySettings]) -> str:
    """One sentence on how the agent was trained, and how well it plays."""
    result, game = grade(run.agent), run.agent.game
    conclusion = f"**{verdict(game, result.sound)}**"
    if result.sound and game.value != 0.5:
        conclusion += f": it {what_sound_means(game)}"
    return (
        f"After {count(run.settings.games, 'training game')} of {method(run.settings).name} "
        f"{explain_opponent(run.settings)}, the agent's exact score is "
        f"{score_text(result.expected_score)}, and it {conclusion}."
    )


def explain_opponent(settings: AnySettings) -> str:
    """Completes "It trained ..."."""
    name = settings.opponent_name
    if name == "self":
        return "by self-play"
    if name in SCRIPTED:
        return f"against a {name.replace(' ', '-')} opponent"
    return f"against {as_markdown(name)}"


def explain_aim(settings: Settings, *, only_if_unsound: bool = False) -> str:
    """Whether greedy play would be sound if training had made every value exact."""
    aim, game = aim_of(settings), game_of(settings)
    exact = f"If training {explain_opponent(settings)} made every value exact, the agent"
    if aim.losing_line is None and only_if_unsound:
        return ""
    if aim.losing_line is None:
        return f"The solver can tell what these rewards aim at. {exact} would be sound."
    text = "**With this discount, these rewards aim at a policy that is not sound.**"
    if only_if_unsound:
        return text
    mistake = mistake_in(game, aim.losing_line)
    return (
        f"{text} {exact} could still {how_it_ends(mistake)} as {mistake.player}, in a seat where "
        f"perfect play gets a {mistake.value}. So an agent that turns out sound owes that to "
        "values that have not settled."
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


def explain_loss(moves: Sequence[Move], game: Any = None) -> str:
    """Where a game was thrown away, and what that move is worth against a random opponent."""
    game = game_facts.game_or_projects(game)
    mistake = mistake_in(game, moves or ())
    risky = scores_against_random(game, safe=False)[mistake.board.edge(mistake.move)]
    safe = best_safe_scores(game)[mistake.board.position]
    move = as_markdown(game.appearance.move_name(mistake.move))
    return (
        f"Playing {mistake.player}, it can {how_it_ends(mistake)} in {count(len(moves), 'move')}. "
        f"The mistake is move {mistake.turn + 1}, {move}, after which {consequence(mistake)}. "
        "Against a random opponent that move is "
        f"worth up to {score_text(risky)}, and the best sound one {score_text(safe)}."
    )

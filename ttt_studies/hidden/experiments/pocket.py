"""The same agents on a deck that is small enough to grade them exactly."""

from collections.abc import Mapping, Sequence
from functools import partial

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from ttt_lab.notebook.seeds import over_seeds
from ttt_lab.plots.bands import draw_stages
from ttt_lab.plots.style import in_our_style, new_figure
from ttt_lab.support.estimates import Estimate, Seeds, means
from ttt_lab.support.wording import decimals
from ttt_studies.hidden.cfr import cfr_plus
from ttt_studies.hidden.duel.imitation import imitate
from ttt_studies.hidden.duel.records import record
from ttt_studies.hidden.duel.rule_based import rule_based
from ttt_studies.hidden.experiments.league import IMITATION, RANDOM, RULES, said
from ttt_studies.hidden.experiments.runs import EXPLOITABLE, LEARNERS, Job, percent, small, table_of
from ttt_studies.hidden.games import Game
from ttt_studies.hidden.judge import exploitability, value
from ttt_studies.hidden.policies import Policy, uniform
from ttt_studies.hidden.settings import DuelSettings, DuelStudy

DQN, NFSP = LEARNERS
PLUS, ITERATIONS, STAGES = "CFR+", 1000, 6
Grades = Mapping[str, Sequence[Estimate]]  # exploitability; scores against random play and CFR+


class Pocket:
    """`agents` has a player of each kind, from the first seed."""

    def __init__(self, game: Game, settings: DuelSettings, options: DuelStudy) -> None:
        table_of(settings, DuelSettings, "duel")
        self._game, self._options = game, table_of(options, DuelStudy, "duel_study")
        teacher, solved = rule_based(game), cfr_plus(game, ITERATIONS)
        games = record(game, teacher, teacher, options.recorded_games, settings.seed)
        pupil = imitate(games, settings.seed, hidden=settings.hidden).policy
        entrants: dict[str, list[Policy]] = {RANDOM: [uniform(game)], RULES: [teacher]}
        entrants[IMITATION], self._courses = [pupil], {}
        job = partial(Job, game, settings=settings, games=options.pocket_games, stages=STAGES)
        jobs = {label: job(method) for label, method in LEARNERS.items()}
        trained = over_seeds(Job.history, jobs, options.seeds)
        self._games = trained.histories(DQN)[0]["games"].tolist()
        for label in jobs:  # graded here, since a worker would have to list the game again
            runs = [list(run["policy"]) for run in trained.histories(label)]
            courses = [[exploitability(game, policy) for policy in run] for run in runs]
            self._courses[label] = means(courses)
            entrants[label] = [run[-1] for run in runs]
        entrants[PLUS] = [solved]
        self.agents = {name: policies[0] for name, policies in entrants.items()}
        self._grades = {
            name: self._graded(policies, trained.seeds(name) if name in jobs else None)
            for name, policies in entrants.items()
        }

    def table(self) -> pd.DataFrame:
        rows = [
            (name, grade.formatted(small), *(score.formatted(percent) for score in scores))
            for name, (grade, *scores) in self._grades.items()
        ]
        headings = ["Agent", "Exploitability", "Against random", "Against CFR+"]
        return pd.DataFrame(rows, columns=headings)

    @in_our_style
    def plot(self) -> Figure:
        figure = new_figure(2.3)
        axes = figure.subplots()
        draw_stages(axes, self._games, self._courses, "Exploitability")
        axes.set_ylim(0, 1.03)
        return figure

    def explain(self) -> str:
        game, options = self._game, self._options
        worth = decimals(value(game, self.agents[PLUS]), 2)
        return (
            f"That makes {game.tree.size:,} histories and {len(game.tree.sets):,} information "
            f"sets. CFR+ puts its value for the first player at {worth}. Double DQN and NFSP each "
            f"play {options.pocket_games:,} games, on {options.seeds} seeds."
        )

    def verdict(self) -> str:
        return verdict(self._grades)

    def summary(self) -> str:
        return summary(self._grades)

    def answer(self) -> str:
        return answer(self._grades)

    def _graded(self, policies: list[Policy], seeds: Seeds) -> list[Estimate]:
        """The exploitability, and the exact scores against random play and against CFR+."""
        game, rivals = self._game, (self.agents[RANDOM], self.agents[PLUS])
        grades = [[exploitability(game, policy)] for policy in policies]
        leads = [[value(game, x, y) - value(game, y, x) for y in rivals] for x in policies]
        return means(grades, seeds) + means(0.5 + np.array(leads) / 4, seeds)


def verdict(grades: Grades) -> str:
    (rules, rules_score, _), (chance, _, _) = grades[RULES], grades[RANDOM]
    habit = rules.versus(chance, "lower than", "the same as", "**higher** than")
    return (
        f"The rule-based agent scores {percent(rules_score.value)} against random play, and "
        f"its exploitability, {small(rules.value)}, is {habit} the random player's. A best "
        f"response scores {percent((1 + rules.value) / 2)} against it. {summary(grades)}"
    )


def summary(grades: Grades) -> str:
    dqn, nfsp, solved = (grades[name][0] for name in (DQN, NFSP, PLUS))
    how = nfsp.versus(dqn, *EXPLOITABLE)
    return (
        f"On the pocket deck NFSP is {how} Double DQN ({small(nfsp.value)} "
        f"against {small(dqn.value)}), while CFR+ gets to {small(solved.value)}."
    )


def answer(grades: Grades) -> str:
    """Whether matches against a weak opponent and the exact judge favour the same agent."""
    winner = max(grades, key=lambda name: grades[name][1].value)
    safest = min(grades, key=lambda name: grades[name][0].value)
    if winner == safest:
        return (
            f"On the pocket deck, {said(winner)} is both the least exploitable and the best "
            "against random play."
        )
    return (
        f"On the pocket deck, {said(winner)} takes the most from random play on average, while "
        f"{said(safest)} is the least exploitable."
    )

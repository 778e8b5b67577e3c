"""Four methods on three games: exploitability against the work done."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from ttt_core.support.estimates import Estimate
from ttt_core.support.parallel import Progress, in_parallel
from ttt_core.support.streams import seeds_from
from ttt_core.support.wording import capitalised, listed, roughly
from ttt_lab.plots.bands import curve
from ttt_lab.plots.style import new_figure
from ttt_studies.hidden.catalogue import load
from ttt_studies.hidden.cfr import CFRPlus, MonteCarloCFR
from ttt_studies.hidden.experiments import runs
from ttt_studies.hidden.experiments.runs import LEARNERS, Job, over_seeds, small, table_of
from ttt_studies.hidden.games import Game
from ttt_studies.hidden.judge import exploitability
from ttt_studies.hidden.policies import Policy
from ttt_studies.hidden.settings import BluffingSettings, BluffingStudy

GAMES = {"Kuhn poker": "kuhn", "Leduc poker": "leduc", "phantom tic-tac-toe": "phantom X4 O0 X8"}
DQN, NFSP = LEARNERS
PLUS, SAMPLED = "CFR+", "Monte Carlo CFR"
SAMPLED_PER_FULL = 50  # iterations
PHANTOM_SHARE = 3  # its games take about this many times the moves, so it gets fewer
STAGES = 8


class Course(NamedTuple):
    work: list[float]  # the mean over the seeds
    exploitability: list[Estimate]


class Methods:
    def __init__(self, settings: BluffingSettings, options: BluffingStudy) -> None:
        table_of(settings, BluffingSettings, "bluffing")
        self._options = table_of(options, BluffingStudy, "bluffing_study")
        games = {title: load(name) for title, name in GAMES.items()}
        jobs = {
            (title, label): runs.repeated(
                Job(game, method, settings, STAGES, measure=_grade),
                options.seeds,
                options.games // (PHANTOM_SHARE if "phantom" in title else 1),
            )
            for title, game in games.items()
            for label, method in LEARNERS.items()
        }
        trained = iter(runs.train_all([job for each in jobs.values() for job in each]))
        self.courses: dict[str, dict[str, Course]] = {title: {} for title in games}
        for title, label in jobs:
            self.courses[title][label] = _course(
                [
                    [(stage.moves, stage.measured) for stage in next(trained)]
                    for _ in range(options.seeds)
                ]
            )
        for title, game in games.items():
            self.courses[title] |= _solvers(game, settings.seed, options)

    def table(self) -> pd.DataFrame:
        return pd.DataFrame(
            {"Method": label}
            | {
                capitalised(title.split()[0]): courses[label].exploitability[-1].spelled(small)
                for title, courses in self.courses.items()
            }
            for label in (DQN, NFSP, SAMPLED, PLUS)
        )

    def plot(self) -> Figure:
        figure = new_figure(2.9)
        panels = figure.subplots(1, len(self.courses), sharey=True)
        for axes, (title, courses) in zip(panels, self.courses.items(), strict=True):
            for look, (label, course) in enumerate(courses.items()):
                curve(axes, *course, look, label if axes is panels[0] else None)
            axes.set(
                xscale="log", yscale="log", title=capitalised(title), xlabel="Histories visited"
            )
            axes.minorticks_off()
        panels[0].set_ylabel("Exploitability")
        figure.legend(loc="outside lower center", ncols=4)
        return figure

    def explain(self) -> str:
        options = self._options
        return (
            f"Each learner plays {options.games:,} hands of each poker game, and "
            f"{options.games // PHANTOM_SHARE:,} of the longer phantom games. CFR+ makes "
            f"{options.iterations:,} iterations, and Monte Carlo CFR "
            f"{SAMPLED_PER_FULL * options.iterations:,}. CFR+ has no luck in it; the others are "
            f"run on {options.seeds} seeds."
        )

    def verdict(self) -> str:
        lines = []
        for title, courses in self.courses.items():
            dqn, nfsp = courses[DQN].exploitability, courses[NFSP].exploitability
            fall = dqn[-1].versus(
                dqn[0], "clearly below", "not clearly different from", "clearly above"
            )
            rivals = [
                _catching_up(label, courses[label], courses[NFSP]) for label in (PLUS, SAMPLED)
            ]
            lines.append(
                f"- **{capitalised(title)}.** Double DQN ends at {small(dqn[-1].value)}, which is "
                f"{fall} the {small(dqn[0].value)} of its first stage. NFSP goes from "
                f"{small(nfsp[0].value)} to {small(nfsp[-1].value)}, in "
                f"{roughly(courses[NFSP].work[-1]):,} visits. {rivals[0]}, and {rivals[1]}."
            )
        return "\n".join(lines)

    def summary(self) -> str:
        groups: dict[str, list[str]] = {}
        for title, courses in self.courses.items():
            dqn, nfsp = (courses[label].exploitability[-1] for label in (DQN, NFSP))
            how = nfsp.versus(dqn, "clearly less", "not clearly more or less", "clearly more")
            groups.setdefault(how, []).append(
                f"{title} ({small(nfsp.value)} against {small(dqn.value)})"
            )
        claims = [
            f"{how} exploitable than Double DQN in {listed(games)}" for how, games in groups.items()
        ]
        return f"After the same games, NFSP is {'; it is '.join(claims)}."


def _grade(policy: Policy, _seed: int) -> float:
    return exploitability(policy.game, policy)


def _solvers(game: Game, first_seed: int, options: BluffingStudy) -> dict[str, Course]:
    def follow(seed: int | None, on_progress: Progress) -> list[tuple[int, float]]:
        solver = CFRPlus(game) if seed is None else MonteCarloCFR(game, seed)
        scale, points = 1 if seed is None else SAMPLED_PER_FULL, []
        for stop in np.unique(np.geomspace(1, options.iterations, STAGES + 2).round().astype(int)):
            solver.run(scale * int(stop), on_progress)
            points.append((solver.visits, exploitability(game, solver.policy)))
        return points

    seeds = [None, *seeds_from(first_seed, options.seeds)]
    whole, *sampled = in_parallel(follow, seeds, "runs", "sharedmem")
    return {SAMPLED: _course(sampled), PLUS: _course([whole])}


def _course(points: Sequence[Sequence[tuple[int, float]]]) -> Course:
    """From `points[seed][stage]`, each the work so far and the exploitability."""
    work, grades = np.array(points).transpose(2, 0, 1)
    return Course(work.mean(axis=0).tolist(), over_seeds(grades.tolist()))


def _catching_up(label: str, course: Course, goal: Course) -> str:
    """When a solver is first as good as the other course is at its end."""
    work, grades = np.log(course.work), np.log([max(e.value, 1e-12) for e in course.exploitability])
    level = np.log(max(goal.exploitability[-1].value, 1e-12))
    if grades.min() > level:
        return f"{label} does not get that low in its {roughly(course.work[-1]):,}"
    if not (stage := int(np.argmax(grades <= level))):
        return f"{label} is that low within {roughly(course.work[0]):,}"
    visits = np.exp(np.interp(level, grades[[stage, stage - 1]], work[[stage, stage - 1]]))
    return f"{label} gets that low in about {roughly(visits):,}"

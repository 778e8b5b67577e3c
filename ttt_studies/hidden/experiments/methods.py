"""Four methods on three games: exploitability against the work done."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from ttt_core.support.errors import choose
from ttt_lab.notebook.seeds import Comparison, over_seeds
from ttt_lab.notebook.verdicts import contrast
from ttt_lab.plots.bands import curve
from ttt_lab.plots.style import GREY, in_our_style, new_figure
from ttt_lab.support.estimates import Estimate, means
from ttt_lab.support.seeds import seeds_from
from ttt_lab.support.wording import capitalised, grouped, listed, roughly
from ttt_studies.hidden.catalogue import load
from ttt_studies.hidden.cfr import CFRPlus, MonteCarloCFR
from ttt_studies.hidden.experiments.runs import EXPLOITABLE, LEARNERS, Job, small, table_of
from ttt_studies.hidden.games import Game
from ttt_studies.hidden.judge import exploitability
from ttt_studies.hidden.policies import Policy, uniform
from ttt_studies.hidden.settings import BluffingSettings, BluffingStudy

GAMES = {"Kuhn poker": "kuhn", "Leduc poker": "leduc", "phantom tic-tac-toe": "phantom X4 O0 X8"}
DQN, NFSP = LEARNERS
PLUS, SAMPLED, RANDOM = "CFR+", "Monte Carlo CFR", "Random play"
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
        hands = {x: options.games // (PHANTOM_SHARE if "phantom" in x else 1) for x in games}
        jobs = {
            f"{label} on {title}": Job(game, method, settings, hands[title], STAGES, measure=_grade)
            for title, game in games.items()
            for label, method in LEARNERS.items()
        }
        trained = over_seeds(Job.history, jobs, options.seeds)
        self.courses = {
            title: {label: _course(trained, f"{label} on {title}") for label in LEARNERS}
            | _solvers(game, settings.seed, options)
            for title, game in games.items()
        }
        self._random = {title: exploitability(game, uniform(game)) for title, game in games.items()}

    def final(self, method: str, game: str) -> Estimate:
        """The exploitability at the end, by the names in the text, such as "Leduc poker"."""
        return choose(choose(self.courses, game, "game"), method, "method").exploitability[-1]

    def table(self) -> pd.DataFrame:
        labels = (DQN, NFSP, SAMPLED, PLUS)
        columns = {"Method": [*labels, RANDOM]}
        for title, courses in self.courses.items():
            ends = [courses[label].exploitability[-1] for label in labels]
            cells = [end.formatted(small) for end in ends]
            columns[capitalised(title.split()[0])] = [*cells, small(self._random[title])]
        return pd.DataFrame(columns)

    @in_our_style
    def plot(self) -> Figure:
        figure = new_figure(2.9)
        panels = figure.subplots(1, len(self.courses), sharey=True)
        for axes, (title, courses) in zip(panels, self.courses.items(), strict=True):
            for look, (label, course) in enumerate(courses.items()):
                curve(axes, *course, look, label if axes is panels[0] else None)
            name = RANDOM if axes is panels[0] else None
            axes.axhline(self._random[title], color=GREY, linewidth=0.6, label=name, zorder=0)
            axes.set(
                xscale="log", yscale="log", title=capitalised(title), xlabel="Histories visited"
            )
            axes.minorticks_off()
        panels[0].set_ylabel("Exploitability")
        figure.legend(loc="outside lower center", ncols=5)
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
        return verdict(self.courses, self._random)

    def summary(self) -> str:
        return summary(self.courses)


def verdict(games: Mapping[str, Mapping[str, Course]], random: Mapping[str, float]) -> str:
    """`random` is the exploitability of random play, which is the yardstick."""
    lines = []
    for title, courses in games.items():
        dqn, nfsp = courses[DQN].exploitability, courses[NFSP].exploitability
        standing = contrast(dqn[-1], random[title], small, comparisons=len(games))
        rivals = [_catching_up(label, courses[label], courses[NFSP]) for label in (PLUS, SAMPLED)]
        lines.append(
            f"- **{capitalised(title)}.** Next to random play's, Double DQN's final "
            f"exploitability is {standing}. NFSP goes from "
            f"{small(nfsp[0].value)} to {small(nfsp[-1].value)}, in "
            f"{roughly(courses[NFSP].work[-1]):,} visits. {rivals[0]}, and {rivals[1]}."
        )
    return "\n".join(lines)


def summary(games: Mapping[str, Mapping[str, Course]]) -> str:
    found = []
    for title, courses in games.items():
        dqn, nfsp = (courses[label].exploitability[-1] for label in (DQN, NFSP))
        how = nfsp.versus(dqn, *EXPLOITABLE, comparisons=len(games))
        found.append((how, f"{title} ({small(nfsp.value)} against {small(dqn.value)})"))
    claims = [f"{k} Double DQN in {listed(v)}" for k, v in grouped(found).items()]
    return f"After the same games, NFSP is {'; it is '.join(claims)}."


def _grade(policy: Policy, _seed: int) -> float:
    return exploitability(policy.game, policy)


def _solvers(game: Game, first_seed: int, options: BluffingStudy) -> dict[str, Course]:
    def follow(name: str, seed: int) -> pd.DataFrame:
        solver = CFRPlus(game) if name == PLUS else MonteCarloCFR(game, seed)
        scale, points = 1 if name == PLUS else SAMPLED_PER_FULL, []
        for stop in np.unique(np.geomspace(1, options.iterations, STAGES + 2).round().astype(int)):
            solver.run(scale * int(stop))
            points.append((solver.visits, exploitability(game, solver.policy)))
        return pd.DataFrame(points, columns=["moves", "measured"])

    whole, seeds = follow(PLUS, 0), seeds_from(first_seed, options.seeds)
    sampled = over_seeds(follow, {SAMPLED: SAMPLED}, seeds, workers="threads")
    exact = Course(whole["moves"].astype(float).tolist(), means([whole["measured"]]))
    return {SAMPLED: _course(sampled, SAMPLED), PLUS: exact}


def _course(runs: Comparison, label: str) -> Course:
    work = np.mean([run["moves"] for run in runs.histories(label)], axis=0)
    return Course(work.tolist(), runs.curve(label, "measured"))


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

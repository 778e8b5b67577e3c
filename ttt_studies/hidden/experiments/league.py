"""All the agents against each other, and each learner against its earlier selves."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np
import pandas as pd
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from ttt_core.support.errors import InputError
from ttt_core.support.estimates import Estimate
from ttt_core.support.parallel import in_parallel
from ttt_core.support.wording import count, listed
from ttt_lab.plots.style import BLUE, ORANGE, new_figure
from ttt_studies.hidden.duel.matches import match
from ttt_studies.hidden.duel.rule_based import rule_based
from ttt_studies.hidden.experiments.runs import LEARNERS, Job, percent, table_of, train_all
from ttt_studies.hidden.games import Game
from ttt_studies.hidden.networks import Network
from ttt_studies.hidden.policies import Policy, uniform
from ttt_studies.hidden.settings import DuelSettings, DuelStudy

DQN, NFSP = LEARNERS
RANDOM, RULES, IMITATION, WARM = "Random", "Rule-based", "Imitation", "NFSP from imitation"
GENERATIONS = 5
EVEN = Estimate(0.5, 0.5, 0.5)


class League:
    """One run of each learner at full length. `agents` has the six players by name."""

    def __init__(
        self, game: Game, settings: DuelSettings, options: DuelStudy, imitation: Network
    ) -> None:
        self._game, self._settings = game, table_of(settings, DuelSettings, "duel")
        self.match_games = table_of(options, DuelStudy, "duel_study").match_games
        self.agents = {RANDOM: uniform(game), RULES: rule_based(game), IMITATION: imitation}
        starts = {DQN: None, NFSP: None, WARM: imitation}
        jobs = [
            Job(game, LEARNERS.get(name, LEARNERS[NFSP]), settings, GENERATIONS, start)
            for name, start in starts.items()
        ]
        self.generations = {
            name: [stage.policy for stage in stages]
            for name, stages in zip(starts, train_all(jobs), strict=True)
        }
        self.agents |= {name: stages[-1] for name, stages in self.generations.items()}
        self._scores: dict[tuple[str, str], Estimate] = {}
        names = list(combinations(self.agents, 2))
        pairs = [(self.agents[one], self.agents[other]) for one, other in names]
        youngest = self.generations[WARM][0], self.generations[NFSP][0]
        self._head_start, *scores = self.scores([youngest, *pairs])
        for (one, other), score in zip(names, scores, strict=True):
            self._scores[one, other] = score
            self._scores[other, one] = Estimate(1 - score.value, 1 - score.high, 1 - score.low)

    def scores(self, pairs: Sequence[tuple[Policy, Policy]]) -> list[Estimate]:
        game, games, seed = self._game, self.match_games, self._settings.seed
        return in_parallel(
            lambda pair, _: match(game, pair[0], pair[1], games, seed),
            pairs,
            "matches",
            "processes",
        )

    def table(self) -> pd.DataFrame:
        """Each row's score against each column, in percent, with its interval's longer arm."""
        return pd.DataFrame(
            {"Agent": f"{row}. {one}"}
            | {
                str(column): "–" if one == other else _plus_minus(self._scores[one, other])
                for column, other in enumerate(self.agents, 1)
            }
            for row, one in enumerate(self.agents, 1)
        )

    def explain(self) -> str:
        settings = self._settings
        return (
            f"Double DQN and both kinds of NFSP now get one run each, of {settings.games:,} games "
            f"against themselves, with the {'shaped' if settings.shaping else 'plain'} reward. "
            f"Each pair of agents then plays {self.match_games:,} games."
        )

    def verdict(self) -> str:
        groups: dict[str, list[str]] = {}
        for name in (IMITATION, *self.generations):
            score = self._scores[name, RULES]
            groups.setdefault(_standing(score), []).append(f"{said(name)} ({percent(score.value)})")
        learned = "; ".join(
            f"{listed(names)} {'are' if len(names) > 1 else 'is'} {how}"
            for how, names in groups.items()
        )
        early, late = self._head_start, self._scores[WARM, NFSP]
        return (
            f"The rule-based agent scores {percent(self._scores[RULES, RANDOM].value)} against "
            f"random play. Against the rule-based agent, {learned}. Against NFSP from scratch, "
            f"NFSP from imitation is {_standing(early)} after {self.generations[WARM][0].games:,} "
            f"games ({percent(early.value)}), and {_standing(late)} at the end "
            f"({percent(late.value)})."
        )

    def summary(self) -> str:
        best = max((IMITATION, *self.generations), key=lambda name: self._scores[name, RULES].value)
        return (
            f"Against a rule-based agent that takes {percent(self._scores[RULES, RANDOM].value)} "
            f"from random play, the best score of a learned one is "
            f"{self._scores[best, RULES].spelled(percent)}, by {said(best)}."
        )


class Generations:
    """Every stage of each run of a league against every earlier one."""

    def __init__(self, league: League) -> None:
        if not isinstance(league, League):
            raise InputError(f"Generations takes a League, not {type(league).__name__}.")
        self._games = [policy.games for policy in league.generations[DQN]]
        pairs, self._scores = [(b, a) for a, b in combinations(range(len(self._games)), 2)], {}
        for name, stages in league.generations.items():
            scores = league.scores([(stages[late], stages[early]) for late, early in pairs])
            self._scores[name] = dict(zip(pairs, scores, strict=True))

    def plot(self) -> Figure:
        figure, size = new_figure(2.2), len(self._games) - 1
        panels = figure.subplots(1, len(self._scores), sharey=True)
        for axes, (name, scores) in zip(panels, self._scores.items(), strict=True):
            for (late, early), score in scores.items():
                lead, weight = (
                    score.value - 0.5,
                    "bold" if score.clearly_differs(EVEN) else "normal",
                )
                tint = to_rgba(BLUE if lead > 0 else ORANGE, 1.2 * abs(lead))
                axes.add_patch(Rectangle((early + 0.5, late + 0.5), 1, 1, fc=tint))
                text = f"{100 * score.value:.0f}"
                axes.text(
                    early + 1, late + 1, text, ha="center", va="center_baseline", weight=weight
                )
            axes.set(title=name, xlabel="Earlier generation", xticks=range(1, size + 1))
            axes.set(xlim=(0.5, max(1, size) + 0.5), ylim=(max(1, size) + 1.5, 1.5))
            axes.tick_params(length=0)
        panels[0].set(ylabel="Later generation", yticks=range(2, size + 2))
        return figure

    def explain(self) -> str:
        games = listed([f"{games:,}" for games in self._games])
        return f"A *generation* is a copy of a learner, which we take after {games} games."

    def verdict(self) -> str:
        if len(self._games) < 2:
            return "These runs are too short to have two generations."
        told = []
        for name, scores in self._scores.items():
            won, lost = self._clear(name)
            last = scores[len(self._games) - 1, len(self._games) - 2]
            told.append(
                f"- **{name}:** the later one clearly wins {won} of the "
                f"{count(len(scores), 'pairing')}, and clearly loses {lost or 'none'}. The last "
                f"scores {last.spelled(percent)} against the one before it."
            )
        return "\n".join(told)

    def summary(self) -> str:
        won, lost = np.sum([self._clear(name) for name in self._scores], axis=0)
        return (
            f"Later generations clearly beat earlier ones in {won} of "
            f"{count(sum(map(len, self._scores.values())), 'pairing')}, and clearly lose in "
            f"{lost or 'none'}."
        )

    def _clear(self, name: str) -> tuple[int, int]:
        results = [score.versus(EVEN, "lost", "", "won") for score in self._scores[name].values()]
        return results.count("won"), results.count("lost")


def _standing(score: Estimate) -> str:
    return score.versus(EVEN, "clearly behind", "not clearly ahead or behind", "clearly ahead")


def said(name: str) -> str:
    """An agent's name within a sentence."""
    agents = {
        RANDOM: "random play",
        RULES: "the rule-based agent",
        IMITATION: "the imitation network",
    }
    return agents.get(name, name)


def _plus_minus(score: Estimate) -> str:
    arm = max(score.high - score.value, score.value - score.low)
    return f"{100 * score.value:.1f}\u00a0±\u00a0{100 * arm:.1f}"

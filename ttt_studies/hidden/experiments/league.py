"""All the agents against each other."""

from collections.abc import Mapping, Sequence
from itertools import combinations

import pandas as pd

from ttt_core.support.parallel import in_parallel
from ttt_lab.notebook.facts import cross_table
from ttt_lab.support.estimates import Estimate
from ttt_lab.support.wording import grouped, listed
from ttt_studies.hidden.duel.matches import match
from ttt_studies.hidden.duel.rule_based import rule_based
from ttt_studies.hidden.experiments.runs import LEARNERS, Job, percent, table_of, train_once
from ttt_studies.hidden.games import Game
from ttt_studies.hidden.networks import Network
from ttt_studies.hidden.policies import Policy, uniform
from ttt_studies.hidden.settings import DuelSettings, DuelStudy

DQN, NFSP = LEARNERS
RANDOM, RULES, IMITATION, WARM = "Random", "Rule-based", "Imitation", "NFSP from imitation"
SAID = {RANDOM: "random play", RULES: "the rule-based agent", IMITATION: "the imitation network"}
GENERATIONS = 5
EVEN = 0.5
LEARNED = (IMITATION, DQN, NFSP, WARM)
Scores = Mapping[tuple[str, str], Estimate]  # the first one's against the second


class League:
    """One run of each learner at full length. `agents` has the six players by name."""

    def __init__(
        self, game: Game, settings: DuelSettings, options: DuelStudy, imitation: Network
    ) -> None:
        self._game, self._settings = game, table_of(settings, DuelSettings, "duel")
        self.match_games = table_of(options, DuelStudy, "duel_study").match_games
        self.agents = {RANDOM: uniform(game), RULES: rule_based(game), IMITATION: imitation}
        job = Job(game, LEARNERS[NFSP], settings, stages=GENERATIONS)
        jobs = [job._replace(method=LEARNERS[DQN]), job, job._replace(start=imitation)]
        self.generations = dict(zip((DQN, NFSP, WARM), train_once(jobs), strict=True))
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
            lambda two: match(game, *two, games, seed), pairs, "matches", "processes"
        )

    def table(self) -> pd.DataFrame:
        """Each row's score against each column, in percent, with its interval's longer arm."""
        return cross_table("Agent", list(self.agents), lambda *two: _plus_minus(self._scores[two]))

    def explain(self) -> str:
        settings = self._settings
        return (
            f"Double DQN and both kinds of NFSP now get one run each, of {settings.games:,} games "
            f"against themselves, with the {'shaped' if settings.shaping else 'plain'} reward. "
            f"Each pair of agents then plays {self.match_games:,} games."
        )

    def verdict(self) -> str:
        return verdict(self._scores, self._head_start, self.generations[WARM][0].games)

    def summary(self) -> str:
        return summary(self._scores)


def verdict(scores: Scores, early: Estimate, games: int) -> str:
    """`early` is the score of NFSP from imitation against NFSP, after so many games."""
    results = {said(name): scores[name, RULES] for name in LEARNED}
    groups = grouped(
        (_standing(v, len(results)), f"{k} ({percent(v.value)})") for k, v in results.items()
    )
    learned = "; ".join(
        f"{listed(names)} {'are' if len(names) > 1 else 'is'} {how}"
        for how, names in groups.items()
    )
    late = scores[WARM, NFSP]
    return (
        f"The rule-based agent scores {percent(scores[RULES, RANDOM].value)} against "
        f"random play. Against the rule-based agent, {learned}. Against NFSP from scratch, "
        f"NFSP from imitation is {_standing(early)} after {games:,} "
        f"games ({percent(early.value)}), and {_standing(late)} at the end "
        f"({percent(late.value)})."
    )


def summary(scores: Scores) -> str:
    best = max(LEARNED, key=lambda name: scores[name, RULES].value)
    return (
        f"Against a rule-based agent that takes {percent(scores[RULES, RANDOM].value)} "
        f"from random play, the best score of a learned one is "
        f"{percent(scores[best, RULES].value)}, by {said(best)}. Each was trained only once, so "
        "that ranks these agents and not their methods."
    )


def _standing(score: Estimate, comparisons: int = 1) -> str:
    phrases = ("clearly behind", "not clearly ahead or behind", "clearly ahead")
    return score.versus(EVEN, *phrases, comparisons=comparisons)


def said(name: str) -> str:
    """An agent's name within a sentence."""
    return SAID.get(name, name)


def _plus_minus(score: Estimate) -> str:
    arm = max(score.high - score.value, score.value - score.low)
    return f"{100 * score.value:.1f}\u00a0±\u00a0{100 * arm:.1f}"

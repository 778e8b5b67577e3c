"""Double DQN's self-play with the plain reward and with the shaped one."""

from dataclasses import replace

from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from ttt_core.support.wording import count
from ttt_lab.plots.style import GREY, new_figure
from ttt_studies.hidden.duel.matches import match
from ttt_studies.hidden.duel.rule_based import rule_based
from ttt_studies.hidden.experiments import runs
from ttt_studies.hidden.experiments.plots import draw_stages
from ttt_studies.hidden.experiments.runs import Job, over_seeds, percent, table_of
from ttt_studies.hidden.games import Game
from ttt_studies.hidden.networks import Network
from ttt_studies.hidden.settings import DuelSettings, DuelStudy
from ttt_studies.hidden.training import DOUBLE_DQN

PLAIN, SHAPED, STAGES = "Win or loss", "Shaped", 4


class Rewards:
    def __init__(self, game: Game, settings: DuelSettings, options: DuelStudy) -> None:
        self._shaping = table_of(settings, DuelSettings, "duel").shaping or 1.0
        self._options, rival = table_of(options, DuelStudy, "duel_study"), rule_based(game)
        self._scores = {}

        def measure(policy: Network, seed: int) -> float:
            return match(game, policy, rival, options.match_games, seed).value

        for label, shaping in ((PLAIN, 0.0), (SHAPED, self._shaping)):
            job = Job(game, DOUBLE_DQN, replace(settings, shaping=shaping), STAGES, measure=measure)
            trained = runs.train_all(runs.repeated(job, options.seeds, options.games))
            self._games = [stage.policy.games for stage in trained[0]]
            self._scores[label] = over_seeds([[stage.measured for stage in run] for run in trained])

    def plot(self) -> Figure:
        figure = new_figure(2.3)
        axes = figure.subplots()
        axes.axhline(0.5, color=GREY, linewidth=0.6)
        draw_stages(axes, self._games, self._scores, "Score against the rules")
        axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
        return figure

    def explain(self) -> str:
        options = self._options
        return (
            f"With each reward, Double DQN plays itself for {options.games:,} games, on "
            f"{options.seeds} seeds. The shaping has a weight of $\\lambda = {self._shaping:g}$. "
            f"Each stage is scored in {options.match_games:,} games against the rule-based agent, "
            "which the learner never meets in training."
        )

    def verdict(self) -> str:
        plain, shaped = self._scores.values()
        return " ".join(
            f"After {count(self._games[n], 'game')} the shaped reward is {self._standing(n)}, with "
            f"{percent(shaped[n].value)} against {percent(plain[n].value)}."
            for n in sorted({0, len(plain) - 1})
        )

    def summary(self) -> str:
        return f"A shaped reward ends {self._standing(-1)}."

    def _standing(self, stage: int) -> str:
        plain, shaped = (scores[stage] for scores in self._scores.values())
        how = shaped.versus(
            plain, "clearly behind", "not clearly ahead of or behind", "clearly ahead of"
        )
        return f"{how} the plain one"

"""Double DQN's self-play with the plain reward and with the shaped one."""

from collections.abc import Sequence
from dataclasses import replace

from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from ttt_lab.notebook.seeds import over_seeds
from ttt_lab.notebook.verdicts import contrast
from ttt_lab.plots.bands import draw_stages
from ttt_lab.plots.style import GREY, in_our_style, new_figure
from ttt_lab.support.estimates import Estimate
from ttt_lab.support.wording import count
from ttt_studies.hidden.duel.matches import match
from ttt_studies.hidden.duel.rule_based import rule_based
from ttt_studies.hidden.experiments.runs import Job, percent, table_of
from ttt_studies.hidden.games import Game
from ttt_studies.hidden.networks import Network
from ttt_studies.hidden.settings import DuelSettings, DuelStudy
from ttt_studies.hidden.training import DOUBLE_DQN

PLAIN, SHAPED, STAGES = "Win or loss", "Shaped", 4


class Rewards:
    def __init__(self, game: Game, settings: DuelSettings, options: DuelStudy) -> None:
        self._shaping = table_of(settings, DuelSettings, "duel").shaping or 1.0
        self._options, rival = table_of(options, DuelStudy, "duel_study"), rule_based(game)

        def measure(policy: Network, seed: int) -> float:
            return match(game, policy, rival, options.match_games, seed).value

        job = Job(game, DOUBLE_DQN, settings, options.games, STAGES, measure=measure)
        weights = {PLAIN: 0.0, SHAPED: self._shaping}
        jobs = {k: job._replace(settings=replace(settings, shaping=v)) for k, v in weights.items()}
        trained = over_seeds(Job.history, jobs, options.seeds)
        self._games = trained.histories(PLAIN)[0]["games"].tolist()
        self._scores = {label: trained.curve(label, "measured") for label in jobs}

    @in_our_style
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
        return verdict(self._games, *self._scores.values())

    def summary(self) -> str:
        plain, shaped = (each[-1] for each in self._scores.values())
        return f"With a shaped reward, the final score is {contrast(shaped, plain, percent)}."


def verdict(games: Sequence[int], plain: Sequence[Estimate], shaped: Sequence[Estimate]) -> str:
    return " ".join(
        f"After {count(games[n], 'game')} the score with the shaped reward is "
        f"{contrast(shaped[n], plain[n], percent)}."
        for n in sorted({0, len(plain) - 1})
    )

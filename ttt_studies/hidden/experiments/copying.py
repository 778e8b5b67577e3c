"""Imitating the rule-based agent, with rare actions weighed more or less."""

from collections.abc import Sequence

import pandas as pd

from ttt_lab.notebook.seeds import over_seeds
from ttt_lab.notebook.verdicts import contrast
from ttt_lab.support.estimates import Estimate
from ttt_lab.support.seeds import seeds_from
from ttt_lab.support.wording import count
from ttt_studies.hidden.duel.imitation import BALANCE, HELD_OUT, imitate
from ttt_studies.hidden.duel.matches import match
from ttt_studies.hidden.duel.records import record
from ttt_studies.hidden.duel.rule_based import rule_based
from ttt_studies.hidden.experiments.runs import percent, table_of
from ttt_studies.hidden.games import Game
from ttt_studies.hidden.settings import DuelSettings, DuelStudy

WEIGHTS = {0.0: "all moves alike", BALANCE: "by the square root", 1.0: "all actions alike"}
MEASURES = ("Accuracy", "Balanced accuracy", "Score against its teacher")


class Copying:
    """Each seed records games of its own. `policy` is the first seed's, with the usual weights."""

    def __init__(self, game: Game, settings: DuelSettings, options: DuelStudy) -> None:
        table_of(settings, DuelSettings, "duel")
        self._game, self._options = game, table_of(options, DuelStudy, "duel_study")
        teacher = rule_based(game)

        def learn(deck: Game, seed: int) -> pd.DataFrame:
            """A row for each way of weighing."""
            recording, rows = record(deck, teacher, teacher, options.recorded_games, seed), []
            for balance in WEIGHTS:
                pupil = imitate(recording, seed, balance=balance, hidden=settings.hidden)
                score = match(deck, pupil.policy, teacher, options.match_games, seed).value
                rows.append((pupil, pupil.accuracy, pupil.balanced_accuracy, score))
            return pd.DataFrame(rows, columns=["pupil", *MEASURES])

        runs = over_seeds(learn, {"imitation": game}, seeds_from(settings.seed, options.seeds))
        first = runs.histories("imitation")[0]["pupil"][list(WEIGHTS).index(BALANCE)]
        self.policy, self._counts = first.policy, first.counts
        columns = [runs.curve("imitation", name) for name in MEASURES]
        self._results = dict(zip(WEIGHTS, zip(*columns, strict=True), strict=True))

    def table(self) -> pd.DataFrame:
        return pd.DataFrame(
            {"Weights": WEIGHTS[balance]}
            | {name: e.formatted(percent) for name, e in zip(MEASURES, estimates, strict=True)}
            for balance, estimates in self._results.items()
        )

    def explain(self) -> str:
        counts, games = self._counts, self._options.recorded_games
        commonest = self._game.actions[counts.argmax()]
        return (
            f"For each of {self._options.seeds} seeds we record {games:,} games of the rule-based "
            f"agent against itself, and hold out every {HELD_OUT}th. The actions are far from "
            f"balanced. Among the first seed's {counts.sum():,} training moves, the commonest "
            f"({'ending the turn' if commonest == 'end' else 'a play'}) comes "
            f"{counts.max():,} times, and the rarest that is used at all only "
            f"{count(counts[counts > 0].min(), 'time')}."
        )

    def verdict(self) -> str:
        return verdict(*self._results.values())

    def summary(self) -> str:
        accuracy = percent(self._results[BALANCE][0].value)
        return f"An imitation network makes {accuracy} of the rule-based agent's held-out moves."


def verdict(plain: Sequence[Estimate], usual: Sequence[Estimate], even: Sequence[Estimate]) -> str:
    """From the estimates of the measures, for each way of weighing."""

    def effect(changed: Sequence[Estimate], n: int) -> str:
        standing = contrast(changed[n], plain[n], percent, comparisons=len(WEIGHTS) - 1)
        return f"the {MEASURES[n].lower()} is {standing}"

    return (
        f"Without weights the network makes {percent(plain[0].value)} of the held-out moves, "
        f"and its balanced accuracy is {percent(plain[1].value)}. Weighed by the square root, "
        f"{effect(usual, 0)}, and {effect(usual, 1)}. With all actions alike, "
        f"{effect(even, 0)}, and {effect(even, 1)}. The networks of the middle way "
        f"score {percent(usual[2].value)} against their teacher."
    )

"""`over_seeds`: the one way to compare set-ups over seeds. See docs/comparing.md."""

import math
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from copy import deepcopy
from dataclasses import replace
from itertools import islice
from numbers import Real
from typing import Any, TypeVar, cast

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from ttt_core.support.arrays import Floats
from ttt_core.support.errors import InputError, choose, expect
from ttt_core.support.parallel import Workers, in_parallel
from ttt_core.support.ranges import SEED
from ttt_core.support.rules import Rule, one_of, whole
from ttt_lab.notebook import verdicts
from ttt_lab.notebook.verdicts import Measure
from ttt_lab.plots.comparisons import plot_bands
from ttt_lab.support.errors import check_labelled
from ttt_lab.support.estimates import Estimate, Seeds, mean, means, median, share
from ttt_lab.support.seeds import SEEDS, seeds_from
from ttt_lab.support.wording import capitalised

Setup = TypeVar("Setup")
Measures = Mapping[str, Measure | str | Callable[[pd.DataFrame], float]]
Average = Callable[[Any, Seeds], Estimate]
AVERAGES: dict[str, tuple[Average, Rule]] = {  # and the values that each takes
    "mean": (mean, Rule("a finite number; a median also takes infinity", math.isfinite)),
    "median": (median, Rule("a number", lambda value: not math.isnan(value))),
    "share": (share, Rule("true or false", lambda value: value in (0, 1))),
}
SMOOTH = whole(1, 10**6)


def over_seeds(
    run: Callable[[Setup, int], Any],
    setups: Mapping[str, Setup],
    seeds: int | Iterable[int],
    measures: Measures | None = None,
    *,
    workers: Workers = "processes",
) -> "Comparison":
    """Call `run(setup, seed)` for each labelled set-up and seed, and compare their histories.

    Processes are the default, since runs in threads would share a global random generator.
    """
    expect(run, Callable, "over_seeds takes a function first")
    if not isinstance(setups, Mapping) or not setups:
        raise InputError('Give the set-ups as a dictionary, such as {"slow": 0.1, "fast": 0.7}.')
    labelled = {str(label): setup for label, setup in setups.items()}
    if len(labelled) < len(setups):
        raise InputError("Two set-ups have labels that read the same.")
    measures = None if measures is None else _named(measures)
    numbers = _seeds(seeds, labelled)

    def history(job: tuple[str, Any, int]) -> pd.DataFrame:
        """It names nothing of this module, or each worker would have to import all of the lab."""
        try:
            result = run(deepcopy(job[1]), job[2])  # so that no run inherits what another changed
            if isinstance(result := getattr(result, "history", result), Mapping):
                result = pd.DataFrame(result if any(map(np.ndim, result.values())) else [result])
        except Exception as error:
            error.add_note(f"That was in the run of {job[0] or 'a set-up'} with seed {job[2]}.")
            raise
        if not isinstance(result, pd.DataFrame) or result.empty:
            raise InputError(
                "A run has to return its history, as a DataFrame or a dictionary with at least one "
                f"row. With seed {job[2]}, {job[0]} gave {result!r:.60}."
            )
        return result.reset_index(drop=result.index.name in (None, *result)).rename(columns=str)

    jobs = [(label, setup, seed) for label, setup in labelled.items() for seed in numbers[label]]
    workers = one_of("processes", "threads", "serial").check("workers", workers)
    is_users = not str(getattr(run, "__module__", "")).startswith("ttt_")
    done = iter(
        in_parallel(
            history, jobs, "runs", "fresh" if is_users and workers == "processes" else workers
        )
    )
    histories = {label: [next(done) for _ in numbers[label]] for label in labelled}
    if is_users and all(each.equals(runs[0]) for runs in histories.values() for each in runs):
        warnings.warn("Every seed gave the same history. Does `run` use its seed?", stacklevel=2)
    return Comparison(histories, numbers, measures)


class Comparison:
    """Each set-up's histories, their seeds, and an estimate of each measure."""

    usual: Sequence[str] = ()  # the measures to show if none are named

    def __init__(
        self,
        histories: Mapping[str, Sequence[pd.DataFrame]],
        seeds: Mapping[str, Sequence[int]],
        measures: Measures | None = None,
    ) -> None:
        self._seeds = seeds
        self._histories, self._estimates = histories, dict[str, dict[str, Estimate]]()
        self.usual = self.usual or tuple(measures or ())
        columns = next(iter(histories.values()))[0].dtypes.items()
        self._measures = _named(measures or {str(k): _final(str(k), v) for k, v in columns})

    @property
    def labels(self) -> list[str]:
        return list(self._histories)

    def histories(self, label: str) -> list[pd.DataFrame]:
        """A set-up's runs, in the order of their seeds."""
        return list(choose(self._histories, str(label), "set-up"))

    def seeds(self, label: str) -> list[int]:
        return list(choose(self._seeds, str(label), "set-up"))

    def estimate(self, label: str, measure: str) -> Estimate:
        return choose(self._result(measure)[0], str(label), "set-up")

    def curve(self, label: str, column: str) -> list[Estimate]:
        """The mean of a column, row by row."""
        return means(self._stacked(label, column), self.seeds(label))

    def value(self, label: str, measure: str) -> str:
        """One estimate, spelled as in the table."""
        return self._result(measure)[1].format(self.estimate(label, measure).value)

    def table(self, *measures: str, heading: str = "Set-up") -> pd.DataFrame:
        """A row per set-up, with each estimate's 95% interval in brackets."""
        table = {heading: list(self._histories)}
        for estimates, how in self._results(measures):
            table[how.heading] = [each.formatted(how.format) for each in estimates.values()]
        return pd.DataFrame(table)

    def plot(self, column: str, *, along: str | None = None, smooth: int = 1) -> Figure:
        """A column's mean curves with their 95% bands, along another or else row by row."""
        curves = {label: self._stacked(label, column) for label in self._histories}
        places = [self._stacked(label, along).mean(axis=0) for label in curves if along]
        names = [capitalised(name.replace("_", " ")) for name in (along or "row", column)]
        return plot_bands(curves, places, *names, smooth=SMOOTH.check("smooth", smooth))

    def ranking(self, measure: str, *, brief: bool = False) -> str:
        """Sentences on the best set-up and those it clearly beats; if brief, only the worst."""
        return verdicts.ranking(*self._result(measure), brief=brief)

    def against(self, baseline: str, *measures: str) -> str:
        """Sentences on every clear difference from one of the set-ups."""
        self.histories(baseline)
        return verdicts.against(self._results(measures), str(baseline))

    def standings(self, baseline: str, measure: str) -> str:
        """Like `against` for one measure, but it also quotes the values that may be level."""
        self.histories(baseline)
        return verdicts.standings(*self._result(measure), str(baseline))

    def clearly(self, direction: str, measure: str, *, than: str) -> list[str]:
        """The set-ups that are clearly "higher" or "lower" than one of them."""
        self.histories(than)
        direction = one_of("higher", "lower").check("The direction", direction)
        return verdicts.clearly(*self._result(measure), direction, str(than))

    def _results(self, names: Sequence[str]) -> list[tuple[dict[str, Estimate], Measure]]:
        if not (names or self.usual):
            raise InputError(f"Name one or more of the measures: {', '.join(self._measures)}.")
        return list(map(self._result, names or self.usual))

    def _result(self, name: str) -> tuple[dict[str, Estimate], Measure]:
        """Worked out on first use, so that a slip in one measure costs none of the runs."""
        measure = choose(self._measures, name, "measure")
        if name not in self._estimates:
            self._estimates[name] = {
                label: _estimate(label, runs, self._seeds[label], measure)
                for label, runs in self._histories.items()
            }
        return self._estimates[name], measure

    def _stacked(self, label: str, column: str) -> Floats:
        """[seed, row]"""
        runs = [choose(cast(Any, history), column, "column") for history in self.histories(label)]
        if len(set(map(len, runs))) > 1:
            raise InputError(f"The runs of {label} differ in length, so they have no mean curve.")
        return np.array(runs, float)

    def __repr__(self) -> str:
        return self.table().to_string(index=False) if self.usual else "<runs over seeds>"


def _seeds(seeds: int | Iterable[int], setups: Mapping[str, object]) -> dict[str, list[int]]:
    """Those that are listed; or so many, counting up from a set-up's own `seed`, or else from 0."""
    if isinstance(seeds, Iterable):
        given = [SEED.check("A seed", seed) for seed in islice(seeds, 10_001)]
        if len(set(given)) < SEEDS.check("The number of seeds", len(given)):
            raise InputError("A seed is given twice, which would count one run as two.")
        return dict.fromkeys(setups, given)
    own = {label: getattr(setup, "seed", 0) for label, setup in setups.items()}
    count = SEEDS.check("seeds", seeds)
    return {k: seeds_from(int(v) if SEED.accepts(v) else 0, count) for k, v in own.items()}


def _final(column: str, kind: object) -> Measure:
    words, average = f"final {column.replace('_', ' ')}", "share" if kind == np.bool_ else "mean"
    return Measure(column, heading=capitalised(words), noun=f"the {words}", average=average)


def _named(measures: Measures) -> dict[str, Measure]:
    """Each as a Measure, with a heading and a noun."""
    check_labelled(measures, Measure, str, Callable)  # type: ignore[arg-type]
    named = {}
    for name, given in measures.items():
        measure = given if isinstance(given, Measure) else Measure(given)
        choose(AVERAGES, measure.average, "average")
        expect(measure.format, Callable, 'format must be a function, such as "{:.2f}".format')
        words = str(name).replace("_", " ")
        heading, noun = measure.heading or capitalised(words), measure.noun or f"the {words}"
        named[name] = replace(measure, heading=heading, noun=noun)
    return named


def _estimate(label: str, histories: Sequence[Any], seeds: Seeds, measure: Measure) -> Estimate:
    (average, rule), of, values = AVERAGES[measure.average], measure.of, []
    for number, run in enumerate(histories, 1):
        value = of(run) if callable(of) else choose(run, of, "column").iloc[-1]
        if not isinstance(value, Real | np.bool_) or not rule.accepts(value):
            found = f"In run {number} of {label}, {measure.noun} is {value!s:.40}."
            raise InputError(f"{found} It must be {rule.allowed}.")
        values.append(value)
    return average(np.array(values, float), seeds)

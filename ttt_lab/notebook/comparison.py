"""Comparing matrices and networks over seeds, and the report's figures of the result."""

from collections.abc import Mapping

from matplotlib.figure import Figure

from ttt_core.learning.network_settings import AnySettings, NetworkSettings
from ttt_core.learning.settings import Settings, game_of
from ttt_core.support.errors import InputError, expect
from ttt_core.support.ranges import check_size
from ttt_lab.notebook.ready_measures import NETWORK_MEASURES, measures
from ttt_lab.notebook.runs import histories
from ttt_lab.notebook.seeds import SMOOTH, Comparison
from ttt_lab.plots import comparisons
from ttt_lab.support.errors import check_labelled
from ttt_lab.support.seeds import SEEDS, seeds_from

MAIN_MEASURES = ("speed", "score", "sound")


def compare(setups: Mapping[str, AnySettings], seeds: int) -> Comparison:
    """What `over_seeds` gives with the ready measures, from training runs that are kept on disk."""
    check_labelled(setups, Settings, NetworkSettings)
    seeds = SEEDS.check("seeds", seeds)
    for settings in setups.values():
        check_size(seeds * (settings.epochs + 1))
    labelled = {str(label): settings for label, settings in setups.items()}
    game, *other_games = dict.fromkeys(map(game_of, setups.values()))
    if other_games:
        raise InputError(
            "These set-ups play different games, which have different goals. "
            "Compare them with nb.over_seeds, on measures of your choice."
        )
    # Only the built-in network's history has the overestimate.
    are_networks = all(isinstance(x, NetworkSettings) and not x.learner for x in setups.values())
    comparison = Comparison(
        dict(zip(labelled, histories(list(labelled.values()), seeds), strict=True)),
        {label: seeds_from(settings.seed, seeds) for label, settings in labelled.items()},
        measures(game) | NETWORK_MEASURES if are_networks else measures(game),
    )
    comparison.usual = MAIN_MEASURES
    return comparison


def plot_curves(comparison: Comparison, measure: str = "score", *, smooth: int = 1) -> Figure:
    """The mean curves of the "score" or the "overestimate", over `smooth` epochs at a time."""
    expect(comparison, Comparison, "Give a result of nb.compare or nb.over_seeds")
    if measure not in ("score", "overestimate"):
        raise InputError(f'There are curves of "score" and "overestimate", not {measure!r}.')
    draw = comparisons.plot_curves if measure == "score" else comparisons.plot_overestimates
    column = "expected_score" if measure == "score" else measure
    curves = {label: comparison._stacked(label, column) for label in comparison._histories}
    return draw(curves, SMOOTH.check("smooth", smooth))


def plot_measures(groups: Mapping[str, Comparison]) -> Figure:
    """Speed, score and share of sound agents, for labelled comparisons of the same set-ups."""
    if not isinstance(groups, Mapping) or {type(each) for each in groups.values()} != {Comparison}:
        raise InputError('Give a dictionary such as {"my label": a result of nb.compare}.')
    results: dict[str, dict[str, comparisons.Outcome]] = {group: {} for group in groups}
    for group, each in groups.items():
        for label, runs in each._histories.items():
            estimates = {name: each.estimate(label, name) for name in MAIN_MEASURES}
            results[group][label] = runs[0]["games"].iloc[-1], estimates
    headings = {name: each._measures[name].heading for name in MAIN_MEASURES}
    return comparisons.plot_measures(results, headings)

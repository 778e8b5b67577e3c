"""The intervals of differences: worked examples, and their coverage and power by simulation."""

import copy
import math
import pickle
from functools import partial

import numpy as np
import pytest

import ttt_core as ttt
from ttt_core import notebook as nb
from ttt_lab.notebook.verdicts import clearly, ranking
from ttt_lab.support.estimates import mean, median, share
from ttt_lab.support.intervals import student

TRIALS = 400  # a true rate of 95% then comes out above 91.5%, but for one seed in a thousand


def pool(kind, rng, gain=0.0):
    """The results of two set-ups on 20,000 seeds. Each seed's luck is partly shared."""
    luck = math.sqrt(0.5) * (rng.normal(size=20_000) + rng.normal(size=(2, 20_000)))
    luck[0] += gain
    return {
        "normal": luck,
        "scores": 0.978 - 0.001 * np.exp(-luck).round(),  # ties at a ceiling, and a few bad runs
        "games": np.where(luck > 1.6, math.inf, 4000 * np.exp(luck / 3)),  # some never get there
        "flags": luck > -0.3,
    }[kind]


AVERAGES = {"normal": mean, "scores": mean, "games": median, "flags": share}


def differences(kind, n, gain, *, paired=True, seed=0):
    """The true difference, and its estimate in each of many experiments with n seeds."""
    rng, average = np.random.default_rng(seed), AVERAGES[kind]
    one, other = pool(kind, rng, gain)
    centre = np.median if kind == "games" else np.mean
    found = []
    for mine, theirs in rng.integers(len(one), size=(TRIALS, 2, n)):
        theirs = mine if paired else theirs
        found.append(average(one[mine], mine).minus(average(other[theirs], theirs)))
    return centre(one) - centre(other), found


@pytest.mark.parametrize("kind", AVERAGES)
@pytest.mark.parametrize(("n", "paired"), [(6, True), (20, True), (6, False)])
def test_the_interval_covers_the_true_difference(kind, n, paired):
    truth, found = differences(kind, n, gain=0.5, paired=paired)
    assert np.mean([low <= truth <= high for _, low, high in found]) > 0.915


@pytest.mark.parametrize(
    ("kind", "n", "gain", "least"),
    [
        ("normal", 6, 1.5, 0.75),
        ("normal", 20, 0.7, 0.75),
        ("scores", 20, 1.0, 0.75),
        ("games", 20, -1.2, 0.75),
        ("flags", 20, -1.2, 0.75),
    ],
)
def test_a_real_difference_is_usually_clear(kind, n, gain, least):
    _, found = differences(kind, n, gain)
    assert np.mean([low > 0 if gain > 0 else high < 0 for _, low, high in found]) > least


@pytest.mark.parametrize(("kind", "n"), [("normal", 6), ("scores", 6), ("games", 6), ("flags", 20)])
def test_among_five_equal_set_ups_any_clear_difference_is_rare(kind, n):
    rng, measure, trials = np.random.default_rng(0), nb.Measure("x", noun="it"), 250
    results, ranked, held = pool(kind, rng)[0], 0, 0
    for runs in rng.choice(results, size=(trials, 5, n)):
        estimates = {str(k): AVERAGES[kind](run, range(n)) for k, run in enumerate(runs)}
        ranked += "clearly" in ranking(estimates, measure)
        held += any(clearly(estimates, measure, way, "0") for way in ("lower", "higher"))
    assert ranked / trials < 0.085 and held / trials < 0.085


@pytest.mark.parametrize("first_seed_of_eight", [0, 8])  # 8 wins in common, or only 7
def test_15_of_16_is_clearly_more_than_8_of_16(first_seed_of_eight):
    def run(wins, seed):
        return {"won": seed in wins}

    setups = {"a": range(15), "b": range(first_seed_of_eight, first_seed_of_eight + 8)}
    study = nb.over_seeds(run, setups, 16, workers="serial")
    assert study.clearly("higher", "won", than="b") == ["a"]
    assert "clearly lower with b" in study.ranking("won")
    assert nb.contrast(*(study.estimate(x, "won") for x in "ab")).startswith("clearly higher")


def test_newcombes_interval_by_hand():
    # Wilson gives 0.717 to 0.989, and 0.280 to 0.720. So the arms are √(0.221² + 0.220²) and
    # √(0.051² + 0.220²).
    found = share(np.arange(16) < 15).minus(share(np.arange(16) < 8))
    assert found == pytest.approx((0.4375, 0.126, 0.663), abs=1e-3)


def test_students_t_agrees_with_the_tables():
    found = [student(2), student(6), student(6, 0.0025), student(21), student(10_000)]
    assert found == pytest.approx([12.706, 2.571, 4.773, 2.086, 1.960], abs=1e-3)


def test_set_ups_are_paired_by_their_seeds_and_only_then():
    def run(setup, seed):
        return {"x": 10 * (seed % 6) + setup.epochs + seed % 2 / 10 * setup.epochs}

    setups = {
        "base": ttt.Settings(epochs=0),
        "same seeds": ttt.Settings(epochs=1),
        "other seeds": ttt.Settings(epochs=1, seed=6),
    }
    study = nb.over_seeds(run, setups, 6, workers="serial")
    assert study.clearly("higher", "x", than="base") == ["same seeds"]
    backwards = nb.over_seeds(run, setups, [5, 4, 3, 2, 1, 0], workers="serial")
    reach = 2.571 * np.std([1, 1.1] * 3, ddof=1) / math.sqrt(6)
    for ahead in (study.estimate("same seeds", "x"), backwards.curve("same seeds", "x")[0]):
        for kept in (ahead, copy.deepcopy(ahead), pickle.loads(pickle.dumps(ahead))):
            gain = kept.minus(study.estimate("base", "x"))
            assert gain == pytest.approx((1.05, 1.05 - reach, 1.05 + reach), abs=1e-4)


def test_compare_pairs_its_runs():
    twins = nb.compare({"a": ttt.Settings(epochs=1), "b": ttt.Settings(epochs=1)}, 6)
    a, b = (twins.estimate(label, "score") for label in "ab")
    assert a.low < a.high and a.minus(b) == (0, 0, 0)


def test_a_difference_can_itself_be_compared():
    gain = mean(np.array([1.0, 3, 2, 5, 4, 9]), range(6)).minus(mean(np.zeros(6), range(6)))
    assert gain.minus(0) == gain and gain.side(0) == 1 and gain.side(0, comparisons=20) == 0


def test_a_widened_difference_is_judged_by_the_interval_that_it_shows():
    one, other = mean(np.array([1.0, 3, 2, 5, 4, 9]), range(6)), mean(np.zeros(6), range(6))
    widened = one.minus(other, comparisons=20)
    assert widened.low < 0 and widened.side(0) == 0


def test_runs_that_never_get_there_are_clearly_slower_only_if_enough_of_them_are():
    quick, of = median(np.arange(1.0, 7), range(6)), partial(median, seeds=range(6))
    never, mostly = of(np.full(6, math.inf)), of(np.array([1, 2] + [math.inf] * 4))
    assert (never.side(quick), quick.side(never)) == (1, -1)
    assert mostly.side(quick) == never.side(mostly) == never.side(never) == 0
    assert not np.isnan([never.minus(never), mostly.minus(never), quick.minus(mostly)]).any()


def test_what_cannot_be_compared_is_named():
    estimate = mean(np.arange(6.0))
    with pytest.raises(ttt.InputError, match="with another, or with a number"):
        estimate.minus("a")
    with pytest.raises(ttt.InputError, match="comparisons"):
        estimate.minus(0, comparisons=0)

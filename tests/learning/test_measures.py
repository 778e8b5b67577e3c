import math

import numpy as np
import pandas as pd
import pytest

from ttt_lab.notebook.ready_measures import jitter, running, speed
from ttt_lab.support.estimates import Estimate, mean, median, share
from ttt_lab.support.wording import signed


def test_the_median_uses_the_binomial_ranks():
    assert median(np.arange(1.0, 101)) == (50.5, 40, 61)
    assert median(np.arange(1.0, 21)) == (10.5, 6, 15)
    assert median(np.array([1, 2, 3, 4, 5, math.inf])) == (3.5, 1, math.inf)


def test_wilsons_interval():
    assert share(np.arange(100) < 50) == pytest.approx((0.5, 0.4038, 0.5962), abs=1e-4)
    assert share(np.ones(20, bool)) == pytest.approx((1, 0.8389, 1), abs=1e-4)


def test_the_means_interval_covers_the_truth_about_95_times_in_100():
    estimates = [mean(sample) for sample in np.random.default_rng(1).normal(size=(300, 50))]
    assert 0.9 < np.mean([e.low < 0 < e.high for e in estimates]) < 0.98


def test_the_measures_of_one_run():
    scores = [0.5, 0.94, 0.96, 0.9, 0.9, 0.9, 0.9, 0.8, 0.7, 1.0]
    history = pd.DataFrame({"games": range(0, 1000, 100), "expected_score": scores})
    assert speed(history, 0.95) == pytest.approx(150) and speed(history[3:9], 0.95) == math.inf
    assert (jitter(history), running(history)) == pytest.approx((0.2, 7.06 / 8))


def test_wording_claims_only_clear_differences():
    low, wide, high = Estimate(1, -1, 2), Estimate(3, 1, 5), Estimate(6, 5.5, 7)
    assert [each.versus(wide, "<", "=", ">") for each in (low, high)] == ["=", ">"]
    assert low.versus(high, "<", "=", ">") == "<"
    point, open_ended = Estimate(2, 2, 2), Estimate(3, 1, math.inf)
    never = Estimate(*[math.inf] * 3)
    spelled = [each.formatted(signed) for each in (low, wide, point, open_ended, never)]
    assert spelled == ["1 (−1 to 2)", "3 (1–5)", "2", "3 (≥ 1)", "inf"]
    assert low.formatted(str) == "1 (-1 to 2)"


def test_the_interval_of_a_mean_of_six_nearly_keeps_its_promise():
    estimates = [mean(values) for values in np.random.default_rng(0).normal(size=(1000, 6))]
    assert 910 <= sum(low <= 0 <= high for _, low, high in estimates) <= 965

import numpy as np
import pytest

from activelearn.metrics import mean_interval, pair_accuracy


def test_an_interval_holds_the_true_mean_about_95_times_in_100():
    generator = np.random.default_rng(0)
    intervals = [mean_interval(generator.beta(0.6, 0.3, size=60)) for _ in range(1000)]
    assert 0.93 < np.mean([one.low <= 2 / 3 <= one.high for one in intervals]) < 0.97


def test_ten_problems_all_solved_do_not_prove_perfection():
    estimate = mean_interval([1] * 10)
    assert (estimate.low, estimate.high) == pytest.approx((0.7225, 1), abs=1e-4)


def test_repeating_a_problem_does_not_narrow_the_interval():
    values = [1, 0, 1, 1, 0, 1]
    repeated = mean_interval(values * 10, list(range(6)) * 10)
    assert repeated.low == pytest.approx(mean_interval(values).low)


def test_a_tied_pair_counts_half():
    assert pair_accuracy([0.9, 0.9, 0.5, 0.1], [0.1, 0.2, 0.5, 0.9]).value == 0.625

import numpy as np
import pytest

from activelearn.simulation.efficiency import efficiency, mean_difference

COSTS = np.array([100, 200, 400, 800])


def curves(worth=1.0, cost_each=1.0, slope=0.05, noise=0.0, seed=0):
    """Eight seeds of different luck, in which a label is `worth` that many uniform ones."""
    luck = np.linspace(-0.1, 0.1, 8)[:, None]
    quality = (
        0.3 + luck + slope * np.log(COSTS * worth) + np.random.default_rng(seed).normal(0, noise, (8, 4))
    )
    return np.stack([np.broadcast_to(COSTS * cost_each, quality.shape), quality], -1)


@pytest.mark.parametrize("worth", [0.5, 1, 2.6])
def test_a_known_shift_is_found_exactly_however_much_the_seeds_differ(worth):
    found = efficiency(curves(), curves(worth))
    assert (found.low, found.value, found.high) == pytest.approx((worth,) * 3)


def test_labels_that_cost_more_steps_save_less():
    assert efficiency(curves(), curves(worth=3, cost_each=1.5)).value == pytest.approx(2)


def test_the_interval_of_noisy_curves_holds_the_true_shift():
    found = efficiency(curves(noise=0.01, seed=1), curves(2, noise=0.01, seed=2))
    assert 1.5 < found.low < 2 < found.high < 2.7


@pytest.mark.parametrize("noise", [0, 0.02])
def test_curves_that_do_not_rise_give_no_figure(noise):
    assert efficiency(curves(slope=0, noise=noise), curves(slope=0, noise=noise, seed=1)) is None


def test_a_difference_is_taken_within_each_seed():
    found = mean_difference([0.5, 0.9, 0.7], [0.4, 0.8, 0.6])
    assert (found.low, found.value, found.high) == pytest.approx((0.1,) * 3)


def test_one_seed_gives_no_interval_and_so_no_figure():
    assert mean_difference([0.5], [0.4]) is None

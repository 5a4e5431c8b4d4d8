from collections import Counter
from math import ceil, nan

import msgspec
import numpy as np
import pytest

from activelearn.selection import STRATEGIES, Reason, Settings, doubt, steps_to_read
from tests.support.pools import make_pool, pick, random_pool


def by_the_rule(pool, size):
    """The default batch without its control, one solution at a time."""
    ranked = sorted(np.flatnonzero(~pool.is_validation), key=lambda row: -pool.scores[row])
    picks = {}
    for reason, goal in [(Reason.CONVINCING_WRONG, ceil(size * 4 / 5)), (Reason.CONVINCING, size)]:
        for cap in (2, size):
            for row in ranked:
                fits = pool.is_wrong[row] or reason is Reason.CONVINCING
                if (
                    fits
                    and len(picks) < goal
                    and (pool.problems[list(picks)] == pool.problems[row]).sum() < cap
                ):
                    picks.setdefault(row, reason)
    return picks


def with_chances(*chances):
    return [(1 - good, good / 4, 3 * good / 4) for good in chances]


@pytest.mark.parametrize(("problems", "size"), [(10, 50), (40, 17), (40, 150), (200, 60), (200, 1)])
def test_the_default_batch_follows_the_papers_rule(problems, size):
    pool = random_pool(300, problems, seed=size)
    picks = pick(pool, size)
    control = [id for id, reason in picks.items() if reason is Reason.CONTROL]
    assert len(control) == size // 10
    assert pool.is_validation[control].all()
    assert {id: picks[id] for id in picks.keys() - control} == by_the_rule(pool, size - len(control))


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_a_seed_fixes_the_batch_and_its_order(strategy):
    pool = random_pool(500, 100)
    first, again, other = (list(pick(pool, 50, strategy, seed).items()) for seed in (1, 1, 2))
    assert first == again != other


@pytest.mark.parametrize("strategy", STRATEGIES)
@pytest.mark.parametrize("size", [0, 1, 7])
def test_a_short_pool_is_taken_whole(strategy, size):
    assert sorted(pick(random_pool(size, 20), 30, strategy)) == list(range(size))


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_only_the_control_takes_validation_problems(strategy):
    pool = random_pool(500, 100)
    picks = pick(pool, 100, strategy, control_share=0.25)
    assert Counter(picks.values())[Reason.CONTROL] == 25
    assert all(pool.is_validation[id] == (reason is Reason.CONTROL) for id, reason in picks.items())


def test_the_control_is_scattered_through_the_batch():
    reasons = list(pick(random_pool(5000, 1000), 1000).values())
    assert 35 < reasons[:500].count(Reason.CONTROL) < 65


def test_the_wrong_share_is_a_setting():
    pool = make_pool([0.9, 0.8, 0.7, 0.3, 0.2, 0.1], wrong=[0, 0, 0, 1, 1, 1])
    assert sorted(pick(pool, 2, wrong_share=1)) == [3, 4]
    assert sorted(pick(pool, 2, wrong_share=0.5)) == [0, 3]
    assert sorted(pick(pool, 2, wrong_share=0)) == [0, 1]


def test_the_top_is_taken_over_all_under_a_cap_or_per_problem():
    pool = make_pool([0.9, 0.8, 0.7, 0.6, 0.5, 0.4, 0.1], problems=[1, 1, 1, 1, 2, 2, 3])
    assert sorted(pick(pool, 4, per_problem=None)) == [0, 1, 2, 3]
    assert sorted(pick(pool, 4)) == [0, 1, 4, 5]
    assert sorted(pick(pool, 4, top="per_problem")) == [0, 1, 4, 6]


def test_without_scores_mostly_wrong_answers_are_drawn_at_random():
    pool = make_pool([nan] * 100, wrong=np.arange(100) % 2)
    for strategy in ("convincing_wrong", "surprise", "uncertainty"):
        assert Counter(pick(pool, 10, strategy).values()) == {Reason.RANDOM_WRONG: 8, Reason.RANDOM: 2}


@pytest.mark.parametrize("strategy", ["convincing_wrong", "surprise"])
@pytest.mark.filterwarnings("error")
def test_an_unscored_solution_waits_while_others_have_scores(strategy):
    assert sorted(pick(make_pool([nan, -1, nan, 0.2]), 3, strategy)) == [1, 3]


@pytest.mark.parametrize("as_logits", [False, True])
def test_surprise_draws_in_proportion_to_the_distance_from_the_verdict(as_logits):
    # Wrong and trusted, wrong and caught, right and doubted, right and trusted, and with no verdict.
    chances, distances = np.array([0.8, 0.1, 0.4, 0.99, 0.3]), np.array([0.8, 0.1, 0.6, 0.01, 0.42])
    kinds = np.arange(100_000) % 5
    scores = np.log(chances / (1 - chances)) if as_logits else chances
    pool = make_pool(scores[kinds], wrong=kinds < 2, right=(kinds == 2) | (kinds == 3))
    picks = pick(pool, 3000, "surprise")
    assert set(picks.values()) == {Reason.SURPRISING}
    assert np.bincount(kinds[list(picks)]) / 3000 == pytest.approx(distances / distances.sum(), abs=0.02)


def test_surprise_per_minute_draws_quick_solutions_more_often():
    pool = make_pool([0.5] * 40_000, steps_to_read=[1, 7] * 20_000)
    picks = pick(pool, 1000, "surprise", per_minute=True)
    assert np.mean(np.array(list(picks)) % 2) == pytest.approx(0.2, abs=0.04)


def test_a_model_that_is_never_surprised_leaves_the_batch_to_chance():
    assert max(pick(make_pool([0.0] * 1000), 10, "surprise")) > 100


def test_uncertainty_picks_the_most_doubted_whatever_their_answers():
    pool = make_pool([0.5] * 4, wrong=[1, 0, 1, 1], doubts=[0.1, 0.9, nan, 0.5])
    assert pick(pool, 2, "uncertainty") == {1: Reason.UNCERTAIN, 3: Reason.UNCERTAIN}


def test_doubt_is_the_least_sure_step_up_to_the_first_predicted_error():
    assert doubt(with_chances(0.99, 0.7, 0.9)) == pytest.approx(0.6)
    assert doubt(with_chances(0.9, 0.05, 0.5)) == pytest.approx(0.2)
    assert doubt(with_chances(0.9, 0.45, 0.5)) == pytest.approx(0.9)
    assert doubt([]) == 0


def test_a_labeler_is_expected_to_stop_at_the_first_error():
    assert steps_to_read(with_chances(1, 0.5, 0, 1)) == 2.5


def test_a_mix_shares_the_batch_by_weight_under_one_cap():
    pool = random_pool(2000, 300)
    picks = pick(
        pool, 80, "mix", control_share=0, per_problem=1, mix={"uncertainty": 3, "convincing_wrong": 5}
    )
    assert Counter(picks.values()) == {
        Reason.UNCERTAIN: 30,
        Reason.CONVINCING_WRONG: 40,
        Reason.CONVINCING: 10,
    }
    assert len(set(pool.problems[list(picks)])) == 80


def test_a_mix_makes_up_what_one_strategy_cannot_fill():
    pool = make_pool([0.5] + [nan] * 9, doubts=[0.5] + [nan] * 9)
    picks = pick(pool, 6, "mix", mix={"uniform": 1, "uncertainty": 1})
    assert Counter(picks.values()) == {Reason.UNCERTAIN: 1, Reason.RANDOM: 5}


@pytest.mark.parametrize("scores", [[0.9, 0.8, 0.1], [-1, -1.2, -5]])
def test_per_minute_prefers_the_quicker_of_two_good_picks(scores):
    pool = make_pool(scores, doubts=[0.9, 0.8, 0.1], steps_to_read=[10, 3, 1])
    for strategy in ("convincing_wrong", "uncertainty"):
        assert list(pick(pool, 1, strategy)) == [0]
        assert list(pick(pool, 1, strategy, per_minute=True)) == [1]


@pytest.mark.parametrize(
    "given",
    [{"wrong_share": 1.5}, {"per_problem": 0}, {"mix": {"mix": 1}}, {"mix": {"uniform": 0}}, {"shares": 1}],
)
def test_settings_out_of_range_are_refused_by_name(given):
    with pytest.raises(msgspec.ValidationError, match=next(iter(given))):
        msgspec.convert(given, Settings)

import numpy as np
import pytest

from activelearn.gold import FALSE_ALARM, agrees, decline, needed_to_pass

MARK = 0.75


def tasks_until_paused(agreed):
    """Look after every miss, as the platform in effect does: agreeing never adds to the evidence."""
    misses = np.flatnonzero(~agreed) + 1
    return next((seen for seen in misses if decline(agreed[:seen].tolist(), MARK) is not None), None)


def pauses(accuracies, seeds):
    draws = (np.random.default_rng(seed).random(len(accuracies)) for seed in range(seeds))
    return [tasks_until_paused(draw < accuracies) for draw in draws]


@pytest.mark.parametrize(
    ("gold", "finish_reason", "first_error", "expected"),
    [
        ([2, 3], "found_error", 3, True),
        ([2, 3], "found_error", 1, False),
        ([0], "solution", None, False),
        ([], "solution", None, True),
        ([], "found_error", 0, False),
        ([], "give_up", None, False),
        ([], "bad_problem", None, False),
    ],
)
def test_an_answer_agrees_if_it_names_an_acceptable_first_error(gold, finish_reason, first_error, expected):
    assert agrees(gold, finish_reason, first_error) is expected


def test_the_pass_mark_is_rounded_up_to_whole_tasks():
    assert [needed_to_pass(30, 0.75), needed_to_pass(4, 0.75), needed_to_pass(25, 0.28)] == [23, 3, 7]


def test_under_two_percent_of_ninety_percent_labelers_are_paused_in_200_gold_tasks():
    paused = [when for when in pauses(np.full(200, 0.9), seeds=1000) if when]
    assert len(paused) < 20


def test_looking_again_and_again_rarely_pauses_someone_exactly_at_the_mark():
    paused = [when for when in pauses(np.full(200, MARK), seeds=300) if when]
    assert len(paused) <= FALSE_ALARM * 300


def test_a_long_good_record_does_not_hide_a_collapse():
    when = pauses(np.r_[np.full(100, 0.95), np.full(50, 0.2)], seeds=100)
    assert all(one and one > 100 for one in when)
    assert np.median(when) <= 120


def test_the_decline_is_dated_to_where_the_misses_begin():
    assert decline([True] * 40 + [False] * 12, MARK) == 40


def test_a_few_misses_are_not_enough():
    assert decline([], MARK) is None
    assert decline([False] * 4, MARK) is None

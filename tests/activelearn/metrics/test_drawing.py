import math
from collections import Counter
from itertools import combinations
from statistics import mean

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from activelearn.metrics import best_of_n, pass_at_n, vote_at_n

# (score, answer). Answer 0 is right, and -1 is none.
POOLS = st.lists(
    st.tuples(st.sampled_from([0.0, 0.25, 0.5, 1.0]), st.integers(-1, 2)), min_size=1, max_size=8
)


def by_brute_force(pool, size, pick):
    """`pick` gives the answers that tie for first place among those drawn."""
    draws = (
        [sample for sample in draw if sample[1] >= 0] for draw in combinations(pool, min(size, len(pool)))
    )
    return mean(mean(answer == 0 for answer in pick(draw)) if draw else 0 for draw in draws)


def top_scored(draw):
    return [answer for score, answer in draw if score == max(draw)[0]]


def most_voted(draw):
    tally = Counter()
    for weight, answer in draw:
        tally[answer] += weight
    return [answer for answer, votes in tally.items() if votes == max(tally.values())]


@given(POOLS)
def test_best_of_n_agrees_with_trying_every_draw(pool):
    sizes = range(1, 10)
    scores = [score if answer >= 0 else -math.inf for score, answer in pool]
    found = best_of_n(scores, [answer == 0 for _, answer in pool], sizes)
    assert found == pytest.approx([by_brute_force(pool, size, top_scored) for size in sizes])


@given(POOLS)
def test_votes_agree_with_trying_every_draw(pool):
    sizes = range(1, 10)
    weights, answers = np.array([score + 0.25 for score, _ in pool]), np.array([answer for _, answer in pool])
    for given_weights, counted in [(weights, weights), (None, np.ones(len(pool)))]:
        voters = list(zip(counted, answers.tolist(), strict=True))
        expected = [by_brute_force(voters, size, most_voted) for size in sizes]
        assert vote_at_n(answers, answers == 0, sizes, given_weights) == pytest.approx(expected)


def test_a_vote_over_a_large_pool_is_close_to_its_exact_value():
    answers = np.array([0] * 40 + [1] * 60)
    exact = sum(math.comb(40, k) * math.comb(60, 9 - k) for k in range(5, 10)) / math.comb(100, 9)
    assert vote_at_n(answers, answers == 0, [9]) == pytest.approx([exact], abs=0.04)


def test_an_answer_of_no_weight_still_beats_no_answer():
    assert vote_at_n([-1, 0], [False, True], [2], [0.9, 0.0]) == [1]


def test_pass_at_n_is_the_chance_that_any_draw_is_right():
    expected = [1 - math.comb(1857, size) / math.comb(1860, size) for size in (1, 100, 1860)]
    assert pass_at_n([True] * 3 + [False] * 1857, [1, 100, 1860]) == pytest.approx(expected)


def test_many_problems_at_once_give_what_each_gives_alone():
    generator = np.random.default_rng(0)
    scores, correct = generator.integers(2, size=(20, 5)), generator.integers(2, size=(20, 5))
    alone = [best_of_n(*problem, [1, 3]) for problem in zip(scores, correct, strict=True)]
    assert best_of_n(scores, correct, [1, 3]) == pytest.approx(np.array(alone))

"""Pools for selection, made from a few columns."""

import numpy as np

from activelearn.selection import STRATEGIES, Pool, Settings, select


def make_pool(scores, problems=None, wrong=True, validation=False, right=None, **columns):
    """A solution's id is its row. By default each has a problem of its own and a wrong answer."""
    size = len(scores)
    return Pool(
        ids=np.arange(size),
        problems=np.arange(size) if problems is None else np.array(problems),
        is_wrong=np.broadcast_to(np.array(wrong, bool), size),
        is_validation=np.broadcast_to(np.array(validation, bool), size),
        is_right=None if right is None else np.array(right, bool),
        scores=np.array(scores, float),
        **{name: np.array(column, float) for name, column in columns.items()},
    )


def random_pool(size, problems, seed=0):
    rng = np.random.default_rng(seed)
    of_problem = rng.integers(problems, size=size)
    return make_pool(
        rng.random(size).round(2),
        of_problem,
        wrong=rng.random(size) < 0.5,
        validation=of_problem % 10 == 9,
        doubts=rng.random(size),
        steps_to_read=rng.uniform(1, 12, size),
    )


def pick(pool, size, strategy="convincing_wrong", seed=0, steps_of=None, **settings):
    """Give each pick's reason by its id."""
    picks = select(pool, size, STRATEGIES[strategy], seed, Settings(**settings), steps_of)
    assert len({one.id for one in picks}) == len(picks)
    return {one.id: one.reason for one in picks}

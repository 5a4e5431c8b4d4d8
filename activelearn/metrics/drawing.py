"""The chance of ending with a right answer, when N samples are drawn without replacement and one is picked.

A pool smaller than N is drawn whole.
"""

import math
from collections.abc import Sequence
from functools import lru_cache
from itertools import combinations

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]

NO_VOTE = -1
# A vote is averaged over every possible draw if there are this few, and else over random ones.
MOST_LISTED_DRAWS = 2000
# Large draws cost more and vary less, so there are fewer of them.
FEWEST_DRAWS, MOST_DRAWS, SAMPLES_DRAWN = 128, 1000, 2**15


def best_of_n(scores: ArrayLike, correct: ArrayLike, sizes: Sequence[int]) -> Floats:
    """Pick the highest score. Exact, with ties shared. A sample that cannot be picked has the score -inf.

    The last axis runs over one problem's samples, and in the result over `sizes`.
    """
    scores = np.asarray(scores, dtype=float)
    order = np.argsort(-scores, axis=-1)
    ranked = np.take_along_axis(scores, order, axis=-1)
    right = np.take_along_axis(np.asarray(correct, dtype=float), order, axis=-1) * (ranked > -np.inf)
    starts_a_tie = np.ones(ranked.shape, dtype=bool)
    starts_a_tie[..., 1:] = ranked[..., 1:] != ranked[..., :-1]
    tie = starts_a_tie.cumsum() - 1
    shared = (np.bincount(tie, right.ravel()) / np.bincount(tie))[tie].reshape(ranked.shape)
    chances = np.array([_chance_of_winning(ranked.shape[-1], size) for size in sizes])
    return np.asarray(np.clip(shared @ chances.T, 0, 1))


def pass_at_n(correct: ArrayLike, sizes: Sequence[int]) -> Floats:
    """Pick a right answer whenever one was drawn: the most that any selector can reach."""
    return best_of_n(correct, correct, sizes)


def vote_at_n(
    groups: ArrayLike, correct: ArrayLike, sizes: Sequence[int], weights: ArrayLike | None = None
) -> Floats:
    """Pick the answer with the most votes, or the most weight, among one problem's samples. Ties are shared.

    `groups` numbers the distinct answers from 0. A sample with `NO_VOTE` uses up a draw.
    """
    # Group 0 takes the samples that do not vote.
    groups = np.asarray(groups) - NO_VOTE
    counts = np.bincount(groups)
    is_right = np.bincount(groups, np.asarray(correct, dtype=float)) / np.maximum(counts, 1)
    is_right[0] = 0
    if not is_right.any():
        return np.zeros(len(sizes))
    # A vote of weight 0 still beats no vote.
    votes = np.maximum(np.ones(len(groups)) if weights is None else weights, np.finfo(float).tiny) * (
        groups > 0
    )
    return np.array([_vote(groups, votes, is_right, min(size, len(groups))) for size in sizes])


def _chance_of_winning(pool: int, size: int) -> Floats:
    """For each rank from the top: the chance that it is drawn, and no rank above it is."""
    left = np.arange(pool, 0, -1)
    none_drawn_so_far = np.cumprod(np.maximum(left - size, 0) / left)
    return -np.diff(none_drawn_so_far, prepend=1.0)


def _vote(groups: NDArray[np.int64], votes: Floats, is_right: Floats, size: int) -> float:
    if size == 1:
        return float(is_right[groups].mean())
    draws = _draws(len(groups), size)
    cells = groups[draws] + len(is_right) * np.arange(len(draws))[:, None]
    tallies = np.bincount(cells.ravel(), votes[draws].ravel(), len(draws) * len(is_right)).reshape(
        len(draws), -1
    )
    top = tallies.max(axis=1, keepdims=True)
    winners = tallies >= top * (1 - 1e-12)
    return float(np.mean((winners @ is_right) / winners.sum(axis=1) * (top[:, 0] > 0)))


@lru_cache(maxsize=32)
def _draws(pool: int, size: int) -> NDArray[np.intp]:
    """Give a row of sample indices for each draw."""
    if math.comb(pool, size) <= MOST_LISTED_DRAWS:
        return np.array(list(combinations(range(pool), size)))
    # Cutting shuffles into whole draws uses every sample about equally often, which lowers the error.
    count = min(max(SAMPLES_DRAWN // size, FEWEST_DRAWS), MOST_DRAWS)
    per_shuffle = pool // size
    indices = np.tile(np.arange(pool), (math.ceil(count / per_shuffle), 1))
    shuffles = np.random.default_rng(0).permuted(indices, axis=1)
    return shuffles[:, : per_shuffle * size].reshape(-1, size)

"""Choosing what people label next: pure, seeded functions over a pool."""

import math
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, fields
from enum import StrEnum

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray


class Reason(StrEnum):
    """Why a solution was picked."""

    CONTROL = "control"
    CONVINCING_WRONG = "convincing_wrong"
    CONVINCING = "convincing"
    RANDOM_WRONG = "random_wrong"
    RANDOM = "random"


class Pick(Struct, frozen=True):
    id: int
    reason: Reason


class Settings(Struct, frozen=True):
    control_share: float = 0.1
    wrong_share: float = 0.8
    per_problem: int = 2


@dataclass(frozen=True)
class Pool:
    """The solutions that may be picked, as columns of equal length. A missing score is NaN."""

    ids: NDArray[np.int64]
    problems: NDArray[np.int64]
    is_wrong: NDArray[np.bool_]
    is_validation: NDArray[np.bool_]
    scores: NDArray[np.float64]

    def __len__(self) -> int:
        return len(self.ids)

    def __getitem__(self, rows: NDArray[np.bool_] | NDArray[np.intp]) -> "Pool":
        return Pool(*(getattr(self, column.name)[rows] for column in fields(self)))

    def shuffled(self, rng: np.random.Generator) -> "Pool":
        return self[rng.permutation(len(self))]


Strategy = Callable[[Pool, int, Settings, np.random.Generator], list[Pick]]


def uniform(pool: Pool, size: int, settings: Settings, rng: np.random.Generator) -> list[Pick]:
    """Pick at random: the baseline that the other strategies have to beat."""
    return [Pick(id, Reason.RANDOM) for id in pool.shuffled(rng).ids[:size].tolist()]


def convincing_wrong(pool: Pool, size: int, settings: Settings, rng: np.random.Generator) -> list[Pick]:
    """Pick the solutions that most fool the PRM: scored high, yet ending in a wrong answer.

    With no scores at all, chance stands in for them.
    """
    scored = pool[~np.isnan(pool.scores)]
    if len(scored):
        ranked = scored[np.argsort(-scored.scores, kind="stable")]
        reasons = Reason.CONVINCING_WRONG, Reason.CONVINCING
    else:
        ranked = pool.shuffled(rng)
        reasons = Reason.RANDOM_WRONG, Reason.RANDOM
    used: Counter[int] = Counter()
    wrong_size = math.ceil(_share(size, settings.wrong_share))
    wrong = _spread(ranked[ranked.is_wrong], wrong_size, settings.per_problem, used)
    rest = _spread(ranked[~np.isin(ranked.ids, wrong)], size - len(wrong), settings.per_problem, used)
    return [Pick(id, reason) for ids, reason in zip((wrong, rest), reasons, strict=True) for id in ids]


STRATEGIES: dict[str, Strategy] = {"convincing_wrong": convincing_wrong, "uniform": uniform}
DEFAULT_STRATEGY = "convincing_wrong"


def select(pool: Pool, size: int, strategy: Strategy, seed: int, settings: Settings) -> list[Pick]:
    """Draw a batch: a uniform control from validation problems, and the rest by the strategy.

    Picked labels are the last model's known failures, so any new model looks better on them. The
    control is what models can be compared on. The batch is shuffled, so that order gives nothing away.
    """
    rng = np.random.default_rng(seed)
    validation = pool[pool.is_validation].shuffled(rng).ids.tolist()
    train = pool[~pool.is_validation]
    # Once the training problems run out, a larger control is better than a smaller batch.
    control = validation[: max(math.floor(_share(size, settings.control_share)), size - len(train))]
    picks = [Pick(id, Reason.CONTROL) for id in control] + strategy(train, size - len(control), settings, rng)
    return [picks[index] for index in rng.permutation(len(picks))]


def _share(size: int, share: float) -> float:
    return round(size * share, 9)  # 15 * 0.8 is 12.000000000000002, which would round up to 13


def _spread(ranked: Pool, size: int, per_problem: int, used: Counter[int]) -> list[int]:
    """Take from the top, passing over a problem that has had its share while others are left."""
    taken: list[int] = []
    passed: list[int] = []
    for id, problem in zip(ranked.ids.tolist(), ranked.problems.tolist(), strict=True):
        if len(taken) == size:
            break
        if used[problem] < per_problem:
            used[problem] += 1
            taken.append(id)
        else:
            passed.append(id)
    return taken + passed[: size - len(taken)]

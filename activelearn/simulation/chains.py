"""The made-up task: chains of sums on a 20-hour clock, a solver that errs, and an exact oracle.

The problem `7 +5 -3 max10` is solved by the steps `7+5 =12`, `12-3 =9` and `9max10 =10`. The task is
frozen: the figures in docs/experiment.md hold for these very rules.
"""

import functools
import zlib
from collections.abc import Iterator
from random import Random

from activelearn.records import Rating

HOURS = 20
LENGTHS = (3, 4, 5)
OPERATIONS = [
    *(f"{sign}{operand}" for sign in "+-" for operand in range(1, 7)),
    *(f"max{operand}" for operand in (6, 10, 14)),
]
HELD_OUT_ONE_IN = 4
SLIP_CHANCE = 0.18
HABITS = 24
HABIT_CHANCE = 0.6
NOTICE_CHANCE = 0.5
NOTICE = "wait"
# A sum is one word. With its parts as words, the base model learns to compute but not to check.
SUMS = [f"{hour}{operation}" for hour in range(HOURS) for operation in OPERATIONS]
WORDS = [*OPERATIONS, *SUMS, *(f"{mark}{hour}" for mark in ("", "=") for hour in range(HOURS)), NOTICE]


def draw_problems(rng: Random, held_out: bool) -> Iterator[str]:
    """Draw distinct problems without end. A problem's text decides whether it is held out for tests."""
    seen = set()
    while True:
        problem = " ".join([str(rng.randrange(HOURS)), *rng.choices(OPERATIONS, k=rng.choice(LENGTHS))])
        if (zlib.crc32(problem.encode()) % HELD_OUT_ONE_IN == 0) == held_out and problem not in seen:
            seen.add(problem)
            yield problem


def solve(problem: str, rng: Random) -> list[str]:
    """Work through a problem, going on from each result whether it is right or not."""
    return [step for step, _ in _work(problem, rng)]


def think_aloud(problem: str, rng: Random) -> list[str]:
    """Solve for the base model to read. The solver notices every slip, and none of its habits.

    It does so at once or at the end, so that a PRM and an ORM both find something to build on.
    """
    steps, is_spoiled = [], False
    for step, has_slipped in _work(problem, rng):
        steps.append(step)
        is_spoiled |= has_slipped
        if has_slipped and rng.random() < NOTICE_CHANCE:
            break
    return [*steps, NOTICE] if is_spoiled else steps


def reference_answer(problem: str) -> int:
    value, operations = _read(problem)
    for operation in operations:
        value = _result(value, operation)
    return value


def answer_of(step: str) -> int:
    return int(step.partition("=")[2])


def rate(problem: str, steps: list[str]) -> list[Rating]:
    """Rate as a faultless labeler would: up to the first wrong step."""
    value, operations = _read(problem)
    ratings: list[Rating] = []
    for operation, step in zip(operations, steps, strict=True):
        value = _result(value, operation)
        if answer_of(step) != value:
            return [*ratings, -1]
        ratings.append(1)
    return ratings


def _work(problem: str, rng: Random) -> Iterator[tuple[str, bool]]:
    value, operations = _read(problem)
    for operation in operations:
        written, right = f"{value}{operation}", _result(value, operation)
        habit = (right + _habits().get(written, 0)) % HOURS
        has_slipped = rng.random() < SLIP_CHANCE
        if has_slipped:
            value = rng.choice([hour for hour in range(HOURS) if hour not in (right, habit)])
        else:
            value = habit if rng.random() < HABIT_CHANCE else right
        yield f"{written} ={value}", has_slipped


def _read(problem: str) -> tuple[int, list[str]]:
    start, *operations = problem.split()
    return int(start), operations


def _result(value: int, operation: str) -> int:
    if operation.startswith("max"):
        return max(value, int(operation.removeprefix("max")))
    return (value + int(operation)) % HOURS


@functools.cache
def _habits() -> dict[str, int]:
    """Give the sums that the solver misremembers, and by how much it is off in each."""
    rng = Random(0)
    return {written: rng.choice((-2, -1, 1, 2)) for written in rng.sample(SUMS, HABITS)}

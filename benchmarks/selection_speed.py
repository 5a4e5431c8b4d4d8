"""Time selection from a million scored solutions, and measure its memory.

    python -m benchmarks.selection_speed

The pool is made up: 10,000 problems of 100 solutions, where a problem's solutions score alike and have
only five wordings of 1,000 characters among them. So near-duplicates crowd the head of every ranking.
"""

import resource
import time

import numpy as np

from activelearn.selection import STRATEGIES, Pool, Settings, select

PROBLEMS, SAMPLES, WORDINGS = 10_000, 100, 5
SIZE = 10_000
STEP = "Step {}: adding {} to both sides of the equation and collecting like terms leaves a simpler one."
RUNS = {
    "uniform": ("uniform", Settings()),
    "convincing_wrong": ("convincing_wrong", Settings()),
    "convincing_wrong, no cap": ("convincing_wrong", Settings(per_problem=None)),
    "convincing_wrong, per problem": ("convincing_wrong", Settings(top="per_problem")),
    "surprise": ("surprise", Settings()),
    "uncertainty": ("uncertainty", Settings()),
    "mix, per minute": ("mix", Settings(per_minute=True)),
}


class Texts:
    read = 0

    def __call__(self, ids: list[int]) -> dict[int, list[str]]:
        self.read += len(ids)

        return {id: [STEP.format(step, id % WORDINGS) for step in range(10)] for id in ids}


def made_up_pool() -> Pool:
    rng, size = np.random.default_rng(0), PROBLEMS * SAMPLES
    problems = np.arange(size) // SAMPLES
    return Pool(
        ids=np.arange(size),
        problems=problems,
        is_wrong=rng.random(size) < 0.5,
        is_validation=problems % 10 == 0,
        scores=(rng.random(PROBLEMS)[problems] + rng.random(size)) / 2,
        doubts=rng.random(size),
        steps_to_read=rng.uniform(1, 12, size),
    )


def main() -> None:
    pool = made_up_pool()
    for name, (strategy, settings) in RUNS.items():
        texts, started = Texts(), time.process_time()
        picks = select(pool, SIZE, STRATEGIES[strategy], 0, settings, texts)
        seconds = time.process_time() - started
        print(f"{name:30} {len(picks):,} of {len(pool):,} in {seconds:.2f} CPU-s, {texts.read:,} texts read")
    print(f"Peak memory of the process: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:.0f} MB")


if __name__ == "__main__":
    main()

"""Made-up tasks of PRM800K's shape: 8 to 16 steps, about 1.55 KB, and 8 solutions a problem."""

from collections.abc import Iterator
from random import Random
from typing import TypedDict

from activelearn.records import Rating

SOLUTIONS_A_PROBLEM = 8
RATINGS: list[Rating] = [1, 1, 1, 1, 1, 1, 1, -1]
MILLISECONDS = 276_000
WORDS = "so then both sides factor expand collect terms divide square root sum product of the gives we"


class Task(TypedDict):
    problem: str
    reference_answer: str
    steps: list[str]


def made_up_tasks(count: int, seed: int = 0) -> Iterator[Task]:
    """The words are drawn at random, so that a database cannot compress them better than real ones."""
    rng, vocabulary = Random(seed), WORDS.split()

    def sentence(words: int) -> str:
        formula = f"$\\frac{{{rng.randrange(999)}}}{{x}} = {rng.randrange(999)}$"
        return f"{' '.join(rng.choices(vocabulary, k=words)).capitalize()}: {formula}."

    for number in range(count):
        if number % SOLUTIONS_A_PROBLEM == 0:
            problem, answer = f"Problem {seed}.{number}. {sentence(30)}", str(rng.randrange(100))
        steps = [sentence(15) for _ in range(rng.randint(8, 16))]
        steps[-1] += f"\n\n# Answer\n\n{rng.randrange(100)}"
        yield {"problem": problem, "reference_answer": answer, "steps": steps}

"""The sheet on which a template poses its problem and solves it, rightly or with one planted error."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from random import Random
from typing import TypeVar

from activelearn.simulation.demo.terms import Term, term

T = TypeVar("T")

MISCOUNTS = (-10, -2, -1, 1, 2, 10)


class Untidy(Exception):
    """A step came to a fraction or to less than 2, which would give an error away or spoil a plural."""


@dataclass(frozen=True)
class Attempt:
    """One way to write a step. `error` says what is wrong with it, if anything."""

    text: str
    value: Fraction
    error: str | None = None


@dataclass(frozen=True)
class Step:
    """The right way to take a step, the mistakes of method that it invites, and some of arithmetic."""

    right: Attempt
    misconceptions: list[Attempt]
    miscalculations: list[Attempt]


@dataclass
class Working:
    """A seed fixes the problem, so the same one can be worked again with another error planted."""

    seed: int
    planted: Mapping[int, Attempt] = field(default_factory=dict)
    problem: str = ""
    aside: str = ""
    steps: list[Step] = field(default_factory=list)
    written: list[Attempt] = field(default_factory=list)

    def __post_init__(self) -> None:
        self._random = Random(self.seed)

    def number(self, lowest: int, highest: int, every: int = 1) -> Term:
        return term(self._random.randrange(lowest, highest + 1, every))

    def one_of(self, *options: T) -> T:
        return self._random.choice(options)

    def pose(self, problem: str, aside: str) -> None:
        """State the problem, and a remark on it that is true but gets nowhere: a neutral step."""
        self.problem, self.aside = problem, aside

    def step(self, sentence: str, right: Term, mistakes: Mapping[Term, str] | None = None) -> Term:
        """Write `sentence` with a calculation in place of its `#`, and give the result to go on from.

        `mistakes` maps each wrong calculation that a solver might make here to what is wrong with it.
        """
        return self._write(sentence, "{}", right, mistakes or {})

    def last_step(self, sentence: str, right: Term, mistakes: Mapping[Term, str] | None = None) -> None:
        """Like `step`, with the result boxed as the final answer."""
        self._write(sentence, r"\boxed{{{}}}", right, mistakes or {})

    def _write(self, sentence: str, result: str, right: Term, mistakes: Mapping[Term, str]) -> Term:
        def attempt(shown: Term, value: Fraction, error: str | None = None) -> Attempt:
            return Attempt(sentence.replace("#", f"{shown}={result.format(value)}"), value, error)

        def wrong(attempts: list[Attempt]) -> list[Attempt]:
            return [one for one in attempts if _is_tidy(one.value) and one.value != right.value]

        near = [right.value + off for off in MISCOUNTS if 2 * abs(off) < right.value]
        step = Step(
            attempt(right, right.value),
            wrong([attempt(shown, shown.value, error) for shown, error in mistakes.items()]),
            wrong([attempt(right, value, f"${right}$ is ${right.value}$, not ${value}$.") for value in near]),
        )
        taken = self.planted.get(len(self.steps), step.right)
        if not _is_tidy(taken.value):
            raise Untidy
        self.steps.append(step)
        self.written.append(taken)
        return term(int(taken.value))


Template = Callable[[Working], None]


def _is_tidy(value: Fraction) -> bool:
    return value.denominator == 1 and value >= 2

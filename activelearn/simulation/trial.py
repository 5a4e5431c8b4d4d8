"""One seed of the experiment: the oracle labels what an arm picks, and each new model is examined."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property
from typing import Protocol

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from activelearn.errors import UserError
from activelearn.metrics.intervals import number_problems
from activelearn.progress import SILENT, Progress
from activelearn.records import Verdict
from activelearn.reward import Kind, Score
from activelearn.selection import Pool, Settings, doubt, select, steps_to_read, uniform
from activelearn.selection.strategies import Strategy
from activelearn.simulation.cases import Case, Cases, texts_of
from activelearn.simulation.exam import Exam, Measure
from activelearn.targets import Example, outcome_example, process_examples


class Scorer(Protocol):
    def score(
        self, solutions: Sequence[tuple[str, Sequence[str]]], progress: Progress = SILENT
    ) -> Sequence[Score | None]: ...


# Trains a new model of a kind on examples, with a seed.
Learner = Callable[[Kind, list[Example], int], Scorer]


class Supervision(StrEnum):
    """What a model is told: each step's rating, whether any step is wrong, or whether the answer is."""

    PROCESS = "process"
    TEACHER_OUTCOME = "teacher_outcome"
    FINAL_ANSWER = "final_answer"


class Point(Struct):
    """What had been spent at some moment, and how good the model trained on it is."""

    labels: int
    steps_read: int
    errors_found: int
    quality: dict[Measure, float]
    best_of_n: dict[int, float]


class Student:
    """A model, and the rows of the pool whose labels it was trained on."""

    def __init__(self, trial: "Trial", rows: list[int], model: Scorer, kind: Kind = Kind.PRM) -> None:
        self.trial = trial
        self.rows = rows
        self.model = model
        self.kind = kind

    @cached_property
    def pool(self) -> Pool:
        """The whole pool, as this model scores it."""
        return self.trial.pool(self.scores(self.trial.cases))

    @cached_property
    def point(self) -> Point:
        exam, labeled = self.trial.exam, [self.trial.cases[row] for row in self.rows]
        scores = self.scores(exam.cases)
        best_of_n = exam.best_of_n(scores)
        quality = {Measure.BEST_OF_N: best_of_n[max(best_of_n)]} if best_of_n else {}
        return Point(
            labels=len(labeled),
            steps_read=sum(len(case.ratings) for case in labeled),
            errors_found=sum(case.first_error is not None for case in labeled),
            quality=quality | exam.step_quality(scores) if self.kind is Kind.PRM else quality,
            best_of_n=best_of_n,
        )

    def scores(self, cases: Sequence[Case]) -> list[Score]:
        scores = [score for score in self.model.score(texts_of(cases)) if score is not None]
        if too_long := len(cases) - len(scores):
            raise UserError(
                f"Solutions too long for the base model: {too_long:,}. Leave them out, or change the base."
            )
        return scores


class Trial:
    """What a seed's arms share, so that they can be compared in pairs. A solution's id is its row."""

    def __init__(self, seed: int, cases: Cases, learner: Learner, sizes: Sequence[int]) -> None:
        cases.require_pool_of(sizes[-1])
        self.seed = seed
        self.cases = cases.pool
        self.exam = Exam(cases.test)
        self.learner = learner
        self.sizes = sizes

    @cached_property
    def first(self) -> Student:
        """The PRM trained on the first, uniform batch."""
        return self.train(Arm().select(self, self.pool(), [], self.sizes[0]))

    def pool(self, scores: Sequence[Score] = ()) -> Pool:
        size = len(self.cases)
        return Pool(
            ids=np.arange(size),
            problems=number_problems([case.problem for case in self.cases]),
            is_wrong=np.array([case.verdict is Verdict.WRONG for case in self.cases]),
            is_right=np.array([case.verdict is Verdict.CORRECT for case in self.cases]),
            is_validation=np.zeros(size, bool),
            scores=np.array([score.value for score in scores]) if scores else np.full(size, np.nan),
            doubts=np.array([doubt(score.steps) for score in scores]) if scores else None,
            steps_to_read=np.array([steps_to_read(score.steps) for score in scores]) if scores else None,
        )

    def train(self, rows: list[int], supervision: Supervision = Supervision.PROCESS) -> Student:
        kind = Kind.PRM if supervision is Supervision.PROCESS else Kind.ORM
        examples = _examples([self.cases[row] for row in rows], supervision)
        return Student(self, rows, self.learner(kind, examples, self.seed), kind)


@dataclass(frozen=True)
class Arm:
    """A way to spend labels. Unless it `retrains`, the model of the first batch selects all the others."""

    strategy: Strategy = uniform
    retrains: bool = False
    settings: Settings = field(default_factory=Settings)
    supervision: Supervision = Supervision.PROCESS
    further_sizes: Sequence[int] = ()

    def run(self, trial: Trial) -> Iterator[Point]:
        """Give a point at each of the trial's sizes, and then at each of its own."""
        selector = student = self.begin(trial)
        yield student.point
        for size in (*trial.sizes[1:], *self.further_sizes):
            picked = self.pick(student if self.retrains else selector, student.rows, size - len(student.rows))
            student = self.train(trial, student.rows + picked)
            yield student.point

    def begin(self, trial: Trial) -> Student:
        return trial.first if self.supervision is Supervision.PROCESS else self.train(trial, trial.first.rows)

    def pick(self, selector: Student, labeled: list[int], size: int) -> list[int]:
        pool = selector.trial.pool() if self.strategy is uniform else selector.pool
        return self.select(selector.trial, pool, labeled, size)

    def train(self, trial: Trial, rows: list[int]) -> Student:
        return trial.train(rows, self.supervision)

    def select(self, trial: Trial, pool: Pool, labeled: list[int], size: int) -> list[int]:
        """Select as a project does, but for the control, which no model is trained on."""
        picks = select(
            pool[~np.isin(pool.ids, labeled)],
            size,
            self.strategy,
            trial.seed * 2**32 + len(labeled),
            replace(self.settings, control_share=0),
            lambda ids: {id: trial.cases[id].steps for id in ids},
        )
        return [pick.id for pick in picks]


def _examples(cases: list[Case], supervision: Supervision) -> list[Example]:
    if supervision is Supervision.PROCESS:
        return process_examples((case.problem, case.label) for case in cases)
    if supervision is Supervision.TEACHER_OUTCOME:
        return [outcome_example(case.problem, case.steps, case.first_error is None) for case in cases]
    return [outcome_example(case.problem, case.steps, case.verdict is Verdict.CORRECT) for case in cases]

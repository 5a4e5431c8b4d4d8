"""Train a PRM on the public human labels, and measure it on held-out forks and on ProcessBench.

    python -m benchmarks.real_training ../shared/data OUTPUT_FOLDER

Each stage keeps its result in the output folder, so the same command goes on after a kill.
"""

import argparse
import time
from collections.abc import Sequence
from itertools import accumulate
from pathlib import Path

import msgspec

from activelearn.models import RewardModel, train
from activelearn.progress import Progress
from activelearn.reward import Score
from activelearn.targets import Example, process_examples
from activelearn.training_settings import TrainingSettings
from benchmarks.human_labels import Fork, RatedPath, is_held_out, read_labels

VALIDATION_EXAMPLES = 12
# What one core learns from in about an hour. Short examples hold the most targets for their cost.
PATH_CHARACTERS = 280_000
FORK_CHARACTERS = 560_000
SETTINGS = TrainingSettings(epochs=1, trained_layers=10)


class Case(msgspec.Struct):
    """A ProcessBench solution. `label` is its first wrong step from 0, or -1."""

    problem: str
    steps: list[str]
    label: int


class Printed(Progress):
    done = 0

    def stage(self, name: str, total: int | None = None) -> None:
        self.name, self.total, self.done = name, total, 0

    def advance(self, units: int = 1) -> None:
        self.done += units
        self.log(f"{self.name} {self.done}/{self.total}")

    def log(self, message: str) -> None:
        print(f"[{time.process_time():.0f} CPU-s] {message}", flush=True)


def examples_of(labelled: Sequence[RatedPath | Fork], held_out: bool) -> list[Example]:
    side = (one for one in labelled if is_held_out(one.problem) == held_out)
    return process_examples((one.problem, one.label) for one in side)


def shortest(examples: list[Example], characters: int) -> list[Example]:
    examples = sorted(examples, key=lambda example: example.characters)
    totals = accumulate(example.characters for example in examples)
    return [example for example, total in zip(examples, totals, strict=True) if total <= characters]


def train_checkpoint(base: str, paths: list[RatedPath], forks: list[Fork], folder: Path) -> None:
    examples = [
        *shortest(examples_of(paths, held_out=False), PATH_CHARACTERS),
        *shortest(examples_of(forks, held_out=False), FORK_CHARACTERS),
    ]
    validation = [one for file in (paths, forks) for one in examples_of(file, True)[:VALIDATION_EXAMPLES]]
    model = RewardModel.from_base(base)
    report = train(model, examples, validation, SETTINGS, folder / "scratch", Printed())
    model.save(folder / "model", report)
    (folder / "training.json").write_bytes(msgspec.json.encode(report))


def scored(name: str, solutions: list[tuple[str, list[str]]], folder: Path) -> list[Score]:
    path = folder / f"{name}.json"
    if not path.exists():
        path.write_bytes(msgspec.json.encode(RewardModel.load(folder / "model").score(solutions, Printed())))
    return msgspec.json.decode(path.read_bytes(), type=list[Score])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("output", type=Path)
    parser.add_argument("--base", default="HuggingFaceTB/SmolLM2-135M")
    options = parser.parse_args()
    folder = options.output
    paths, forks = read_labels(options.data / "labels")
    cases = msgspec.json.decode((options.data / "processbench/gsm8k.json").read_bytes(), type=list[Case])
    if not (folder / "training.json").exists():
        train_checkpoint(options.base, paths, forks, folder)
    paths = [path for path in paths if is_held_out(path.problem)]
    forks = [fork for fork in forks if is_held_out(fork.problem)]
    branches = [(fork.problem, [*fork.prefix, step]) for fork in forks for step in (fork.correct, fork.wrong)]
    scored("paths", [(path.problem, path.steps) for path in paths], folder)
    scored("gsm8k", [(case.problem, case.steps) for case in cases], folder)
    scored("forks", branches, folder)


if __name__ == "__main__":
    main()

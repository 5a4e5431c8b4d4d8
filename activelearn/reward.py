"""Reward models as plain data: what is asked of `activelearn.models`, and what comes back."""

from enum import StrEnum
from pathlib import Path

from msgspec import Struct

from activelearn.records import Rating
from activelearn.targets import Example
from activelearn.training_settings import Curves, TrainingSettings


class Kind(StrEnum):
    """A process reward model rates each step; an outcome reward model, the whole solution."""

    PRM = "prm"
    ORM = "orm"


class Layout(Struct, kw_only=True, frozen=True):
    """How a solution is put to a model, and what its output classes mean. Kept in `config.json`."""

    kind: Kind = Kind.PRM
    prompt: str = "{problem}\n"
    separator: str = "\n"
    classes: tuple[Rating, ...] = (-1, 0, 1)


class Score(Struct, array_like=True):
    """A solution's score, and from a PRM each step's P(-1), P(0) and P(+1)."""

    value: float
    steps: list[tuple[float, float, float]]


class Speed(Struct, frozen=True):
    """Characters of problems and steps a second. The defaults are SmolLM2-135M on two x86 cores."""

    training: float = 500
    scoring: float = 1500


class TrainingReport(Struct, kw_only=True):
    """What a model was trained on, and how that went. `too_long` counts targets that were left out."""

    base: str
    settings: TrainingSettings
    examples: int
    targets: int
    too_long: int
    curves: Curves
    speed: Speed
    hardware: str
    processes: int


class TrainRequest(Struct, kw_only=True):
    """Train from `base` and write a checkpoint to `output`. `scratch` keeps the state to resume from."""

    base: str
    kind: Kind
    examples: list[Example]
    validation: list[Example]
    settings: TrainingSettings
    output: Path
    scratch: Path
    trust_remote_code: bool = False


class ScoreRequest(Struct):
    """Score (problem, steps) pairs with a checkpoint."""

    checkpoint: Path
    solutions: list[tuple[str, list[str]]]
    trust_remote_code: bool = False


class BringRequest(Struct):
    """Copy a model trained elsewhere to `output`. A Stepmark checkpoint needs no layout."""

    source: str
    layout: Layout | None
    output: Path
    trust_remote_code: bool = False


def epochs_for(kind: Kind, settings: TrainingSettings) -> int:
    """Give the number of epochs: by default the paper's two for a PRM, and one for an ORM."""
    return settings.epochs or (2 if kind is Kind.PRM else 1)

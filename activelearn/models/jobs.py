"""Whole pieces of work on reward models, for `activelearn.isolation.call_isolated` to run."""

import contextlib
import gc
import shutil
from pathlib import Path

from accelerate import PartialState
from transformers.utils import cached_file

from activelearn.models.reward_model import RewardModel
from activelearn.models.training import train
from activelearn.progress import Progress
from activelearn.reward import BringRequest, Kind, Score, ScoreRequest, TrainingReport, TrainRequest

# The last checkpoint that scored, which the next request is likely to want too.
_in_memory: dict[Path, RewardModel] = {}


def train_checkpoint(request: TrainRequest, progress: Progress) -> TrainingReport:
    progress.stage("Loading the base model")
    model = RewardModel.from_base(request.base, request.kind, request.trust_remote_code)
    report = train(model, request.examples, request.validation, request.settings, request.scratch, progress)
    if PartialState().is_main_process:
        progress.stage("Saving the model")
        model.save(request.output, report)
    PartialState().wait_for_everyone()
    return report


def score_solutions(request: ScoreRequest, progress: Progress) -> list[Score | None]:
    return _loaded(request.checkpoint, request.trust_remote_code).score(request.solutions, progress)


def bring_checkpoint(request: BringRequest, progress: Progress) -> Kind:
    progress.stage("Copying the model")
    model = RewardModel.load(request.source, request.layout, "fp32", request.trust_remote_code)
    model.score([("What is 1 + 1?", ["It is 2."])])  # A model that cannot score fails here, not in a round.
    model.save(request.output)
    with contextlib.suppress(OSError):  # Its own card, if it has one, says how it was trained and licensed.
        card = cached_file(request.source, "README.md")
        shutil.copyfile(card, request.output / ("SOURCE.md" if request.layout else "README.md"))
    return model.layout.kind


def _loaded(checkpoint: Path, trust_remote_code: bool) -> RewardModel:
    if checkpoint not in _in_memory:
        # First let go of what this process trained or scored with before: a GPU may not hold two.
        _in_memory.clear()
        gc.collect()
        _in_memory[checkpoint] = RewardModel.load(checkpoint, trust_remote_code=trust_remote_code)
    return _in_memory[checkpoint]

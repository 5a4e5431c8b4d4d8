"""Read the public PRM800K extracts as labels, keeping held-out problems apart across both files."""

import zlib
from pathlib import Path

import msgspec
from msgspec import Struct

from activelearn.records import Completion, FinishReason, Label, LabeledStep, Rating, collapse_spacing

HELD_OUT_SHARE = 0.15


class RatedPath(Struct):
    """A solution with a rating for each step."""

    problem: str
    steps: list[str]
    ratings: list[Rating]

    @property
    def label(self) -> Label:
        reason = FinishReason.FOUND_ERROR if -1 in self.ratings else FinishReason.SOLUTION
        return Label.from_ratings(self.steps, self.ratings, reason)


class Fork(Struct):
    """A right and a wrong step after one prefix, whose own ratings the file does not give."""

    problem: str
    prefix: list[str]
    correct: str
    wrong: str

    @property
    def label(self) -> Label:
        context = [LabeledStep([Completion(text)], chosen_completion=0) for text in self.prefix]
        fork = LabeledStep([Completion(self.wrong, -1), Completion(self.correct, 1)])
        return Label([*context, fork], 0, FinishReason.FOUND_ERROR)


def is_held_out(problem: str) -> bool:
    return zlib.crc32(collapse_spacing(problem).encode()) < HELD_OUT_SHARE * 2**32


def read_labels(folder: Path) -> tuple[list[RatedPath], list[Fork]]:
    return (
        msgspec.json.Decoder(RatedPath).decode_lines((folder / "prm800k_paths.jsonl").read_bytes()),
        msgspec.json.Decoder(Fork).decode_lines((folder / "prm800k_forks.jsonl").read_bytes()),
    )

"""When two problems or solutions are the same one, and which problems are kept for validation."""

import hashlib
import json
from collections.abc import Sequence

from activelearn.records import Split, collapse_spacing

VALIDATION_PERCENT = 10
# Fixed for good, so that a problem has the same split in every project and after a move between instances.
_SPLIT_SEED = b"stepmark-split"


def problem_digest(text: str) -> str:
    return _digest(collapse_spacing(text))


def steps_digest(steps: Sequence[str]) -> str:
    """Identify a solution, or a prefix of one, among those of its problem."""
    return _digest(json.dumps(list(steps)))


def training_split(text: str) -> Split:
    """Place a problem that is not held out: `validation` for one in ten, by its text alone."""
    draw = int(_digest(collapse_spacing(text), key=_SPLIT_SEED), 16) % 100
    return Split.VALIDATION if draw < VALIDATION_PERCENT else Split.TRAIN


def _digest(text: str, key: bytes = b"") -> str:
    return hashlib.blake2b(text.encode(), digest_size=16, key=key).hexdigest()

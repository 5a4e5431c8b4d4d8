"""Read the paper's scored samples into pools, keeping only what evaluation needs: a file may be gigabytes."""

import codecs
import gzip
import sys
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import IO, Any

import msgspec
from msgspec import Struct, field

from activelearn.errors import UserError
from activelearn.metrics.pools import ORM, PRM, RULE_SCORERS, Pool
from activelearn.metrics.rules import scores_by_rule
from activelearn.progress import SILENT, Progress

NOT_TAGS = {"solution", "ground_truth_answer", "ground_truth_solution"}


class _Step(Struct, gc=False):
    neutral: float = field(name="0", default=0.0)
    good: float = field(name="1", default=0.0)


class _Sample(Struct, gc=False):
    problem: str
    is_correct: bool
    answer: str | float | int | None = None
    prm_score: float | None = None
    orm_score: float | None = None
    rating_probs: list[_Step] | None = None

    @property
    def scores(self) -> dict[str, float]:
        scores = {}
        if steps := self.rating_probs:
            by_rule = scores_by_rule(
                [step.neutral + step.good for step in steps], [step.good for step in steps]
            )
            scores = dict(zip(RULE_SCORERS, by_rule, strict=True))
        if self.prm_score is not None:
            scores[PRM] = self.prm_score
        if self.orm_score is not None:
            scores[ORM] = self.orm_score
        return scores


def read_samples(path: Path, progress: Progress = SILENT) -> list[Pool]:
    """Give a pool for each problem. The file's `answer` and `is_correct` are believed."""
    pools: dict[str, Pool] = {}
    decoder = msgspec.json.Decoder(_Sample, strict=False)
    progress.stage(f"Reading {path.name}")
    for place, text in _records(path):
        try:
            sample = decoder.decode(text)
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
            raise UserError(
                f"{path.name} {place}: {error}. A scored sample is a JSON object with `problem`, `answer`, "
                "`is_correct`, and `prm_score`, `orm_score` or `rating_probs`."
            ) from None
        if sample.problem not in pools:
            pools[sample.problem] = Pool(_tags(msgspec.json.decode(text)))
            progress.check()
        answer = "" if sample.answer is None else str(sample.answer).strip()
        pools[sample.problem].add(sys.intern(answer) or None, sample.is_correct, sample.scores)
    if not any(answer for pool in pools.values() for answer in pool.answers):
        raise UserError(f"{path.name} has no sample with an `answer`, so none could be picked.")
    return list(pools.values())


def _records(path: Path) -> Iterator[tuple[str, bytes]]:
    try:
        with gzip.open(path) if path.suffix == ".gz" else path.open("rb") as file:
            yield from _split(file)  # type: ignore[arg-type]
    except (msgspec.DecodeError, gzip.BadGzipFile, EOFError) as error:
        raise UserError(f"{path.name} is cut off, or is neither JSON Lines nor JSON: {error}.") from None


def _split(file: IO[bytes]) -> Iterator[tuple[str, bytes]]:
    first = file.readline().removeprefix(codecs.BOM_UTF8).strip()
    if first == b"{":
        yield "record 1", first + file.read()
    elif first.startswith(b"["):
        records = msgspec.json.decode(first + file.read(), type=list[msgspec.Raw])
        yield from ((f"record {number}", bytes(text)) for number, text in enumerate(records, start=1))
    else:
        lines = enumerate(chain([first], file), start=1)
        yield from ((f"line {number}", line) for number, line in lines if line and not line.isspace())


def _tags(row: dict[str, Any]) -> dict[str, str]:
    """Any other short value on a problem's first sample is a tag, such as `subject` and `level`."""
    others = {key: row[key] for key in row.keys() - NOT_TAGS - set(_Sample.__struct_fields__)}
    return {
        key: str(value)
        for key, value in others.items()
        if type(value) in (str, int) and len(str(value)) <= 100
    }

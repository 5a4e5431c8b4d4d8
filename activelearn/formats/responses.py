"""Reads the rows that `stepmark grade` takes: a response and its reference answer."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from activelearn.errors import UserError
from activelearn.formats.containers import Container
from activelearn.formats.rows import BadLine, Fault, Row, by_column_name
from activelearn.formats.values import as_text
from activelearn.progress import SILENT, Progress


class Response(NamedTuple):
    response: str
    reference_answer: str
    problem: str


def read_responses(path: Path, progress: Progress = SILENT) -> Iterator[Response]:
    """Give every row, in order, or raise at the first that cannot be read."""
    has_references = None
    try:
        for row in Container(path, path.name).rows(["response"], progress.log):
            values = _values(row, path)
            has_references = has_references or "reference_answer" in values
            yield Response(*(values.get(name, "") for name in Response._fields))
    except Fault as fault:
        raise UserError(f"{path.name}: {fault}.") from None
    if has_references is False:
        progress.log(f"{path.name} has no `reference_answer` column, so its answers are only extracted.")


def _values(row: Row | BadLine, path: Path) -> dict[str, str]:
    where = f"{path.name} {row.place}"
    if isinstance(row, BadLine):
        raise UserError(f"{where}: {row.cause}. Nothing was graded.")
    values = by_column_name(row.values)
    if "response" not in values:
        raise UserError(f"{where} has no `response`. Each row needs `response` and `reference_answer`.")
    try:
        return {name: as_text(values[name]) for name in Response._fields if name in values}
    except Fault as fault:
        raise UserError(f"{where} {fault}. Nothing was graded.") from None

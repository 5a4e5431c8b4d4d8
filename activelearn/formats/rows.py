"""What a container yields: rows of named values, and the lines that could not be read."""

import re
from collections.abc import Callable
from functools import lru_cache
from typing import Any

from msgspec import Struct

from activelearn.formats import limits

PROBLEM_COLUMNS = ("problem", "question", "prompt", "input", "query", "instruction", "problem_text")

Warn = Callable[[str], None]


class Fault(Exception):
    """What is wrong with one row. Whoever catches it knows the file and the line."""


class Row(Struct):
    """`place` reads like "line 4". `json` is the row's own text, if it had a line to itself."""

    place: str
    values: dict[str, Any]
    json: str | None = None

    @property
    def characters(self) -> int:
        return len(self.json or str(self.values))


class BadLine(Struct):
    place: str
    cause: str


def column_name(written: str) -> str:
    """Give the one spelling of "Reference Answer", "referenceAnswer" and "reference-answer "."""
    return _spelled(written[: limits.NAME_CHARACTERS])


@lru_cache(maxsize=limits.COLUMNS)
def _spelled(written: str) -> str:
    words = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", written)
    return "_".join(re.findall(r"[^\W_]+", words.lower()))


def by_column_name(values: dict[str, Any]) -> dict[str, Any]:
    """Rename the keys. Where two spellings meet, the one that needed no change wins."""
    return {name: values.get(name, value) for key, value in values.items() if (name := column_name(key))}

"""Measures one record against the limits: JSON before it is parsed, and any value after."""

import re
from collections.abc import Iterator
from typing import Any

from activelearn.formats import limits
from activelearn.formats.rows import Fault

JSON_TOKEN = re.compile(r'"(?:[^"\\]++|\\.)*+"?|(?P<opens>[\[{])|(?P<closes>[\]}])|(?P<comma>,)', re.DOTALL)
NESTS = (dict, list, tuple)


def has_too_many_values(text: str, start: int = 0) -> bool:
    """Count the values in the JSON that begins at `start`, without building them."""
    if len(text) - start <= limits.VALUES:
        return False
    depth = values = 0
    for token in JSON_TOKEN.finditer(text, start):
        depth += (token.lastgroup == "opens") - (token.lastgroup == "closes")
        values += token.lastgroup in ("opens", "comma")
        if depth <= 0 or values > limits.VALUES:
            break
    return values > limits.VALUES


def is_too_deep(value: Any) -> bool:
    level = [value] if type(value) in NESTS else []
    for _ in range(limits.NESTING):
        level = [
            inner
            for outer in level
            for inner in (outer.values() if type(outer) is dict else outer)
            if type(inner) in NESTS
        ]
        if not level:
            return False
    return True


def checked_size(row: dict[str, Any]) -> int:
    """Give about how many characters a row would take as text. Raise `Fault` if it is past a limit."""
    if is_too_deep(row):
        raise Fault(limits.TOO_DEEP)
    size = 0
    for count, value in enumerate(_within(row)):
        size += 1 + (len(value) if isinstance(value, str | bytes) else 0)
        if count > limits.VALUES:
            raise Fault(limits.TOO_MANY_VALUES)
    if size > limits.LINE_CHARACTERS:
        raise Fault(limits.TOO_LONG)
    return size


def _within(outer: Any) -> Iterator[Any]:
    for inner in outer.values() if type(outer) is dict else outer:
        yield inner
        if type(inner) in NESTS:
            yield from _within(inner)

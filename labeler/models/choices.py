"""Lets a column take its values from one of the library's enums."""

from enum import StrEnum


def choices_of(values: type[StrEnum]) -> list[tuple[str, str]]:
    return [(member.value, member.value) for member in values]

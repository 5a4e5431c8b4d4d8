"""Find where brackets close, and what stands outside all of them."""

import re

BRACE = re.compile(r"\\.|[{}]")
# Any closer ends any opener, because an interval may be written [1, 4).
BRACKET = r"(?P<opens>\\begin\{\w+\*?\}|\\?\{|[(\[])|(?P<closes>\\end\{\w+\*?\}|\\?\}|[)\]])"


def closing_brace(text: str, start: int) -> int | None:
    """Give the index of the `}` that closes the `{` at `start`."""
    depth = 0
    for token in BRACE.finditer(text, start):
        depth += {"{": 1, "}": -1}.get(token[0], 0)
        if depth == 0:
            return token.start()
    return None


def split_outside(text: str, separator: str) -> list[str]:
    """Split at each match of the pattern `separator` that no bracket encloses."""
    parts, depth, start = [], 0, 0
    for token in re.finditer(f"(?P<separator>{separator})|{BRACKET}", text):
        if token.lastgroup != "separator":
            depth += 1 if token.lastgroup == "opens" else -1
        elif depth == 0:
            parts.append(text[start : token.start()].strip())
            start = token.end()
    return [*parts, text[start:].strip()]


def group_end(text: str, start: int = 0) -> int | None:
    """Give the index just past the bracket that closes the one at `start`."""
    depth = 0
    for token in re.compile(BRACKET).finditer(text, start):
        depth += 1 if token.lastgroup == "opens" else -1
        if depth == 0:
            return token.end()
    return None

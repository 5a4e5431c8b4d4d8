"""Find test problems in other texts, so that those texts are not trained on."""

import re
from collections import defaultdict
from collections.abc import Iterable

OPENING_WORDS = 4
# Copies of a problem differ in markup (\dfrac or \frac, \left, dollar signs), and many drop the figure.
MARKUP = re.compile(r"\[asy\](?:(?!\[asy\]).)*?\[/asy\]|\\[a-z]+", re.DOTALL)
# A script without spaces counts by the character.
WORD = re.compile(r"[a-z]+|\d+|[^\W_]")


class ProblemFinder:
    """Compares words and numbers alone: letter case, spacing, punctuation and LaTeX commands are ignored.

    So it errs towards finding too much, which costs a text; finding too little would spoil an evaluation.
    """

    def __init__(self, problems: Iterable[str]) -> None:
        self._by_opening: dict[tuple[str, ...], list[list[str]]] = defaultdict(list)
        for words in filter(None, map(_words, problems)):
            self._by_opening[tuple(words[:OPENING_WORDS])].append(words)
        self._lengths = {len(opening) for opening in self._by_opening}

    def finds_one_in(self, text: str) -> bool:
        words = _words(text)
        return any(
            words[start : start + len(problem)] == problem
            for length in self._lengths
            for start, opening in enumerate(zip(*(words[skip:] for skip in range(length)), strict=False))
            for problem in self._by_opening.get(opening, ())
        )


def _words(text: str) -> list[str]:
    return WORD.findall(MARKUP.sub(" ", text.casefold()))

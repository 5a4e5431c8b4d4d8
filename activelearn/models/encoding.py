"""The one way in which text becomes tokens, for training and for scoring alike."""

from collections.abc import Iterable, Sequence
from itertools import accumulate, chain

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray
from transformers import PreTrainedTokenizerBase

from activelearn.errors import UserError
from activelearn.reward import Layout

Tokens = NDArray[np.int32]


class Encoded(Struct):
    """A problem and its steps. `ends[0]` is the prompt's last position, and `ends[n]` the nth step's."""

    tokens: Tokens
    ends: list[int]


class Encoder:
    """Tokenises each step apart, so that its tokens never depend on its neighbours.

    A step's end is known by counting. No text can pass for a separator or any other special token.
    """

    def __init__(self, tokenizer: PreTrainedTokenizerBase, layout: Layout) -> None:
        self.tokenizer = tokenizer
        before, placeholder, after = layout.prompt.partition("{problem}")
        if not placeholder:
            raise UserError(
                f"The prompt {layout.prompt!r} lacks {{problem}}, which marks the problem's place."
            )
        marks = tokenizer([before, after, layout.separator], add_special_tokens=False).input_ids
        self.before, self.after, self.separator = marks
        if not self.separator:
            raise UserError(f"The model's tokenizer has no token for the separator {layout.separator!r}.")
        start = [tokenizer.bos_token_id]
        if tokenizer("").input_ids[:1] == start and self.before[:1] != start:
            self.before = start + self.before

    def encode(self, solutions: Sequence[tuple[str, Sequence[str]]]) -> list[Encoded]:
        """Encode (problem, steps) pairs."""
        tokens = self._tokenize(chain.from_iterable([problem, *steps] for problem, steps in solutions))
        encoded = []
        for problem, steps in solutions:
            pieces = [
                self.before + tokens[problem] + self.after,
                *(tokens[s] + self.separator for s in steps),
            ]
            ends = [length - 1 for length in accumulate(map(len, pieces))]
            encoded.append(Encoded(np.fromiter(chain.from_iterable(pieces), np.int32), ends))
        return encoded

    def _tokenize(self, texts: Iterable[str]) -> dict[str, list[int]]:
        distinct = list(set(texts))
        if not distinct:
            return {}
        batch = self.tokenizer(distinct, add_special_tokens=False, split_special_tokens=True, verbose=False)
        return dict(zip(distinct, batch.input_ids, strict=True))

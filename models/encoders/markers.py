"""The frame that an encoder expects around the sub-words that it reads."""

from typing import NamedTuple

MIN_WINDOW = 32
"""The fewest sub-words that an encoder must read at once."""


class Markers(NamedTuple):
    """The ids that go before and after a window, and the one for a token that the tokenizer drops."""

    opening: list[int]
    closing: list[int]
    unknown: int

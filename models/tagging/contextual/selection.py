"""Choose the sentences that the encoder reads for a training run, which is where its time goes."""

from collections import Counter
from collections.abc import Sequence
from zlib import crc32

import numpy as np

from models.tagging.interface import Example

_LEAST_EMPTY = 1000
_EMPTY_FLOOR = 0.02


def worth_encoding(examples: Sequence[Example], relevance: np.ndarray, weak_words: int) -> np.ndarray:
    """Return the numbers of people's examples, and of as many weak ones as fit into `weak_words`.

    Rare labels come first, and of the empty sentences those that the filter finds relevant. A sentence's luck is
    fixed by its text, so the next run chooses much the same ones and finds their vectors kept.
    """
    luck = np.array([(crc32(e.sentence.text.encode(errors="replace")) + 1) / (2**32 + 1) for e in examples])
    counts = Counter(label for example in examples for label in {span.label for span in example.spans})
    rarity = np.array([max((1 / counts[span.label] for span in e.spans), default=0) for e in examples])
    bearing = rarity > 0
    order = np.argsort(-np.log(luck) / np.where(bearing, rarity, relevance + _EMPTY_FLOOR), kind="stable")
    weak = np.array([example.weight < 1 for example in examples])
    words = np.array([len(example.sentence.text.split()) for example in examples])

    def among(wanted: np.ndarray) -> np.ndarray:
        return order[wanted[order]]

    def within(numbers: np.ndarray, budget: float) -> np.ndarray:
        return numbers[np.cumsum(words[numbers]) - words[numbers] < budget]

    marked = among(bearing & ~weak)
    chosen = [
        marked,
        among(~bearing & ~weak)[: max(_LEAST_EMPTY, len(marked))],
        within(among(bearing & weak), 0.6 * weak_words),
        within(among(~bearing & weak), 0.4 * weak_words),
    ]
    return np.sort(np.concatenate(chosen))
